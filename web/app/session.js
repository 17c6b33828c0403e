/** @import {Entry, Feed, Post} from '../client/index.js' */
/** @import {User} from './backend.js' */
import {route, TwinfeedClient} from '../client/index.js';
import {messageOf} from '../common/dom.js';
import {nameOf} from '../common/format.js';
import {toast} from '../common/overlays.js';
import * as backend from './backend.js';

const REACTIONS = /** @type {const} */ ({
  liked: {on: 'like', off: 'unlike', count: 'likes'},
  collected: {on: 'collect', off: 'uncollect', count: 'collects'},
});

/** The signed-in user, and what they can do. Each action shows in every open feed, and is taken back if it fails. */
export class Session {
  /** @type {Set<Feed>} */
  feeds = new Set();
  /** Undefined until it has loaded. @type {Set<string> | undefined} */
  followed;
  /** The id of this user's repost, by source post. A real backend would know it. @type {Map<string, string>} */
  reposts;
  /** @type {Set<string>} */
  #underWay = new Set();

  /**
   * @param {User} user
   * @param {User[]} users
   */
  constructor(user, users) {
    this.user = user;
    this.users = users;
    this.client = new TwinfeedClient({token: () => backend.fetchToken(user.id), device: 'web'});
    this.reposts = new Map(JSON.parse(localStorage.getItem(`reposts:${user.id}`) ?? '[]'));
  }

  /** Follow buttons stay away until this has worked. It is tried again with each page that loads. */
  async loadFollowed() {
    if (this.followed || this.#underWay.has('followed')) return;
    this.#underWay.add('followed');
    this.followed = await backend.listFollowed(this.user.id).then((ids) => new Set(ids), () => undefined);
    if (this.followed) this.#update((entry) => entry);
    this.#underWay.delete('followed');
  }

  /**
   * @param {Entry} entry
   * @param {keyof typeof REACTIONS} flag
   */
  react(entry, flag) {
    const reaction = REACTIONS[flag];
    const wanted = !entry.viewer[flag];
    /** @param {boolean} on */
    const show = (on) => this.#update((other) => other.postId !== entry.postId || other.viewer[flag] === on ? other
      : {...counted(other, reaction.count, on), viewer: {...other.viewer, [flag]: on}});
    return this.#attempt(`${flag} ${entry.postId}`, async () => {
      show(wanted);
      await this.client.send({...entry.context, type: wanted ? reaction.on : reaction.off});
    }, () => show(!wanted));
  }

  /** @param {Entry} entry */
  toggleRepost({postId}) {
    return this.#attempt(`repost ${postId}`, async () => {
      const existing = this.reposts.get(postId);
      if (existing) {
        await backend.deletePost(existing);
        this.reposts.delete(postId);
      } else {
        const id = crypto.randomUUID();
        await backend.publish(id, {authorId: this.user.id, repostOf: postId});
        this.reposts.set(postId, id);
      }
      localStorage.setItem(`reposts:${this.user.id}`, JSON.stringify([...this.reposts]));
      this.#update((other) => other.postId === postId ? counted(other, 'shares', !existing) : other);
      toast(existing ? 'Repost removed.' : 'Reposted to your followers.');
    });
  }

  /** @param {Entry} entry */
  toggleFollow({post: {author}, context}) {
    return this.#attempt(`follow ${author.id}`, async () => {
      const on = !this.followed?.has(author.id);
      await backend.setFollow(this.user.id, author.id, on);
      this.followed?.[on ? 'add' : 'delete'](author.id);
      if (on) this.client.track({...context, type: 'follow'});
      this.#update((other) => other);
      this.reloadFollowing();
      toast(`${on ? 'Following' : 'No longer following'} ${nameOf(author)}.`);
    });
  }

  /** @param {Post['author']} author */
  mute(author) {
    const path = route`/api/users/${this.user.id}/mutes/${author.id}`;
    const undo = () => this.#attempt(path, () => this.changeMute('DELETE', path));
    return this.#attempt(path, async () => {
      await this.client.request('PUT', path, {body: {}});
      this.#update((other) => other.post.author.id === author.id ? null : other);
      toast(`Muted ${nameOf(author)}.`, {label: 'Undo', run: undo});
    });
  }

  /**
   * Only the server knows which posts a mute covers, so the feeds are loaded again.
   * @param {'PUT' | 'DELETE'} method
   * @param {string} path
   */
  async changeMute(method, path) {
    await this.client.request(method, path, {body: method === 'PUT' ? {} : undefined});
    for (const feed of this.feeds) if (feed.state.loaded) feed.load();
  }

  /**
   * @param {Entry} entry
   * @param {'showMore' | 'showLess' | 'report'} type
   * @param {string} thanks
   */
  giveFeedback({postId, context}, type, thanks) {
    return this.#attempt(`${type} ${postId}`, async () => {
      await this.client.send({...context, type});
      if (type !== 'showMore') this.#removePost(postId);
      toast(thanks);
    });
  }

  /** @param {Entry} entry */
  deletePost({postId}) {
    return this.#attempt(`delete ${postId}`, async () => {
      await backend.deletePost(postId);
      this.#removePost(postId);
      toast('Post deleted.');
    });
  }

  /** The viewer's own post or follow shows at once. */
  reloadFollowing() {
    for (const feed of this.feeds) if (feed.scene === 'following' && feed.state.loaded) feed.load();
  }

  /** @param {string} postId */
  #removePost(postId) {
    this.#update((entry) => entry.postId === postId ? null : entry);
  }

  /** @param {(entry: Entry) => Entry | null} change */
  #update(change) {
    for (const feed of this.feeds) feed.update(change);
  }

  /**
   * @param {string} key A second press is ignored while the first is under way.
   * @param {() => Promise<unknown>} action
   * @param {() => void} [takeBack]
   */
  async #attempt(key, action, takeBack) {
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
