/** @import {Condition, EventContext, FeedQuery, Hint, Item, Page, RefreshOutcome, RefreshReport} from './types.js' */
/** @import {TwinfeedError} from './errors.js' */
/** @import {Transport} from './transport.js' */
import {asTwinfeedError} from './errors.js';
import {throwIfAborted} from './signals.js';
import {route} from './transport.js';

/**
 * @template [T=Item]
 * @typedef {T extends Item ? T & {context: EventContext} : T} Entry An item. A post's has what its events must carry.
 */

/**
 * @typedef {object} FeedOptions
 * @property {string} [path] For a list that is not below `/api/feed`.
 * @property {string} [basedOn] For a declared feed: the scene that it is declared on.
 * @property {() => Promise<unknown> | undefined} [beforeRefresh]
 */

/** @typedef {'load' | 'refresh' | 'more' | 'newer'} Operation */

/**
 * @template [T=Item]
 * @typedef {object} FeedState A new object after each change, so it can be compared by identity.
 * @property {Entry<T>[]} items
 * @property {boolean} loaded False until a first page has arrived: only then does an empty list mean "empty".
 * @property {boolean} loading
 * @property {boolean} refreshing
 * @property {boolean} loadingMore
 * @property {boolean} loadingNewer
 * @property {boolean} hasMore
 * @property {boolean} hasNewer In a scroll opened at the marker: there are pages above.
 * @property {number} newCount Following: the posts that a refresh would add.
 * @property {number} unreadCount Notifications: how many are unread.
 * @property {boolean} outdated A newer version than the one on screen exists.
 * @property {string | undefined} feedVersion
 * @property {Condition | undefined} condition
 * @property {string[]} degraded
 * @property {{during: Operation, error: TwinfeedError} | undefined} failure
 */

// A page may add nothing and still have more after it. Go on, but within a bound, so that a spinner always stops.
const PAGES_PER_CALL = 5;
const VERSIONED_SCENES = ['following', 'for-you'];

/**
 * One list on screen. Its methods never reject: a failure is part of the state.
 * @template {{id: string}} [T=Item]
 */
