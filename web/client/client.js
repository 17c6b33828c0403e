/** @import {EventContext, FeedEvent, FeedName, FeedQuery, Item, Page, RefreshReport, Scene} from './types.js' */
import {pause} from './backoff.js';
import {TwinfeedError} from './errors.js';
import {Feed} from './feed.js';
import {canStream, watchFeeds} from './hints.js';
import {Impressions} from './impressions.js';
import {Lists} from './lists.js';
import {Outbox} from './outbox.js';
import {trackPlayer} from './player.js';
import {childOf} from './signals.js';
import {route, Transport} from './transport.js';
import {Viewability} from './viewability.js';

/**
 * @typedef {object} BackgroundOptions
 * @property {number} [flushMs] How long events and refresh reports wait to share a request. 2,000 by default.
 * @property {(error: TwinfeedError) => void} [onBackgroundError] Told of failures that no call returns.
 * @property {string} [device] Sent with each event.
 * @property {boolean} [streaming] Whether `fetch` can read a stream. Without one, hints are polled. Detected by default.
 * @property {number} [pollMs] How often. 30,000 by default.
 */

/** @typedef {import('./transport.js').TransportOptions & BackgroundOptions} ClientOptions */

// A refresh waits this long for the events before it. It goes on without them, rather than fail with them.
const EVENTS_PATIENCE_MS = 1500;

/** One viewer's connection to twinfeed. When the user changes, close it and make another. */
export class TwinfeedClient extends Transport {
  #closing = new AbortController();
  // It need only differ from this viewer's other sessions, and React Native has no `crypto`.
  #sessionId = Date.now().toString(36) + Math.random().toString(36).slice(2);
  #eventCount = 0;
  #device;
  #onError;
  #watching;
  /** @type {Outbox<FeedEvent>} */
  #events;
  /** @type {Outbox<RefreshReport>} */
  #reports;

