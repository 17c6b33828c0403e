/** @import {TwinfeedClient} from './client.js' */
/** @import {Feed} from './feed.js' */
/** @import {FeedName, FeedQuery, Scene} from './types.js' */
import {useCallback, useEffect, useMemo, useSyncExternalStore} from 'react';

/**
 * Loads a list for as long as the component is mounted, and a new one whenever a dependency changes.
 * @template {{id: string}} T
 * @param {() => Feed<T>} makeFeed As `() => client.lists.replies(postId)`.
 * @param {unknown[]} dependencies
 */
export function useList(makeFeed, dependencies) {
  const feed = useMemo(makeFeed, dependencies);
  const subscribe = useCallback((/** @type {() => void} */ listener) => feed.subscribe(listener), [feed]);
  const state = useSyncExternalStore(subscribe, () => feed.state, () => feed.state);
  useEffect(() => {
    feed.load();
    return () => feed.close();
  }, [feed]);
  return {...state, feed};
}

/**
 * `useList` for a feed. The query may be a new object on each render.
 * @param {TwinfeedClient} client
 * @param {FeedName} name
 * @param {FeedQuery} [query]
 * @param {{watch?: boolean, basedOn?: Scene}} [options] `watch` keeps `newCount` and `outdated` current.
 */
export function useFeed(client, name, query = {}, {watch = false, basedOn} = {}) {
  const list = useList(() => client.feed(name, query, {basedOn}), [client, name, basedOn, JSON.stringify(query)]);
  useEffect(() => watch ? client.watch(list.feed) : undefined, [client, list.feed, watch]);
  return list;
}
