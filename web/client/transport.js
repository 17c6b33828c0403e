import {backoffMs, pause} from './backoff.js';
import {asTwinfeedError, errorFromResponse} from './errors.js';
import {childOf, throwIfAborted} from './signals.js';

/**
 * @typedef {object} TransportOptions
 * @property {string} [baseUrl] Where twinfeed is, without `/api`. The page's own origin by default.
 * @property {string | (() => string | Promise<string>)} [token] A function is asked once, and again after a 401.
 * @property {number} [retries] Further tries after a retryable failure. 2 by default.
 * @property {number} [timeoutMs] For each try. 10,000 by default.
 * @property {number} [longestRetryAfterMs] A longer Retry-After fails the call instead of holding it. 5,000 by default.
 * @property {typeof fetch} [fetch]
 */

/**
 * @typedef {object} RequestOptions
 * @property {Record<string, string | number | boolean | string[] | null | undefined>} [query]
 * @property {unknown} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {number} [retries]
 * @property {number} [timeoutMs]
 * @property {boolean} [keepalive]
 * @property {boolean} [retryTimeouts] False where somebody watches a spinner, who should not wait out the deadline twice.
 * @property {(waiting: boolean) => void} [onTokenWait] Told when a wait for a token begins and ends.
 */

/** Sends JSON requests with a token, a deadline and retries. */
export class Transport {
  #options;
  /** @type {Promise<string | undefined> | undefined} */
  #token;

  /** @param {TransportOptions} [options] */
  constructor(options = {}) {
    this.#options = options;
  }

  /**
   * Resolves with the answer's JSON, or undefined for a 204. Rejects with a TwinfeedError, or the signal's reason.
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  async request(method, path, options = {}) {
    const {retries = this.#options.retries ?? 2, timeoutMs = this.#options.timeoutMs ?? 10_000, signal} = options;
    for (let failures = 0; ; failures++) {
      const attempt = childOf(signal);
      // A token may take as long as a person needs to sign in again.
      const onTokenWait = (/** @type {boolean} */ waiting) => attempt.abortAfter(waiting ? undefined : timeoutMs);
      try {
        const response = await this.open(method, path, {...options, signal: attempt.signal, onTokenWait});
        return response.status === 204 ? undefined : await response.json();
      } catch (cause) {
        throwIfAborted(signal);
        const error = asTwinfeedError(cause);
        const waitTooLong = (error.retryAfterMs ?? 0) > (this.#options.longestRetryAfterMs ?? 5000);
        const gaveUp = attempt.signal.aborted && options.retryTimeouts === false;
        if (!error.retryable || failures >= retries || waitTooLong || gaveUp) throw error;
        await pause(backoffMs(failures, error), signal);
      } finally {
        attempt.release();
      }
    }
  }

  /**
   * Reads a collection, such as a user's mutes, to its end.
   * @param {string} path
   * @returns {Promise<any[]>}
   */
  async list(path) {
    const items = [];
    let page;
    do {
      page = await this.request('GET', path, {query: {limit: 100, cursor: page?.nextCursor}});
      items.push(...page.items);
    } while (page.nextCursor);
    return items;
  }

  /**
   * Makes one try, renewing a refused token, and resolves with a successful response whose body is unread.
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} [options]
   */
  async open(method, path, options = {}) {
    const token = this.#currentToken();
    let response = await this.#send(method, path, options, await token);
    if (response.status === 401 && typeof this.#options.token === 'function') {
      await response.body?.cancel();
      options.onTokenWait?.(true);
      // Requests refused together share one renewal.
      if (this.#token === token) this.#token = undefined;
      response = await this.#send(method, path, options, await this.#currentToken());
    }
    if (!response.ok) throw await errorFromResponse(response);
    return response;
  }

  #currentToken() {
    const {token} = this.#options;
    this.#token ??= Promise.resolve().then(() => typeof token === 'function' ? token() : token).catch((error) => {
      this.#token = undefined;
      throw error;
    });
    return this.#token;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} options
   * @param {string | undefined} token
   */
  #send(method, path, {query = {}, body, headers, signal, keepalive, onTokenWait}, token) {
    throwIfAborted(signal);
    onTokenWait?.(false);
    const {baseUrl = '', fetch: send = fetch} = this.#options;
    // React Native's URLSearchParams takes no list of pairs.
    const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((one) => route`${name}=${one}`));
    const search = pairs.length ? `?${pairs.join('&')}` : '';
    return send(baseUrl.replace(/\/$/, '') + path + search, {
      method,
      signal,
      keepalive,
      body: JSON.stringify(body),
      headers: {
        ...(token && {Authorization: `Bearer ${token}`}),
        ...(body !== undefined && {'Content-Type': 'application/json'}),
        ...headers,
      },
    });
  }
}

/**
 * A template tag that percent-encodes each id in a path.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number | boolean)} ids
 */
export function route(parts, ...ids) {
  return String.raw(parts, ...ids.map(encodeURIComponent));
}
