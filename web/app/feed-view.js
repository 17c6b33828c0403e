/** @import {FeedQuery, FeedState, Scene} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {fill, h, routeTo, setAttributes} from '../common/dom.js';
import {nameOf, plural} from '../common/format.js';
import {icon} from '../common/icons.js';
import {toast} from '../common/overlays.js';
import {CardList} from './card-list.js';
import {blankFor, DEGRADED, MANY_HIDDEN, NOTICES, outage, SCENES} from './wording.js';

const MOST_COUNTED = 100;
/** @type {[string, Record<string, string> | undefined][]} */
const WAYS_TO_FOLLOW = [['Newest', undefined], ['Where I left off', {from: 'marker'}], ['Catch up', {from: 'marker', order: 'top'}]];

/** One feed on screen: its heading, refresh button, pill, cards and whatever stands in for them. */
export class FeedView {
  #session;
  #query;
  #list;
  /** @type {string | undefined} */
  #markedId;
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
    if (entries.at(-1)?.isIntersecting && this.#scrollsByItself && !this.feed.state.failure) this.#loadMore();
  }, {rootMargin: '900px'});

  /**
   * @param {Session} session
   * @param {Scene} scene
   * @param {FeedQuery} [query]
   */
  constructor(session, scene, query = {}) {
    this.#session = session;
    this.#query = query;
    this.#list = new CardList(session);
    this.feed = session.client.feed(scene, query);
    session.feeds.add(this.feed);
    const back = (query.tag || query.author) &&
      h('button', {'class': 'icon-button', 'aria-label': 'Back', 'onclick': () => history.back()}, icon('back'));
    this.element = h('section', {},
      h('header', {class: 'feed-head'}, back, this.#title, this.#refreshButton, this.#pill),
      scene === 'following' && h('nav', {'class': 'ways row', 'aria-label': 'Order'}, WAYS_TO_FOLLOW.map(([label, params]) => {
        const current = params?.from === query.from && params?.order === query.order;
        return h('a', {'class': 'chip', 'href': routeTo(scene, params), 'aria-current': current}, label);
      })),
      this.#notices, this.#newer, this.#list.element, this.#end);
    let before = this.feed.state;
    this.feed.subscribe((state) => {
      this.#render();
      const replaced = before.loading && !state.loading && !state.refreshing && !state.failure;
      if (replaced) this.#startAtTop();
      before = state;
    });
  }

  /** @param {HTMLElement} parent */
  show(parent) {
    fill(parent, this.element);
    this.#render();
    scrollTo(0, this.#scrollY);
    this.#title.focus({preventScroll: true});
    if (!this.feed.state.loaded && !this.feed.state.loading) this.#load();
  }

  hide() {
    this.#scrollY = scrollY;
    this.element.remove();
  }

  close() {
    this.#session.feeds.delete(this.feed);
    this.feed.close();
    this.#list.close();
    this.#nearEnd.disconnect();
  }

  async refresh() {
    if (this.feed.state.refreshing) return;
    if (this.#query.from) {
      location.hash = routeTo('following');
      return;
    }
    const readUpTo = this.saveMarker();
    const outcome = await this.feed.refresh();
    if (outcome === 'superseded') return;
    const {failure, loaded} = this.feed.state;
    if (failure) {
      if (loaded) toast(`Couldn’t refresh. ${outage(failure.error)}`, {label: 'Try again', run: () => this.refresh()});
      return;
    }
    if (outcome === 'unchanged') toast('You’re up to date.');
    else this.#markedId = readUpTo ?? this.#markedId;
    this.#startAtTop();
  }

  /** Called on leaving, not while reading, so that "Where I left off" still means the last visit. */
  saveMarker() {
    const id = this.feed.scene === 'following' && !this.#query.order ? this.#list.highestSeen?.id : undefined;
    // A marker that is not saved only leaves the line where it was.
    if (id) this.#session.client.setMarker(id).catch(() => {});
    return id;
  }

  #startAtTop() {
    this.#scrollsByItself = true;
    this.#scrollY = 0;
    this.#render();
    if (this.element.isConnected) scrollTo(0, 0);
  }

  async #load() {
    await this.feed.load();
    if (this.feed.scene !== 'following' || this.#query.order) return;
    // Unlike the marker's own id, this finds the place when the marked post is gone.
    const marked = await this.#session.client.page('following', {from: 'marker', limit: 1}).catch(() => undefined);
    this.#markedId = marked?.items[0]?.id;
    this.#render();
  }

  async #loadMore() {
    const {items, hasMore, loadingMore} = this.feed.state;
    if (!hasMore || loadingMore) return;
    await this.feed.loadMore();
    this.#scrollsByItself = this.feed.state.items !== items;
    this.#render();
  }

  async #loadNewer() {
    const first = this.#list.element.firstElementChild;
    const before = first?.getBoundingClientRect().top ?? 0;
    await this.feed.loadNewer();
    const {failure} = this.feed.state;
    if (failure) toast(`Couldn’t load newer posts. ${outage(failure.error)}`);
    else if (first?.isConnected) scrollBy(0, first.getBoundingClientRect().top - before - innerHeight / 2);
  }

  #render() {
    const {state, scene} = this.feed;
    const {items, newCount, refreshing} = state;
    const {tag, author} = this.#query;
    const who = author && nameOf(items.find((entry) => entry.post.author.id === author)?.post.author ?? {id: author});
    const title = who || (tag ? `#${tag}` : SCENES[/** @type {Scene} */ (scene)].title);
    fill(this.#title, title);
    if (this.element.isConnected) document.title = `${title} · twinfeed`;
    if (state.loaded) this.#session.loadFollowed();

    // A disabled button would drop the keyboard's focus.
    setAttributes(this.#refreshButton, {'aria-disabled': refreshing, 'aria-busy': refreshing});
    this.#pill.hidden = refreshing || Boolean(this.#query.from) || !(scene === 'following' ? newCount > 0 : state.outdated);
    const count = newCount >= MOST_COUNTED ? '99+ new posts' : plural(newCount, 'new post');
    fill(this.#pill.children[1], scene === 'following' ? count : 'Fresh picks');
    this.#newer.hidden = !state.hasNewer;

    const notices = [items.length > 0 && NOTICES[state.condition ?? 'OK'], state.degraded.includes('redis') && DEGRADED]
      .filter((text) => typeof text === 'string');
    if (notices.join('') !== this.#notices.textContent) fill(this.#notices, notices.map((text) => h('p', {}, text)));

    this.#list.render(items, this.#markedId);
    const end = this.#endOfList(state);
    if (end.outerHTML !== this.#endShows) fill(this.#end, end);
    this.#endShows = end.outerHTML;
    // Observing anew reports the end again if a page was too short to push it out of reach.
    this.#nearEnd.disconnect();
    this.#nearEnd.observe(this.#end);
  }

  /** @param {FeedState} state */
  #endOfList({loaded, items, hasMore, loadingMore, condition, failure}) {
    if (failure && !loaded) {
      return h('div', {class: 'empty outage', role: 'alert'}, icon('alert'), h('h2', {}, 'This feed didn’t load'),
        h('p', {}, outage(failure.error)), h('button', {class: 'button primary', onclick: () => this.#load()}, 'Try again'));
    }
    if (!loaded) return h('div', {'role': 'progressbar', 'aria-label': 'Loading'}, [1, 2, 3, 4].map(() => h('div', {class: 'ghost'})));
    if (failure?.during === 'more') return this.#goOn(`Couldn’t load more. ${outage(failure.error)}`, 'Try again');
    if (hasMore && (loadingMore || this.#scrollsByItself)) {
      return h('div', {'class': 'spinner', 'role': 'progressbar', 'aria-label': 'Loading more'});
    }
    if (hasMore) return this.#goOn(condition === 'HIGH_FILTER_RATE' ? MANY_HIDDEN : 'There is more further on.', 'Keep looking');
    if (items.length > 0) return h('p', {class: 'the-end'}, icon('check'), 'You’re all caught up');
    const {icon: symbol, title, text, link} = blankFor(this.#query.order ? 'ALL_SEEN' : condition);
    return h('div', {class: 'empty'}, icon(symbol), h('h2', {}, title), h('p', {}, text),
      link && h('a', {class: 'button primary', href: routeTo(link[0])}, link[1]));
  }

  /**
   * @param {string} text
   * @param {string} label
   */
  #goOn(text, label) {
    return h('div', {class: 'empty'}, h('p', {}, text), h('button', {class: 'button', onclick: () => this.#loadMore()}, label));
  }
}
