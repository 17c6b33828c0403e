/** @typedef {{path: string, from: unknown, to: unknown}} Change */

/**
 * The JSON merge patch that makes the changes.
 * @param {Change[]} changes
 */
export function patchFor(changes) {
  /** @type {Record<string, any>} */
  const patch = {};
  for (const {path, from, to} of changes) {
    const names = path.split('.');
    const parent = names.slice(0, -1).reduce((object, name) => object[name] ??= {}, patch);
    parent[names[names.length - 1]] = replacing(from, to);
  }
  return patch;
}

/**
 * A merge patch keeps the keys that it does not name, so those that were removed need a null, at any depth.
 * @param {unknown} from
 * @param {unknown} to
 * @returns {unknown}
 */
function replacing(from, to) {
  if (!isMap(from) || !isMap(to)) return to;
  return Object.fromEntries(Object.keys({...from, ...to}).map((key) => [key, replacing(from[key], to[key] ?? null)]));
}

/**
 * What undoing the revisions would change.
 * @param {{changes: Change[]}[]} revisions Newest first.
 */
export function undoing(revisions) {
  /** @type {Map<string, Change>} */
  const byPath = new Map();
  for (const {path, from, to} of revisions.flatMap((revision) => revision.changes)) {
    byPath.set(path, {path, from: byPath.get(path)?.from ?? to, to: from});
  }
  return [...byPath.values()].filter(differs);
}

/** @param {Change} change */
export function differs({from, to}) {
  return JSON.stringify(from) !== JSON.stringify(to);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isMap(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
