// React Native has AbortController, but none of AbortSignal's later additions: timeout, any, reason and throwIfAborted.

/**
 * A controller that also aborts when its parent does, or after a time.
 * @param {AbortSignal | undefined} parent
 * @param {number} [timeoutMs]
 */
export function childOf(parent, timeoutMs) {
  const controller = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const abort = () => controller.abort();
  const child = {
    signal: controller.signal,
    abort,
    /** @param {number | undefined} ms Replaces the earlier deadline. */
    abortAfter(ms) {
      clearTimeout(timer);
      if (ms !== undefined) timer = setTimeout(abort, ms);
    },
    /** Leaves no timer or listener behind. */
    release() {
      clearTimeout(timer);
      parent?.removeEventListener('abort', abort);
    },
  };
  controller.signal.addEventListener('abort', child.release);
  parent?.addEventListener('abort', abort);
  if (parent?.aborted) abort();
  else child.abortAfter(timeoutMs);
  return child;
}

/** @param {AbortSignal} [signal] */
export function throwIfAborted(signal) {
  if (signal?.aborted) throw signal.reason ?? Object.assign(new Error('The request was aborted.'), {name: 'AbortError'});
}
