const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;

/**
 * How long to wait after a failure: never less than the server asked, and jittered so that clients return apart.
 * @param {number} failures Earlier failures in a row.
 * @param {{retryAfterMs?: number}} [error]
 */
export function backoffMs(failures, error) {
  const step = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures);
  return (error?.retryAfterMs ?? step / 2) + Math.random() * step / 2;
}

/**
 * Resolves after the time, or at once when the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', finish);
  });
}
