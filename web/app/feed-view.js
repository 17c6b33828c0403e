/** @import {Feed, FeedState} from '../client/index.js' */
/** @import {Child} from '../common/dom.js' */
/** @import {Session} from './session.js' */
/** @import {Blank} from './wording.js' */
import {fill, h, routeTo, setAttributes} from '../common/dom.js';
import {plural} from '../common/format.js';
import {icon} from '../common/icons.js';
import {toast} from '../common/overlays.js';
import {CardList} from './card-list.js';
import {blankFor, DEGRADED, MANY_HIDDEN, NOTICES, outage} from './wording.js';

const MOST_COUNTED = 100;
// Within this many pixels of the top, a reader has no place to lose.
const NEAR_THE_TOP = 100;

/**
 * @typedef {object} Header What a screen has above its list.
 * @property {HTMLElement} element
 * @property {(view: FeedView) => Promise<void>} load
 * @property {(change: (item: any) => any) => void} [update]
 * @property {() => void} [close]
 */

/**
 * @typedef {object} ViewOptions
 * @property {string} title
 * @property {boolean} [back] Whether it is reached from another screen, and not from the navigation.
 * @property {Header} [header]
 * @property {Child} [tabs]
 * @property {Blank} [blank] What stands in for an empty list.
 * @property {boolean} [listless] There is no list to ask for, so the blank is all.
 */

