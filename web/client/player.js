/** @import {EventContext, EventType, FeedEvent} from './types.js' */

const HEARTBEAT_MS = 10_000;
// `timeupdate` fires several times a second, so a longer step is a seek or a stall and not watching.
const LONGEST_STEP_MS = 2000;

/**
 * Reports `play`, `heartbeat`, `complete` and `swipeAway` for a video or audio element.
 * @param {HTMLMediaElement} media
 * @param {EventContext} context
 * @param {(event: FeedEvent) => void} track
 * @returns {() => void} Call it when the viewer leaves the post.
 */
export function trackPlayer(media, context, track) {
  const listening = new AbortController();
  /** @type {'waiting' | 'started' | 'finished'} */
  let stage = 'waiting';
  let playedMs = 0;
  let heartbeats = 0;
  let lastTime = media.currentTime;

  /** @param {EventType} type */
  const send = (type) => {
    const progress = type === 'complete' ? 1 : Math.min(1, media.currentTime / media.duration || 0);
    track({...context, type, progress, durationMs: Math.round(playedMs)});
  };
  /** @param {'complete' | 'swipeAway'} type */
  const finish = (type) => {
    if (stage !== 'started') return;
    stage = 'finished';
    send(type);
  };
  const handlers = {
    playing() {
      if (stage !== 'waiting') return;
      stage = 'started';
      send('play');
    },
    timeupdate() {
      const stepMs = (media.currentTime - lastTime) * 1000 / media.playbackRate;
      // A looping player never fires `ended`: it jumps from the end to the start.
      if (media.loop && stepMs < 0 && media.duration - lastTime < 0.5) finish('complete');
      lastTime = media.currentTime;
      if (!media.paused && stepMs > 0 && stepMs <= LONGEST_STEP_MS) playedMs += stepMs;
      if (playedMs >= (heartbeats + 1) * HEARTBEAT_MS) {
        heartbeats++;
        send('heartbeat');
      }
    },
    ended: () => finish('complete'),
  };
  for (const [name, handler] of Object.entries(handlers)) media.addEventListener(name, handler, {signal: listening.signal});
  return () => {
    listening.abort();
    finish('swipeAway');
  };
}
