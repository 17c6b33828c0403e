export {TwinfeedClient} from './client.js';
export {TwinfeedError} from './errors.js';
export {Feed} from './feed.js';
export {route, Transport} from './transport.js';
export * from './types.js';

/** @typedef {import('./client.js').ClientOptions} ClientOptions */
/**
 * @template [T=import('./types.js').Item]
 * @typedef {import('./feed.js').Entry<T>} Entry
 */
/**
 * @template [T=import('./types.js').Item]
 * @typedef {import('./feed.js').FeedState<T>} FeedState
 */
/** @typedef {import('./impressions.js').Impressions} Impressions */
/** @typedef {import('./lists.js').Lists} Lists */
/** @typedef {import('./viewability.js').Viewability} Viewability */
