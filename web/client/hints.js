/** @import {Hint} from './types.js' */
/** @import {TwinfeedError} from './errors.js' */
/** @import {Feed} from './feed.js' */
/** @import {Transport} from './transport.js' */
import {backoffMs, pause} from './backoff.js';
import {asTwinfeedError} from './errors.js';
import {poll} from './polling.js';
import {childOf} from './signals.js';

// The server sends heartbeats, so a stream this quiet has lost its connection.
const SILENCE_MS = 75_000;
// It answers at once, so a stream that does not open is being held back by a proxy or by `fetch`.
const OPENING_MS = 10_000;
// A stream that ends sooner counts as a failure, or a proxy that cuts each one short would cause a tight loop.
const HEALTHY_MS = 10_000;
const STREAMED_SCENES = ['following', 'for-you', 'notifications'];
const HINT_TYPES = ['NewPosts', 'FeedVersionChanged', 'NewNotifications'];

/** React Native's fetch gives a body only once it is whole, which a stream never is. */
export const canStream = () => typeof TextDecoderStream === 'function' && typeof Response === 'function' && 'body' in Response.prototype;

/**
 * Passes live hints to the feeds until the signal aborts. The server counts new posts from the Following version that
 * the stream names, so the stream is reopened whenever another version comes on screen.
 * @param {Transport} transport
 * @param {Feed<any>[]} feeds
 * @param {AbortSignal} signal
 * @param {{streaming: boolean, pollMs: number, onError: (error: TwinfeedError) => void}} options
 */
export function watchFeeds(transport, feeds, signal, {streaming, pollMs, onError}) {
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
    follow(stream.signal);
  };
  /** @param {AbortSignal} until */
  const follow = async (until) => {
    // The stream tells nothing about lists and declared feeds.
    const streamed = streaming ? feeds.filter((feed) => STREAMED_SCENES.includes(feed.scene)) : [];
    const polled = feeds.filter((feed) => !streamed.includes(feed));
    if (polled.length > 0) poll(polled, pollMs, until, onError);
    if (streamed.length === 0) return;
    const outcome = await listen(transport, feedVersion, until, (hint) => streamed.forEach((feed) => feed.applyHint(hint)), onError);
    if (outcome === 'cannot stream') poll(streamed, pollMs, until, onError);
  };
  const unsubscribe = following?.subscribe((state) => state.feedVersion !== feedVersion && open());
  signal.addEventListener('abort', () => {
    unsubscribe?.();
    stream.abort();
  });
  globalThis.document?.addEventListener?.('visibilitychange', open, {signal});
  open();
}

/**
 * @param {Transport} transport
 * @param {string | undefined} feedVersion
 * @param {AbortSignal} signal
 * @param {(hint: Hint) => void} onHint
 * @param {(error: TwinfeedError) => void} onError
 * @returns {Promise<'cannot stream' | undefined>}
 */
async function listen(transport, feedVersion, signal, onHint, onError) {
  for (let failures = 0; !signal.aborted; failures++) {
    const opened = Date.now();
    const connection = childOf(signal, OPENING_MS);
    let response, error;
    try {
      response = await transport.open('GET', '/api/feed/stream', {
        query: {feedVersion}, headers: {Accept: 'text/event-stream'}, signal: connection.signal,
      });
      if (!response.body) return 'cannot stream';
      connection.abortAfter(SILENCE_MS);
      await readEvents(response.body, (event, data) => {
        connection.abortAfter(SILENCE_MS);
        if (HINT_TYPES.includes(event) && !signal.aborted) onHint({...JSON.parse(data), type: event});
      });
    } catch (cause) {
      if (signal.aborted) return;
      if (!response && connection.signal.aborted) return 'cannot stream';
      error = asTwinfeedError(cause);
      onError(error);
      if (!error.retryable && error.status < 500) return;
    } finally {
      connection.abort();
    }
    if (Date.now() - opened > HEALTHY_MS) failures = 0;
    await pause(backoffMs(failures, error), signal);
  }
}

/**
 * Splits a stream of server-sent events; a heartbeat comes out with an empty name. EventSource would do this, but it
 * cannot send an Authorization header.
 * @param {ReadableStream} body
 * @param {(event: string, data: string) => void} visit
 */
async function readEvents(body, visit) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const blocks = (unfinished + chunk.value).split(/\r?\n\r?\n/);
      unfinished = blocks.pop() ?? '';
      for (const block of blocks) {
        const data = [...block.matchAll(/^data: ?(.*)$/gm)].map((match) => match[1]).join('\n');
        visit(/^event: ?(.*)$/m.exec(block)?.[1] ?? '', data);
      }
    }
  } finally {
    await reader.cancel();
  }
}
