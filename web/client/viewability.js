/** @import {EventContext, FeedEvent} from './types.js' */
/** @import {ImpressionOptions} from './stays.js' */
import {Stays} from './stays.js';

/** Reports the cards that were really on screen in a FlatList, a SectionList or a FlashList. */
export class Viewability {
  /** A card counts when it is whole on screen, or covers half of it. */
  viewabilityConfig = {viewAreaCoveragePercentThreshold: 50};
  /** An entry keeps its context through `update`, and gets a new one in each scroll. @type {WeakMap<EventContext, Stays>} */
  #cards = new WeakMap();
  /** @type {Stays[]} */
  #inView = [];
  #paused = false;
  #track;
  #options;

  /**
   * Use `client.viewability()`.
   * @param {(event: FeedEvent) => void} track
   * @param {ImpressionOptions} options
   */
  constructor(track, options) {
    this.#track = track;
    this.#options = options;
  }

  /**
   * The list's callback. Its items are a feed's entries; any without a `context` are passed over.
   * @param {{viewableItems: {item?: {context?: EventContext}}[]}} change
   */
  onViewableItemsChanged = ({viewableItems}) => {
    const before = this.#inView;
    this.#inView = viewableItems.flatMap(({item}) => item?.context ? this.#staysOf(item.context) : []);
    for (const card of before) if (!this.#inView.includes(card)) card.leave();
    if (!this.#paused) this.resume();
  };

  /** Call it when the screen or the app goes out of sight, of which the list says nothing. */
  pause() {
    this.#paused = true;
    for (const card of this.#inView) card.leave();
  }

  resume() {
    this.#paused = false;
    for (const card of this.#inView) card.enter();
  }

  /** @param {EventContext} context */
  #staysOf(context) {
    const card = this.#cards.get(context) ?? new Stays(context, this.#track, this.#options);
    this.#cards.set(context, card);
    return card;
  }
}
