import {TwinfeedClient} from '../client/index.js';

/** A client whose requests wait until the test answers them, in any order, and whether or not they were aborted. */
export function scripted(options = {}) {
  const calls = [];
  const waiting = [];
  const fetch = (url, init) => new Promise((answer, fail) => {
    const {pathname, searchParams} = new URL(url);
    calls.push({
      ...init,
      path: pathname,
      query: Object.fromEntries(searchParams),
      body: init.body && JSON.parse(init.body),
      answer,
      fail,
      json: (body) => answer(Response.json(body)),
      problem: (status, code, headers) =>
        answer(Response.json({code, detail: code, retryable: status === 503 || status === 429}, {status, headers})),
    });
    waiting.shift()?.(calls.shift());
  });
  return {
    client: new TwinfeedClient({baseUrl: 'http://twinfeed.test', token: 'token', retries: 0, fetch, ...options}),
    next: () => calls.length ? Promise.resolve(calls.shift()) : new Promise((resolve) => waiting.push(resolve)),
    /** The requests that nobody has taken, once all pending promises have run. */
    unanswered: async () => {
      await settle();
      return calls;
    },
  };
}

export const settle = () => new Promise(setImmediate);

export function page(ids, cursor = null, fields = {}) {
  return {
    items: [...ids].map((id) => ({id, postId: `post-${id}`})), nextCursor: cursor, hasMore: cursor !== null,
    feedVersion: 'v1', refresh: {newCount: 0}, condition: 'OK', degraded: [], ...fields,
  };
}

export const idsOf = (feed) => feed.state.items.map((item) => item.id).join('');

/** A scripted client with a feed that shows the page. */
export async function loaded(t, scene, first, query) {
  const server = scripted();
  const feed = server.client.feed(scene, query);
  t.after(() => void server.client.close());
  const loading = feed.load();
  (await server.next()).json(first);
  await loading;
  return {...server, feed};
}
