/** @import {Entry, EventContext} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {h} from '../common/dom.js';
import {Card} from './card.js';

/** Keeps a column of cards in step with a feed's items, and reports those that are seen. */
export class CardList {
  element = h('div', {class: 'cards'});
  /** An entry keeps its context through likes, and gets another when the list is replaced. @type {Map<EventContext, Card>} */
  #cards = new Map();
  /** @type {WeakSet<EventContext>} */
  #seen = new WeakSet();
  /** @type {Entry[]} */
  #entries = [];
  #line = h('p', {class: 'you-were-here'}, 'You were here');
  #session;
  #impressions;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#impressions = session.client.impressions({onImpression: (context) => this.#seen.add(context)});
  }

  /** The topmost item that was on screen. */
  get highestSeen() {
    return this.#entries.find((entry) => this.#seen.has(entry.context));
  }

  /**
   * @param {Entry[]} entries
   * @param {string} [markedId] The "you were here" line goes above this item, unless it is the first.
   */
  render(entries, markedId) {
    if (entries !== this.#entries) this.#reconcile(entries);
    const marked = entries.find((entry, index) => index > 0 && entry.id === markedId);
    const below = marked && this.#cards.get(marked.context)?.element;
    if (!below) this.#line.remove();
    else if (below.previousSibling !== this.#line) below.before(this.#line);
  }

  close() {
    this.#reconcile([]);
    this.#impressions.close();
  }

  /** @param {Entry[]} entries */
  #reconcile(entries) {
    this.#entries = entries;
    const wanted = new Set(entries.map((entry) => entry.context));
    for (const [context, card] of this.#cards) {
      if (wanted.has(context)) continue;
      // Someone on the keyboard keeps their place when the card under them goes.
      if (card.element.contains(document.activeElement)) {
        /** @type {HTMLElement | null} */ (card.element.nextElementSibling)?.focus({preventScroll: true});
      }
      this.#impressions.unobserve(card.element);
      card.remove();
      this.#cards.delete(context);
    }
    /** @type {Element | undefined} */
    let previous;
    for (const entry of entries) {
      let card = this.#cards.get(entry.context);
      if (!card) {
        this.#cards.set(entry.context, card = new Card(entry, this.#session));
        if (previous) previous.after(card.element);
        else this.element.prepend(card.element);
        this.#impressions.observe(card.element, entry.context);
      }
      card.update(entry);
      previous = card.element;
    }
  }
}
