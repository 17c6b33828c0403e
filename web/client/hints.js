/** @import {Hint} from './types.js' */
/** @import {TwinfeedError} from './errors.js' */
/** @import {Feed} from './feed.js' */
/** @import {Transport} from './transport.js' */
import {backoffMs, pause} from './backoff.js';
import {asTwinfeedError} from './errors.js';

// The server sends heartbeats, so a stream this quiet has lost its connection.
const SILENCE_MS = 75_000;
// A stream that ends sooner counts as a failure, or a proxy that cuts each one short would cause a tight loop.
const HEALTHY_MS = 10_000;
const HINT_TYPES = ['NewPosts', 'FeedVersionChanged'];

/**
 * Passes live hints to the feeds until the signal aborts. The server counts new posts from the Following version that
 * the stream names, so the stream is reopened whenever another version comes on screen.
 * @param {Transport} transport
 * @param {Feed[]} feeds
 * @param {AbortSignal} signal
 * @param {(error: TwinfeedError) => void} onError
 */
export function watchFeeds(transport, feeds, signal, onError) {
  const following = feeds.find((feed) => feed.scene === 'following');
  let stream = new AbortController();
  /** @type {string | undefined} */
  let feedVersion;
  const open = () => {
    stream.abort();
    stream = new AbortController();
    feedVersion = following?.state.feedVersion;
    // Over HTTP/1.1 a browser has six connections to a host, and streams in background tabs would take them all.
    if (globalThis.document?.hidden) return;
    listen(transport, feedVersion, stream.signal, (hint) => feeds.forEach((feed) => feed.applyHint(hint)), onError);
  };
  const unsubscribe = following?.subscribe((state) => state.feedVersion !== feedVersion && open());
  signal.addEventListener('abort', () => {
    unsubscribe?.();
    stream.abort();
  });
  globalThis.document?.addEventListener('visibilitychange', open, {signal});
  open();
}

/**
 * @param {Transport} transport
 * @param {string | undefined} feedVersion
 * @param {AbortSignal} signal
 * @param {(hint: Hint) => void} onHint
 * @param {(error: TwinfeedError) => void} onError
 */
async function listen(transport, feedVersion, signal, onHint, onError) {
  for (let failures = 0; !signal.aborted; failures++) {
    const opened = Date.now();
    const silence = new AbortController();
    let watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
    let error;
    try {
      const response = await transport.open('GET', '/api/feed/stream', {
        query: {feedVersion}, headers: {Accept: 'text/event-stream'}, signal: AbortSignal.any([signal, silence.signal]),
      });
      for await (const {event, data} of readEvents(/** @type {ReadableStream} */ (response.body))) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
        if (HINT_TYPES.includes(event) && !signal.aborted) onHint({...JSON.parse(data), type: event});
      }
    } catch (cause) {
      if (signal.aborted) return;
      error = asTwinfeedError(cause);
      onError(error);
      if (!error.retryable && error.status < 500) return;
    } finally {
      clearTimeout(watchdog);
    }
    if (Date.now() - opened > HEALTHY_MS) failures = 0;
    await pause(backoffMs(failures, error), signal);
  }
}

/**
 * Splits a stream of server-sent events; a heartbeat comes out with an empty name. EventSource would do this, but it
 * cannot send an Authorization header.
 * @param {ReadableStream} body
 * @returns {AsyncGenerator<{event: string, data: string}>}
 */
async function* readEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const blocks = (unfinished + chunk.value).split(/\r?\n\r?\n/);
      unfinished = blocks.pop() ?? '';
      for (const block of blocks) {
        const data = [...block.matchAll(/^data: ?(.*)$/gm)].map((match) => match[1]).join('\n');
        yield {event: /^event: ?(.*)$/m.exec(block)?.[1] ?? '', data};
      }
    }
  } finally {
    await reader.cancel();
  }
}