/** One list on screen: its heading, refresh button, pill, rows and whatever stands in for them. */
export class FeedView {
  /** The "you were here" line goes above this item. @type {string | undefined} */
  markedId;
  /** Told of the user's new posts. @type {((id: string, replyTo: string | undefined) => void) | undefined} */
  onPublished;
  #session;
  #options;
  #scrollY = 0;
  /** False after a page that added nothing: from there the reader decides whether to go on. */
  #scrollsByItself = true;
  #title = h('h1', {tabindex: -1});
  #notices = h('div', {class: 'notices', role: 'status'});
  #end = h('div', {class: 'feed-end'});
  #endShows = '';
  #refreshButton = h('button', {
    'class': 'icon-button refresh', 'aria-label': 'Refresh', 'title': 'Refresh', 'onclick': () => this.refresh(),
  }, icon('refresh'));
  #pill = h('button', {class: 'button primary pill', onclick: () => this.refresh()}, icon('up'), h('span'));
  #newer = h('button', {class: 'newer', onclick: () => this.#loadNewer()}, 'Show newer posts');
  #nearEnd = new IntersectionObserver((entries) => {
    if (entries.at(-1)?.isIntersecting && this.#scrollsByItself && this.feed.state.failure?.during !== 'more') this.#loadMore();
  }, {rootMargin: '900px'});

  /**
   * @param {Session} session
   * @param {Feed<any>} feed
   * @param {ViewOptions} options
   */
  constructor(session, feed, options) {
    this.#session = session;
    this.#options = options;
    this.list = new CardList(session);
    this.feed = feed;
    session.views.add(this);
    const back = options.back && h('button', {'class': 'icon-button', 'aria-label': 'Back', 'onclick': goBack}, icon('back'));
    this.element = h('section', {},
      h('header', {class: 'feed-head'}, back, this.#title, this.#refreshButton, this.#pill),
      options.header?.element, options.tabs, this.#notices, this.#newer, this.list.element, this.#end);
    this.retitle(options.title);
    feed.subscribe(() => this.render());
  }

  /** @param {string} title */
  retitle(title) {
    fill(this.#title, title);
    if (this.element.isConnected) document.title = `${title} · twinfeed`;
  }

  /** @param {HTMLElement} parent */
  show(parent) {
    fill(parent, this.element);
    this.retitle(this.#title.textContent);
    this.render();
    scrollTo(0, this.#scrollY);
    this.#title.focus({preventScroll: true});
    if (!this.feed.state.loaded && !this.feed.state.loading) this.load();
  }

  /** Called while the list is still on screen, when the reader turns to something else. */
  leave() {}

  hide() {
    this.#scrollY = scrollY;
    this.element.remove();
  }

  close() {
    this.#session.views.delete(this);
    this.#options.header?.close?.();
    this.feed.close();
    this.list.close();
    this.#nearEnd.disconnect();
  }

  async load() {
    await Promise.all([this.#options.listless || this.feed.load(), this.#options.header?.load(this)]);
  }

  /** @param {(item: any) => any} change */
  update(change) {
    this.feed.update(change);
    this.#options.header?.update?.(change);
  }

  /** Loads the list again after a change that only the server can apply, unless the reader would lose their place. */
  async reload({evenIfScrolled = false} = {}) {
    const scrolled = (this.element.isConnected ? scrollY : this.#scrollY) > NEAR_THE_TOP;
    if (!this.feed.state.loaded || scrolled && !evenIfScrolled) return;
    await this.feed.load();
    const {failure} = this.feed.state;
    if (!failure) this.#startAtTop();
    else toast(`Couldn’t update the list. ${outage(failure.error)}`, {label: 'Try again', run: () => this.reload({evenIfScrolled: true})});
  }

  /** @returns {Promise<boolean>} Whether it brought something new. */
  async refresh() {
    if (this.feed.state.refreshing) return false;
    const [outcome] = await Promise.all([this.feed.refresh(), this.#options.header?.load(this)]);
    if (outcome === 'superseded') return false;
    const {failure, loaded} = this.feed.state;
    if (failure) {
      if (loaded) toast(`Couldn’t refresh. ${outage(failure.error)}`, {label: 'Try again', run: () => this.refresh()});
      return false;
    }
    if (outcome === 'unchanged') toast('You’re up to date.');
    this.#startAtTop();
    return outcome === 'new';
  }

  render() {
    const {state, scene} = this.feed;
    const {newCount, refreshing} = state;
    const items = state.items.filter((item) => !this.#session.people.conceals(item, scene));

    // A disabled button would drop the keyboard's focus.
    setAttributes(this.#refreshButton, {'aria-disabled': refreshing, 'aria-busy': refreshing});
    this.#pill.hidden = refreshing || state.hasNewer || !(newCount > 0 && scene !== 'for-you' || state.outdated && scene === 'for-you');
    const count = newCount >= MOST_COUNTED ? '99+ new posts' : plural(newCount, 'new post');
    fill(this.#pill.children[1], scene === 'for-you' ? 'Fresh picks' : count);
    this.#newer.hidden = !state.hasNewer;

    const notices = [items.length > 0 && NOTICES[state.condition ?? 'OK'], state.degraded.includes('redis') && DEGRADED]
      .filter((text) => typeof text === 'string');
    if (notices.join('') !== this.#notices.textContent) fill(this.#notices, notices.map((text) => h('p', {}, text)));

    this.list.render(items, this.markedId);
    const end = this.#endOfList({...state, items});
    if (end.outerHTML !== this.#endShows) fill(this.#end, end);
    this.#endShows = end.outerHTML;
    // Observing anew reports the end again if a page was too short to push it out of reach.
    this.#nearEnd.disconnect();
    this.#nearEnd.observe(this.#end);
  }

  #startAtTop() {
    this.#scrollsByItself = true;
    this.#scrollY = 0;
    this.render();
    if (this.element.isConnected) scrollTo(0, 0);
  }

  async #loadMore() {
    const {items, hasMore, loadingMore} = this.feed.state;
    if (!hasMore || loadingMore) return;
    await this.feed.loadMore();
    this.#scrollsByItself = this.feed.state.items.length !== items.length;
    this.render();
  }

  async #loadNewer() {
    const first = this.list.element.firstElementChild;
    const before = first?.getBoundingClientRect().top ?? 0;
    await this.feed.loadNewer();
    const {failure} = this.feed.state;
    if (failure) toast(`Couldn’t load newer posts. ${outage(failure.error)}`);
    else if (first?.isConnected) scrollBy(0, first.getBoundingClientRect().top - before - innerHeight / 2);
  }

  /** @param {FeedState<any>} state */
  #endOfList({loaded, items, hasMore, loadingMore, condition, failure}) {
    if (this.#options.listless && this.#options.blank) return blank(this.#options.blank);
    if (failure && !loaded && [403, 404].includes(failure.error.status)) {
      const text = failure.error.status === 403 ? 'Only its owner may see this list.' : 'It may be deleted, or not be meant for you.';
      return blank({icon: 'lock', title: 'This isn’t available', text});
    }
    if (failure && !loaded) {
      return h('div', {class: 'empty outage', role: 'alert'}, icon('alert'), h('h2', {}, 'This didn’t load'),
        h('p', {}, outage(failure.error)), h('button', {class: 'button primary', onclick: () => this.load()}, 'Try again'));
    }
    if (!loaded) return h('div', {'role': 'progressbar', 'aria-label': 'Loading'}, [1, 2, 3, 4].map(() => h('div', {class: 'ghost'})));
    if (failure?.during === 'more') return this.#goOn(`Couldn’t load more. ${outage(failure.error)}`, 'Try again');
    if (hasMore && (loadingMore || this.#scrollsByItself)) {
      return h('div', {'class': 'spinner', 'role': 'progressbar', 'aria-label': 'Loading more'});
    }
    if (hasMore) return this.#goOn(condition === 'HIGH_FILTER_RATE' ? MANY_HIDDEN : 'There is more further on.', 'Keep looking');
    if (items.length > 0) return h('p', {class: 'the-end'}, icon('check'), this.#options.back ? 'That’s all' : 'You’re all caught up');
    return blank(this.#options.blank ?? blankFor(condition));
  }

  /**
   * @param {string} text
   * @param {string} label
   */
  #goOn(text, label) {
    return h('div', {class: 'empty'}, h('p', {}, text), h('button', {class: 'button', onclick: () => this.#loadMore()}, label));
  }
}

/** @param {Blank} content */
function blank({icon: symbol, title, text, link}) {
  return h('div', {class: 'empty'}, icon(symbol), h('h2', {}, title), h('p', {}, text),
    link && h('a', {class: 'button primary', href: routeTo(link[0])}, link[1]));
}

/** A screen that was opened by its address has nothing of the app behind it. */
function goBack() {
  if (history.state?.depth > 0) history.back();
  else location.assign(routeTo('following'));
}
