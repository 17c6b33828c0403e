/** @import {Listed} from './people.js' */
/** @import {Session} from './session.js' */
import {h} from '../common/dom.js';
import {Card} from './card.js';
import {NotificationRow, PersonRow} from './rows.js';

/** @typedef {{element: HTMLElement, update: (item: any) => void, remove: () => void}} Row */

// A row of which no more than this is left on screen has been read.
const SLIVER_PX = 24;

/** Keeps a column of rows in step with a list's items, and reports the posts that are seen. */
export class CardList {
  element = h('div', {class: 'cards'});
  /** @type {Map<unknown, Row>} */
  #rows = new Map();
  /** @type {Listed[]} */
  #items = [];
  #line = h('p', {class: 'you-were-here'}, 'You were here');
  #session;
  #impressions;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#impressions = session.client.impressions();
  }

  /** The index and id of the item at the top of the screen, or -1 without one. */
  get place() {
    const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) + SLIVER_PX;
    const index = this.#items.findIndex((item) => (this.#rows.get(keyOf(item))?.element.getBoundingClientRect().bottom ?? 0) > top);
    return {index, id: this.#items[index]?.id};
  }

  /**
   * @param {Listed[]} items
   * @param {string} [markedId] The "you were here" line goes above this item, unless it is the first.
   */
  render(items, markedId) {
    this.#reconcile(items);
    const marked = items.find((item, index) => index > 0 && item.id === markedId);
    const below = marked && this.#rows.get(keyOf(marked))?.element;
    if (!below) this.#line.remove();
    else if (below.previousSibling !== this.#line) below.before(this.#line);
  }

  close() {
    this.#reconcile([]);
    this.#impressions.close();
  }

  /** @param {Listed[]} items */
  #reconcile(items) {
    this.#items = items;
    const wanted = new Set(items.map(keyOf));
    for (const [key, row] of this.#rows) {
      if (wanted.has(key)) continue;
      // Someone on the keyboard keeps their place when the row under them goes.
      if (row.element.contains(document.activeElement)) {
        /** @type {HTMLElement | null} */ (row.element.nextElementSibling)?.focus({preventScroll: true});
      }
      this.#impressions.unobserve(row.element);
      row.remove();
      this.#rows.delete(key);
    }
    /** @type {Element | undefined} */
    let previous;
    for (const item of items) {
      let row = this.#rows.get(keyOf(item));
      if (!row) {
        this.#rows.set(keyOf(item), row = this.#newRow(item));
        if (previous) previous.after(row.element);
        else this.element.prepend(row.element);
      }
      row.update(item);
      previous = row.element;
    }
  }

  /**
   * @param {Listed} item
   * @returns {Row}
   */
  #newRow(item) {
    if ('actors' in item) return new NotificationRow(item);
    if (!('post' in item)) return new PersonRow(item, this.#session);
    const card = new Card(item, this.#session);
    this.#impressions.observe(card.element, item.context);
    return card;
  }
}

/**
 * What stays the same through a like or a follow, and is another once the list has been loaded again.
 * @param {Listed} item
 * @returns {unknown}
 */
function keyOf(item) {
  if ('actors' in item) return item.actors;
  return 'post' in item ? item.context : item.counts;
}
