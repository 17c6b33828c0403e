/** @import {FeedQuery} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {routeTo} from '../common/dom.js';
import {FeedView} from './feed-view.js';
import {tabs} from './headers.js';
import {blankFor, SCENES} from './wording.js';

/** @type {[string, Record<string, string>][]} */
const WAYS_TO_FOLLOW = [['Newest', {}], ['Where I left off', {from: 'marker'}], ['Catch up', {from: 'marker', order: 'top'}]];

/** The marker that is being saved, which a list must not be loaded ahead of. */
let saving = Promise.resolve();

/** Following, which keeps the place where the reader stopped. */
export class FollowingView extends FeedView {
  #client;
  #query;
  /** Undefined until the server has said. @type {boolean | undefined} */
  #hasMarker;

  /**
   * @param {Session} session
   * @param {FeedQuery} query
   */
  constructor(session, query) {
    const ways = tabs('following', WAYS_TO_FOLLOW, ({from, order}) => from === query.from && order === query.order);
    super(session, session.client.feed('following', query),
      {title: SCENES.following.title, tabs: ways, blank: query.order && blankFor('ALL_SEEN')});
    this.#client = session.client;
    this.#query = query;
  }

  async load() {
    // Catching up leaves out what has been seen, of which the server must have heard.
    if (this.#query.from) await Promise.all([saving, this.#client.flush()]);
    await super.load();
    if (this.#query.order) return;
    try {
      this.#hasMarker = await this.#client.marker() !== null;
      // Unlike the marker's own id, this finds the place when the marked post is gone.
      if (this.#hasMarker) this.markedId = (await this.#client.page('following', {from: 'marker', limit: 1})).items[0]?.id;
    } catch {
      // The feed does without its line.
    }
    this.render();
  }

  /** A glance at the newest posts, or a reload, is not reading: it leaves an earlier place as it is. */
  leave() {
    const {index, id} = this.list.place;
    if (this.#query.order || !id || index === 0 && !this.#query.from && this.#hasMarker !== false) return;
    this.#hasMarker = true;
    // A marker that is not saved only leaves the place where it was.
    saving = this.#client.setMarker(id, {keepUnread: true}).catch(() => {});
  }

  async refresh() {
    if (this.#query.from) {
      location.assign(routeTo('following'));
      return false;
    }
    const [newestBefore] = this.feed.state.items;
    this.leave();
    const broughtNew = await super.refresh();
    if (broughtNew) this.markedId = newestBefore?.id;
    this.render();
    return broughtNew;
  }
}
