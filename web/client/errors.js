/** A refusal by the server, or, with status 0, a request that got no answer. */
export class TwinfeedError extends Error {
  name = 'TwinfeedError';

  /**
   * @param {{code: string, detail: string, status?: number, retryable?: boolean, retryAfterMs?: number,
   *   dependency?: string, field?: string, cause?: unknown}} problem
   */
  constructor({code, detail, status = 0, retryable = false, retryAfterMs, dependency, field, cause}) {
    super(detail, {cause});
    this.code = code;
    this.status = status;
    this.retryable = retryable;
    this.retryAfterMs = retryAfterMs;
    this.dependency = dependency;
    this.field = field;
  }
}

const PASSING_STATUSES = [429, 502, 503, 504];

/**
 * Reads a problem document. A proxy's own error page has none, so its status alone decides.
 * @param {Response} response
 */
export async function errorFromResponse(response) {
  const problem = await response.json().catch(() => null);
  return new TwinfeedError({
    status: response.status,
    code: problem?.code ?? 'HTTP_ERROR',
    detail: problem?.detail ?? `The server answered ${response.status}.`,
    retryable: problem?.retryable ?? PASSING_STATUSES.includes(response.status),
    retryAfterMs: parseRetryAfter(response.headers.get('Retry-After')),
    dependency: problem?.dependency,
    field: problem?.field,
  });
}

/** @param {unknown} cause */
export function asTwinfeedError(cause) {
  if (cause instanceof TwinfeedError) return cause;
  return new TwinfeedError({code: 'NETWORK', detail: 'The server gave no usable answer.', retryable: true, cause});
}

/** @param {string | null} header Seconds, or an HTTP date. */
function parseRetryAfter(header) {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
