/** @import {EventContext, FeedEvent} from './types.js' */

/**
 * @typedef {object} ImpressionOptions
 * @property {number} [impressionMs] How long a card must stay in view to count as seen. 300 by default.
 * @property {number} [viewMs] A stay this long also sends a `view`, with its duration. 2,000 by default.
 * @property {(context: EventContext) => void} [onImpression]
 */

/** @typedef {{context: EventContext, seen: boolean, since?: number, timer?: ReturnType<typeof setTimeout>}} Card */

// Fine steps, because a card taller than the screen never shows a large part of itself.
const THRESHOLDS = Array.from({length: 21}, (_, step) => step / 20);

/** Reports the cards that were really on screen: not those only rendered, flung past, or in a hidden tab. */
export class Impressions {
  /** @type {Map<Element, Card>} */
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
    this.#cards.set(element, {context, seen: false});
    this.#observer.observe(element);
  }

  /** @param {Element} element */
  unobserve(element) {
    const card = this.#cards.get(element);
    if (card) this.#leave(card);
    this.#cards.delete(element);
    this.#observer.unobserve(element);
  }

  close() {
    for (const element of this.#cards.keys()) this.unobserve(element);
    document.removeEventListener('visibilitychange', this.#tabChanged);
  }

  #tabChanged = () => {
    for (const [element, card] of this.#cards) {
      this.#leave(card);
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
    if (!inView) this.#leave(card);
    else if (card.since === undefined) this.#enter(card);
  }

  /** @param {Card} card */
  #enter(card) {
    card.since = performance.now();
    if (card.seen) return;
    card.timer = setTimeout(() => {
      card.seen = true;
      this.#track({...card.context, type: 'impression'});
      this.#options.onImpression?.(card.context);
    }, this.#options.impressionMs ?? 300);
  }

  /** @param {Card} card */
  #leave(card) {
    if (card.since === undefined) return;
    const durationMs = Math.round(performance.now() - card.since);
    clearTimeout(card.timer);
    card.since = undefined;
    if (durationMs >= (this.#options.viewMs ?? 2000)) this.#track({...card.context, type: 'view', durationMs});
  }
}
