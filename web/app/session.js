/** @import {Entry, Post} from '../client/index.js' */
/** @import {User} from './backend.js' */
/** @import {FeedView} from './feed-view.js' */
import {route, TwinfeedClient} from '../client/index.js';
import {messageOf} from '../common/dom.js';
import {toast} from '../common/overlays.js';
import * as backend from './backend.js';
import {People} from './people.js';

const REACTIONS = /** @type {const} */ ({
  liked: {on: 'like', off: 'unlike', count: 'likes'},
  collected: {on: 'collect', off: 'uncollect', count: 'collects'},
});

/** The signed-in user, and what they can do. Each action shows in every open list, and is taken back if it fails. */
export class Session {
  /** @type {Set<FeedView>} */
  views = new Set();
  people = new People(this);
  /** @type {Set<string>} */
  #underWay = new Set();

  /**
   * @param {string} userId
   * @param {User[]} users
   */
  constructor(userId, users) {
    this.users = users;
    this.user = this.userWith(userId);
    this.client = new TwinfeedClient({token: () => backend.fetchToken(userId), device: 'web'});
  }

  /**
   * @param {string} id
   * @returns {User}
   */
  userWith(id) {
    return this.users.find((user) => user.id === id) ?? {id};
  }

  /**
   * @param {Entry} entry
   * @param {keyof typeof REACTIONS} flag
   */
  react(entry, flag) {
    const reaction = REACTIONS[flag];
    const wanted = !entry.viewer[flag];
    /** @param {boolean} on */
    const show = (on) => this.#updatePost(entry.postId, (other) => other.viewer[flag] === on ? other
      : {...counted(other, reaction.count, on), viewer: {...other.viewer, [flag]: on}});
    return this.attempt(`${flag} ${entry.postId}`, async () => {
      show(wanted);
      await this.client.send({...entry.context, type: wanted ? reaction.on : reaction.off});
    }, () => show(!wanted));
  }

  /** @param {Entry} entry */
  toggleRepost({postId, post, viewer: {repostId: existing}}) {
    return this.attempt(`repost ${postId}`, async () => {
      const repostId = existing ? undefined : crypto.randomUUID();
      if (existing) {
        await backend.deletePost(existing);
      } else if ((post.audience ?? 'public') !== 'public' || (await this.client.lists.person(post.author.id)).private) {
        // A repost opens nothing, so it would reach few of the user's followers, or none.
        toast('This post isn’t public, so it can’t be reposted.');
        return;
      }
      if (repostId) await backend.publish(repostId, {authorId: this.user.id, repostOf: postId});
      this.#updatePost(postId, (other) => ({...counted(other, 'shares', !existing), viewer: {...other.viewer, repostId}}));
      toast(existing ? 'Repost removed.' : 'Reposted to your followers.');
    });
  }

  /**
   * @param {string} id
   * @param {{replyTo?: Post, quoteOf?: Post}} about
   * @param {boolean} counts Whether anyone else may see it.
   */
  published(id, {replyTo, quoteOf}, counts) {
    if (replyTo && counts) this.#updatePost(replyTo.id, (entry) => counted(entry, 'comments', true));
    if (quoteOf && counts) this.#updatePost(quoteOf.id, (entry) => counted(entry, 'shares', true));
    for (const view of this.views) view.onPublished?.(id, replyTo?.id);
    if (!replyTo) this.reloadFollowing();
  }

  /**
   * Only the server knows which posts a word covers, so the lists are loaded again.
   * @param {string} word
   * @param {boolean} on
   */
  async muteWord(word, on) {
    await this.client.request(on ? 'PUT' : 'DELETE', route`/api/users/${this.user.id}/muted-words/${word}`, {body: on ? {} : undefined});
    for (const view of this.views) view.reload({evenIfScrolled: on});
  }

  /**
   * @param {Entry} entry
   * @param {'showMore' | 'showLess' | 'report'} type
   * @param {string} thanks
   */
  giveFeedback({postId, context}, type, thanks) {
    return this.attempt(`${type} ${postId}`, async () => {
      await this.client.send({...context, type});
      if (type !== 'showMore') this.#updatePost(postId, () => null);
      toast(thanks);
    });
  }

  /** @param {Entry} entry */
  async deletePost({postId, post: {replyTo, audience}}) {
    await backend.deletePost(postId);
    this.#updatePost(postId, () => null);
    if (replyTo && audience !== 'self') this.#updatePost(replyTo, (entry) => counted(entry, 'comments', false));
    toast('Post deleted.');
  }

  /** The user's own post or follow shows at once, unless that would cost them their place. */
  reloadFollowing() {
    for (const view of this.views) if (view.feed.scene === 'following') view.reload();
  }

  /** @param {(entry: any) => any} change Gets the items of every list: posts, people and notifications. */
  update(change) {
    for (const view of this.views) view.update(change);
  }

  /**
   * @param {string} key A second press is ignored while the first is under way.
   * @param {() => Promise<unknown>} action
   * @param {() => void} [takeBack]
   */
  async attempt(key, action, takeBack) {
    if (this.#underWay.has(key)) return;
    this.#underWay.add(key);
    try {
      await action();
    } catch (error) {
      takeBack?.();
      toast(`That didn’t go through. ${messageOf(error)}`);
    } finally {
      this.#underWay.delete(key);
    }
  }

  /**
   * @param {string} postId
   * @param {(entry: Entry) => Entry | null} change
   */
  #updatePost(postId, change) {
    this.update((entry) => entry.postId === postId ? change(entry) : entry);
  }
}

/**
 * @param {Entry} entry
 * @param {keyof Post['counts']} count
 * @param {boolean} up
 * @returns {Entry}
 */
function counted(entry, count, up) {
  const {counts} = entry.post;
  return {...entry, post: {...entry.post, counts: {...counts, [count]: Math.max(0, counts[count] + (up ? 1 : -1))}}};
}