export class Feed {
  /** @type {FeedState<T>} */
  #state = {
    items: [], loaded: false, loading: false, refreshing: false, loadingMore: false, loadingNewer: false, hasMore: false,
    hasNewer: false, newCount: 0, unreadCount: 0, outdated: false, feedVersion: undefined, condition: undefined, degraded: [],
    failure: undefined,
  };
  /** @type {Set<(state: FeedState<T>) => void>} */
  #listeners = new Set();
  /** Aborted when a later load or refresh takes over. */
  #replacing = new AbortController();
  /** Aborted when the list that the cursors belong to is replaced. */
  #scroll = new AbortController();
  /** @type {Promise<RefreshOutcome> | undefined} */
  #refresh;
  /** @type {{more?: string | null, newer?: string | null}} */
  #cursors = {};
  /** Ids that the scroll has held, removed ones too. @type {Set<string>} */
  #ids = new Set();
  /** @type {Set<string>} */
  #versions = new Set();
  /** The filters that the cursors are tied to. They differ from the query's while a load of another is failing. */
  #scrollFilters = /** @type {FeedQuery} */ ({});
  #path;
  #basedOn;
  #beforeRefresh;
  #query;
  #transport;
  #report;

  /**
   * Use `client.feed()`.
   * @param {Transport} transport
   * @param {string} scene
   * @param {FeedQuery} query
   * @param {(report: RefreshReport) => void} report
   * @param {FeedOptions} [options]
   */
  constructor(transport, scene, query, report, {path = route`/api/feed/${scene}`, basedOn = scene, beforeRefresh} = {}) {
    /** @readonly */
    this.scene = scene;
    this.#transport = transport;
    this.#query = query;
    this.#report = report;
    this.#path = path;
    this.#basedOn = basedOn;
    this.#beforeRefresh = beforeRefresh;
  }

  get state() {
    return this.#state;
  }

  /**
   * @param {(state: FeedState<T>) => void} listener Called after each change.
   * @returns {() => void} Unsubscribes.
   */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /**
   * Loads a first page. What is on screen stays until it arrives, and an earlier load or refresh is dropped.
   * @param {FeedQuery} [query] Replaces the feed's query.
   */
  async load(query = this.#query) {
    await this.#replace('load', query, (signal) => this.#get(query, signal));
  }

  /**
   * Asks for the newest list. A call during a refresh joins it.
   * @returns {Promise<RefreshOutcome>}
   */
  refresh() {
    if (!this.#refresh || !this.#state.refreshing) this.#refresh = this.#timedRefresh();
    return this.#refresh;
  }

  /** Appends the next page. It is safe to call on every scroll event. */
  async loadMore() {
    if (this.#state.hasMore && !this.#state.loadingMore) await this.#extend('more', 'loadingMore');
  }

  /** Prepends the page above, in a scroll opened at the marker. */
  async loadNewer() {
    if (this.#state.hasNewer && !this.#state.loadingNewer) await this.#extend('newer', 'loadingNewer');
  }

  /**
   * Changes items in place, as after a like. Returning null removes one, as after a mute.
   * @param {(entry: Entry<T>) => Entry<T> | null} change
   */
  update(change) {
    this.#set({items: this.#state.items.map((entry) => change(entry)).filter((entry) => entry !== null && entry !== undefined)});
  }

  /**
   * Takes note of a live hint. The list never moves by itself.
   * @param {Hint} hint
   */
  applyHint(hint) {
    if (!this.#state.loaded) return;
    if (hint.type === 'NewPosts' && this.scene === 'following') {
      this.#set({newCount: hint.newCount});
    } else if (hint.type === 'FeedVersionChanged' && hint.scene === this.scene) {
      this.#set({outdated: !this.#versions.has(hint.feedVersion)});
    } else if (hint.type === 'NewNotifications' && this.scene === 'notifications') {
      this.#set({unreadCount: hint.unreadCount});
    }
  }

  /**
   * Asks for what a live hint would tell. `client.watch()` calls it where there is no stream. Unlike the other methods, it may reject.
   * @param {AbortSignal} [signal]
   */
  async checkForNews(signal) {
    const {loaded, feedVersion} = this.#state;
    const scroll = this.#scroll;
    if (loaded && this.scene === 'notifications') {
      const {unreadCount = 0} = await this.#get({...this.#scrollFilters, limit: 1}, signal);
      if (scroll === this.#scroll) this.#set({unreadCount});
    } else if (loaded && VERSIONED_SCENES.includes(this.#basedOn)) {
      const query = {...this.#scrollFilters, limit: undefined, feedVersion};
      const {newCount, activeVersion} = await this.#transport.request('GET', `${this.#path}/status`, {query, signal, retries: 0});
      // A refresh may have overtaken the answer.
      if (scroll === this.#scroll) this.#set(this.#basedOn === 'following' ? {newCount} : {outdated: !this.#versions.has(activeVersion)});
    }
  }

  /** Drops the requests under way and all listeners. */
  close() {
    this.#listeners.clear();
    this.#replacing.abort();
    this.#scroll.abort();
  }

  async #timedRefresh() {
    const started = performance.now();
    const query = filtersOf(this.#query);
    const body = {feedVersion: this.#state.feedVersion};
    const outcome = await this.#replace('refresh', query, async (signal) => {
      await this.#beforeRefresh?.();
      if (!VERSIONED_SCENES.includes(this.#basedOn)) return this.#get(query, signal);
      return this.#transport.request('POST', `${this.#path}/refresh`, {query: {...query}, body, signal, retryTimeouts: false});
    });
    this.#report({scene: this.scene, outcome, spinnerMs: Math.round(performance.now() - started)});
    return outcome;
  }

  /**
   * @param {'load' | 'refresh'} during
   * @param {FeedQuery} query
   * @param {(signal: AbortSignal) => Promise<Page<T>>} firstPage
   * @returns {Promise<RefreshOutcome>}
   */
  async #replace(during, query, firstPage) {
    this.#replacing.abort();
    const {signal} = this.#replacing = new AbortController();
    this.#query = query;
    this.#set({loading: during === 'load', refreshing: during === 'refresh', failure: undefined});
    const idle = {loading: false, refreshing: false};
    let first, page;
    try {
      page = first = await firstPage(signal);
      for (let pages = 1; page.items.length === 0 && page.hasMore && pages < PAGES_PER_CALL; pages++) {
        page = await this.#get({...filtersOf(query), cursor: page.nextCursor}, signal);
      }
      throwIfAborted(signal);
    } catch (cause) {
      if (signal.aborted) return 'superseded';
      this.#set({...idle, failure: {during, error: asTwinfeedError(cause)}});
      return 'failed';
    }
    if (during === 'refresh' && page.condition === 'ALL_SEEN' && this.#state.items.length > 0) {
      this.#set({...idle, outdated: false});
      return 'unchanged';
    }
    const outcome = page.items.some((item) => !this.#ids.has(item.id)) ? 'new' : 'unchanged';
    this.#scroll.abort();
    this.#scroll = new AbortController();
    this.#scrollFilters = filtersOf(query);
    this.#ids = new Set();
    this.#versions = new Set();
    this.#cursors = {more: page.nextCursor, newer: first.prevCursor};
    this.#set({
      ...idle, loaded: true, loadingMore: false, loadingNewer: false, failure: undefined, items: this.#admit(page),
      hasMore: page.hasMore, hasNewer: Boolean(first.prevCursor), newCount: first.refresh.newCount, outdated: false,
      feedVersion: first.feedVersion, condition: page.condition, degraded: page.degraded, unreadCount: first.unreadCount ?? 0,
    });
    return outcome;
  }

  /**
   * @param {'more' | 'newer'} during
   * @param {'loadingMore' | 'loadingNewer'} busy
   */
  async #extend(during, busy) {
    const {signal} = this.#scroll;
    this.#set({[busy]: true, failure: undefined});
    try {
      for (let pages = 1; ; pages++) {
        const page = await this.#continueFrom(this.#cursors[during], signal);
        throwIfAborted(signal);
        const added = this.#admit(page);
        const goesOn = during === 'more' ? page.hasMore : Boolean(page.prevCursor);
        this.#cursors[during] = during === 'more' ? page.nextCursor : page.prevCursor;
        if (added.length === 0 && goesOn && pages < PAGES_PER_CALL) continue;
        const {items} = this.#state;
        const grown = during === 'more'
          ? {items: [...items, ...added], hasMore: goesOn, condition: page.condition}
          : {items: [...added, ...items], hasNewer: goesOn};
        this.#set({...grown, [busy]: false, degraded: page.degraded});
        return;
      }
    } catch (cause) {
      if (!signal.aborted) this.#set({[busy]: false, failure: {during, error: asTwinfeedError(cause)}});
    }
  }

  /**
   * An expired cursor restarts from a first page. What is already listed is skipped, so the reader keeps their place.
   * @param {string | null | undefined} cursor
   * @param {AbortSignal} signal
   */
  async #continueFrom(cursor, signal) {
    try {
      return await this.#get({...this.#scrollFilters, cursor}, signal);
    } catch (error) {
      if (asTwinfeedError(error).code !== 'CURSOR_EXPIRED') throw error;
      return this.#get(this.#scrollFilters, signal);
    }
  }

  /**
   * @param {FeedQuery & {cursor?: string | null}} query
   * @param {AbortSignal} [signal]
   * @returns {Promise<Page<T>>}
   */
  #get(query, signal) {
    return this.#transport.request('GET', this.#path, {query: {...query}, signal, retryTimeouts: false});
  }

  /**
   * @param {Page<T>} page
   * @returns {Entry<T>[]}
   */
  #admit({items, feedVersion}) {
    this.#versions.add(feedVersion);
    return items.flatMap((item) => {
      if (this.#ids.has(item.id)) return [];
      this.#ids.add(item.id);
      const context = 'postId' in item && {postId: item.postId, scene: this.scene, feedVersion, position: this.#ids.size};
      return [/** @type {Entry<T>} */ (context ? {...item, context} : item)];
    });
  }

  /** @param {Partial<FeedState<T>>} change */
  #set(change) {
    this.#state = {...this.#state, ...change};
    for (const listener of [...this.#listeners]) listener(this.#state);
  }
}

/**
 * The part of a query that goes with a cursor or a refresh: `from`, and an `order` with it, only open a scroll.
 * @param {FeedQuery} query
 * @returns {FeedQuery}
 */
function filtersOf(query) {
  return query.from ? {...query, from: undefined, order: undefined} : query;
}
