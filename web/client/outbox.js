import {backoffMs} from './backoff.js';
import {asTwinfeedError} from './errors.js';

const BATCH_SIZE = 100;
const CAPACITY = 1000;

/**
 * Sends records in batches, in the background. Adding never waits or throws; in a long outage the oldest are dropped.
 * @template T
 */
export class Outbox {
  /** @type {T[]} */
  #waiting = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Set<Promise<void>>} */
  #underWay = new Set();
  #failures = 0;
  #closed = false;
  #send;
  #options;

  /**
   * @param {(batch: T[]) => Promise<unknown>} send
   * @param {{delayMs: number, onError: (error: import('./errors.js').TwinfeedError) => void}} options
   */
  constructor(send, options) {
    this.#send = send;
    this.#options = options;
  }

  /** @param {T} record */
  add(record) {
    if (this.#waiting.push(record) > CAPACITY) this.#waiting.shift();
    if (this.#closed || (this.#waiting.length >= BATCH_SIZE && this.#failures === 0)) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), this.#options.delayMs);
  }

  get idle() {
    return this.#waiting.length === 0 && this.#underWay.size === 0;
  }

  /** Sends all that waits, and resolves when it and what was under way is delivered or put back for later. */
  async flush() {
    const sending = this.#sendWaiting().finally(() => this.#underWay.delete(sending));
    await Promise.all(this.#underWay.add(sending));
  }

  async #sendWaiting() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0, BATCH_SIZE);
      try {
        await this.#send(batch);
        this.#failures = 0;
      } catch (cause) {
        const error = asTwinfeedError(cause);
        this.#options.onError(error);
        if (!error.retryable) continue;
        if (this.#closed) return;
        this.#waiting = [...batch, ...this.#waiting].slice(-CAPACITY);
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.flush(), backoffMs(this.#failures++, error));
        return;
      }
    }
  }

  /** Makes a last try and leaves no timer behind. */
  close() {
    this.#closed = true;
    return this.flush();
  }
}
