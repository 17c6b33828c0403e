/** @import {Author, Entry, EventContext, Notification, Person} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {route} from '../client/index.js';
import {nameOf} from '../common/format.js';
import {toast} from '../common/overlays.js';
import {setRelation} from './backend.js';

/** @typedef {Entry | Person | Notification} Listed */

/**
 * Follows, mutes and blocks. What they rule out is concealed in the open lists and not removed,
 * so that neither they nor their Undo need a reload, which would cost the reader their place.
 */
export class People {
  #silenced = {mutes: new Set(), blocks: new Set()};
  /** @type {Set<string>} */
  #unfollowed = new Set();
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * @param {Listed} item
   * @param {string} scene
   */
  conceals(item, scene) {
    /** @param {Author | undefined} user */
    const silenced = (user) => this.#silenced.mutes.has(user?.id) || this.#silenced.blocks.has(user?.id);
    if ('actors' in item) return item.actors.every(silenced);
    if (!('post' in item)) return this.#silenced.blocks.has(item.id);
    const {post, repostedBy, reasons} = item;
    const quoted = post.quote && 'author' in post.quote ? post.quote.author : undefined;
    if ([post.author, post.replyingTo, quoted].some(silenced)) return true;
    const bringers = repostedBy.length > 0 ? repostedBy : [post.author];
    // Its author brings it into Following too.
    if (repostedBy.length > 0 && item.viewer.following && scene === 'following') return false;
    const onlyByFollow = scene === 'following' && reasons.every((reason) => reason === 'FOLLOWING');
    return bringers.every((user) => silenced(user) || onlyByFollow && this.#unfollowed.has(user.id));
  }

  /**
   * @param {Author} user
   * @param {boolean} following
   * @param {EventContext} [context] The post that led to it.
   */
  follow(user, following, context) {
    const session = this.#session;
    return session.attempt(`follow ${user.id}`, async () => {
      await setRelation('follows', session.user.id, user.id, following);
      if (following && context) session.client.track({...context, type: 'follow'});
      this.#unfollowed[following ? 'delete' : 'add'](user.id);
      session.update((item) => {
        const about = 'postId' in item ? item.post.author.id : item.id;
        return about === user.id && item.viewer ? {...item, viewer: {...item.viewer, following}} : item;
      });
      if (following) session.reloadFollowing();
      toast(`${following ? 'Following' : 'No longer following'} ${nameOf(user)}.`);
    });
  }

  /**
   * @param {'mutes' | 'blocks'} how
   * @param {Author} user
   */
  silence(how, user) {
    const key = `${how} ${user.id}`;
    return this.#session.attempt(key, async () => {
      await this.#set(how, user.id, true);
      const undo = () => this.#session.attempt(key, () => this.lift(how, user.id));
      toast(`${how === 'mutes' ? 'Muted' : 'Blocked'} ${nameOf(user)}.`, {label: 'Undo', run: undo});
    });
  }

  /**
   * @param {'mutes' | 'blocks'} how
   * @param {string} userId
   */
  async lift(how, userId) {
    const concealed = this.#silenced[how].has(userId);
    await this.#set(how, userId, false);
    // The lists never held the posts of someone who was silenced before this visit.
    if (!concealed) for (const view of this.#session.views) view.reload();
  }

  /**
   * @param {'mutes' | 'blocks'} how
   * @param {string} userId
   * @param {boolean} on
   */
  async #set(how, userId, on) {
    const {client, user} = this.#session;
    if (how === 'blocks') await setRelation(how, user.id, userId, on);
    else await client.request(on ? 'PUT' : 'DELETE', route`/api/users/${user.id}/mutes/${userId}`, {body: on ? {} : undefined});
    this.#silenced[how][on ? 'add' : 'delete'](userId);
    this.#session.update((item) => item);
  }
}
