/** @import {TwinfeedError} from './errors.js' */
/** @import {Feed} from './feed.js' */
import {pause} from './backoff.js';
import {asTwinfeedError} from './errors.js';

/**
 * Asks each feed for what a stream would have told, until the signal aborts.
 * @param {Feed<any>[]} feeds
 * @param {number} pollMs
 * @param {AbortSignal} signal
 * @param {(error: TwinfeedError) => void} onError
 */
export async function poll(feeds, pollMs, signal, onError) {
  // The jitter keeps apart the clients that one outage or push message has woken together.
  for (let waitMs = pollMs; ;) {
    await pause(waitMs * (1 + Math.random() / 10), signal);
    if (signal.aborted) return;
    waitMs = pollMs;
    try {
      await Promise.all(feeds.map((feed) => feed.checkForNews(signal)));
    } catch (cause) {
      if (signal.aborted) return;
      const error = asTwinfeedError(cause);
      onError(error);
      waitMs = Math.max(pollMs, error.retryAfterMs ?? 0);
    }
  }
}
