/** @import {EventContext, FeedEvent} from './types.js' */

/**
 * @typedef {object} ImpressionOptions
 * @property {number} [impressionMs] How long a card must stay in view to count as seen. 300 by default.
 * @property {number} [viewMs] A stay this long also sends a `view`, with its duration. 2,000 by default.
 * @property {(context: EventContext) => void} [onImpression]
 */

/** Turns one card's stays on screen into an impression, and views. */
export class Stays {
  #seen = false;
  /** @type {number | undefined} */
  #since;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #context;
  #track;
  #options;

  /**
   * @param {EventContext} context
   * @param {(event: FeedEvent) => void} track
   * @param {ImpressionOptions} options
   */
  constructor(context, track, options) {
    this.#context = context;
    this.#track = track;
    this.#options = options;
  }

  enter() {
    if (this.#since !== undefined) return;
    this.#since = performance.now();
    if (this.#seen) return;
    this.#timer = setTimeout(() => {
      this.#seen = true;
      this.#track({...this.#context, type: 'impression'});
      this.#options.onImpression?.(this.#context);
    }, this.#options.impressionMs ?? 300);
  }

  leave() {
    if (this.#since === undefined) return;
    const durationMs = Math.round(performance.now() - this.#since);
    clearTimeout(this.#timer);
    this.#since = undefined;
    if (durationMs >= (this.#options.viewMs ?? 2000)) this.#track({...this.#context, type: 'view', durationMs});
  }
}