  /** @param {ClientOptions} [options] */
  constructor(options = {}) {
    super(options);
    this.#device = options.device;
    this.#onError = options.onBackgroundError ?? (() => {});
    this.#watching = {streaming: options.streaming ?? canStream(), pollMs: options.pollMs ?? 30_000, onError: this.#onError};
    /** @readonly */
    this.lists = new Lists(this, (scene, path, query = {}) => this.#open(scene, query, {path}));
    const batching = {delayMs: options.flushMs ?? 2000, onError: this.#onError};
    // The outboxes retry by themselves, and `keepalive` lets a request outlive its page.
    const background = {retries: 0, keepalive: true};
    this.#events = new Outbox(async (events) => (await this.#sendEvents(events, background)).forEach(this.#onError), batching);
    this.#reports = new Outbox(
      (refreshes) => this.request('POST', '/api/client-reports', {...background, body: {refreshes}}), batching);
    // On the window, this runs after the document's listeners, which end the views under way.
    globalThis.addEventListener?.('visibilitychange', () => globalThis.document?.hidden && this.flush(),
      {signal: this.#closing.signal});
  }

  /**
   * Makes a list for a screen. It is empty until `load()`.
   * @param {FeedName} name
   * @param {FeedQuery} [query]
   * @param {{basedOn?: Scene}} [options] For a declared feed: the scene that it is declared on.
   * @returns {Feed}
   */
  feed(name, query = {}, {basedOn} = {}) {
    return this.#open(name, query, {basedOn});
  }

  /**
   * Keeps `newCount`, `outdated` and `unreadCount` of the feeds current, over one stream that reconnects by itself, or by polling.
   * @param {...Feed<any>} feeds
   * @returns {() => void} Stops watching.
   */
  watch(...feeds) {
    const {signal, abort} = childOf(this.#closing.signal);
    if (!signal.aborted) watchFeeds(this, feeds, signal, this.#watching);
    return abort;
  }

  /**
   * Queues an event for the next batch, and returns at once.
   * @param {FeedEvent} event
   */
  track(event) {
    this.#events.add(this.#stamp(event));
  }

  /**
   * Sends an event now and rejects unless it is stored: for a like, whose button must tell the truth.
   * @param {FeedEvent} event
   */
  async send(event) {
    const [rejection] = await this.#sendEvents([this.#stamp(event)]);
    if (rejection) throw rejection;
  }

  /** @param {import('./stays.js').ImpressionOptions} [options] */
  impressions(options = {}) {
    return new Impressions((event) => this.track(event), options);
  }

  /**
   * Impressions for React Native, which has no DOM to observe.
   * @param {import('./stays.js').ImpressionOptions} [options]
   */
  viewability(options = {}) {
    return new Viewability((event) => this.track(event), options);
  }

  /**
   * @param {HTMLMediaElement} media
   * @param {EventContext} context
   * @returns {() => void} Call it when the viewer leaves the post.
   */
  trackPlayer(media, context) {
    return trackPlayer(media, context, (event) => this.track(event));
  }

  /**
   * Fetches one page, with none of a Feed's bookkeeping.
   * @param {FeedName} name
   * @param {FeedQuery & {cursor?: string | null}} [query]
   * @returns {Promise<Page>}
   */
  page(name, query = {}) {
    return this.request('GET', route`/api/feed/${name}`, {query: {...query}});
  }

  /**
   * @param {string[]} ids
   * @returns {Promise<Item[]>} Those that the viewer may access.
   */
  async cards(ids) {
    return (await this.request('GET', '/api/cards', {query: {id: ids}})).items;
  }

  /** @returns {Promise<string | null>} The Following item that the viewer last marked, on any device. */
  async marker() {
    return (await this.request('GET', '/api/feed/following/marker')).itemId;
  }

  /**
   * @param {string} itemId
   * @param {{keepUnread?: boolean}} [options] With `keepUnread`, catching up keeps all that it had until that is seen.
   */
  async setMarker(itemId, {keepUnread} = {}) {
    await this.request('PUT', '/api/feed/following/marker', {body: {itemId, keepUnread}, keepalive: true});
  }

  /** Sends queued events and reports now. It never rejects. */
  async flush() {
    await Promise.all([this.#events.flush(), this.#reports.flush()]);
  }

  /** Ends the streams and sends what is queued. */
  async close() {
    this.#closing.abort();
    await Promise.all([this.#events.close(), this.#reports.close()]);
  }

  /**
   * @param {string} scene
   * @param {FeedQuery} query
   * @param {import('./feed.js').FeedOptions} options
   * @returns {Feed<any>}
   */
  #open(scene, query, options) {
    return new Feed(this, scene, query, (report) => this.#reports.add(report), {...options, beforeRefresh: () => this.#deliverEvents()});
  }

  /** Until the server has heard what was just seen, a refresh would bring it back. */
  async #deliverEvents() {
    if (this.#events.idle) return;
    const delivered = new AbortController();
    this.#events.flush().finally(() => delivered.abort());
    await pause(EVENTS_PATIENCE_MS, delivered.signal);
  }

  /**
   * The id makes a resent event count once, and the time keeps its order however late it arrives.
   * @param {FeedEvent} event
   * @returns {FeedEvent}
   */
  #stamp(event) {
    const id = `${this.#sessionId}-${++this.#eventCount}`;
    return {id, at: new Date().toISOString(), sessionId: this.#sessionId, device: this.#device, ...event};
  }

  /**
   * @param {FeedEvent[]} events
   * @param {import('./transport.js').RequestOptions} [options]
   */
  async #sendEvents(events, options) {
    /** @type {{rejected: {code: string, detail: string}[]}} */
    const {rejected} = await this.request('POST', '/api/events', {...options, body: {events}});
    return rejected.map(({code, detail}) => new TwinfeedError({code, detail, status: 200}));
  }
}
