/** @import {EventContext, FeedEvent} from './types.js' */
/** @import {ImpressionOptions} from './stays.js' */
import {Stays} from './stays.js';

// Fine steps, because a card taller than the screen never shows a large part of itself.
const THRESHOLDS = Array.from({length: 21}, (_, step) => step / 20);

/** Reports the cards that were really on screen: not those only rendered, flung past, or in a hidden tab. */
export class Impressions {
  /** @type {Map<Element, Stays>} */
  #cards = new Map();
  #observer = new IntersectionObserver((entries) => entries.forEach((entry) => this.#moved(entry)), {threshold: THRESHOLDS});
  #track;
  #options;

  /**
   * Use `client.impressions()`.
   * @param {(event: FeedEvent) => void} track
   * @param {ImpressionOptions} options
   */
  constructor(track, options) {
    this.#track = track;
    this.#options = options;
    document.addEventListener('visibilitychange', this.#tabChanged);
  }

  /**
   * @param {Element} element
   * @param {EventContext} context
   */
  observe(element, context) {
    this.unobserve(element);
    this.#cards.set(element, new Stays(context, this.#track, this.#options));
    this.#observer.observe(element);
  }

  /** @param {Element} element */
  unobserve(element) {
    this.#cards.get(element)?.leave();
    this.#cards.delete(element);
    this.#observer.unobserve(element);
  }

  close() {
    for (const element of this.#cards.keys()) this.unobserve(element);
    document.removeEventListener('visibilitychange', this.#tabChanged);
  }

  #tabChanged = () => {
    for (const [element, card] of this.#cards) {
      card.leave();
      // Observing anew makes the browser report where the card is now.
      this.#observer.unobserve(element);
      this.#observer.observe(element);
    }
  };

  /** @param {IntersectionObserverEntry} entry */
  #moved({target, intersectionRatio, intersectionRect}) {
    const card = this.#cards.get(target);
    if (!card) return;
    const inView = !document.hidden && (intersectionRatio >= 0.5 || intersectionRect.height >= innerHeight / 2);
    if (inView) card.enter();
    else card.leave();
  }
}
