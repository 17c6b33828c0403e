const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1});

/** @param {number} count */
export function shortCount(count) {
  return compact.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string | number} time */
export function fullTime(time) {
  return new Date(time).toLocaleString('en', {dateStyle: 'medium', timeStyle: 'short'});
}

/** @param {string} time */
export function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  if (minutes < 7 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d`;
  return new Date(time).toLocaleDateString('en', {dateStyle: 'medium'});
}

/** @param {{id: string, name?: string}} user */
export function nameOf(user) {
  return user.name || user.id;
}

/**
 * An address that is plainly http(s), or a path on this site. Anything else that a user wrote could be a script.
 * @param {string | undefined} text
 */
export function webAddress(text = '') {
  const url = URL.parse(text, text.startsWith('/') ? location.origin : undefined);
  return url && ['http:', 'https:'].includes(url.protocol) ? url.href : undefined;
}
