import assert from 'node:assert/strict';
import {test} from 'node:test';
import {idsOf, page, scripted, settle} from './server.js';

// What React Native lacks. Node loads its fetch classes on first use, for which it needs some of these.
await Response.json({}).json();
for (const name of ['crypto', 'TextDecoderStream', 'URLSearchParams', 'BigUint64Array']) delete globalThis[name];
for (const name of ['timeout', 'any']) delete AbortSignal[name];
for (const name of ['throwIfAborted', 'reason']) delete AbortSignal.prototype[name];

async function open(t, makeFeed, first, options) {
  t.mock.timers.enable({apis: ['setTimeout']});
  const server = scripted(options);
  const feed = makeFeed(server.client);
  t.after(() => void server.client.close());
  feed.load();
  const call = await server.next();
  call.json(first);
  await changed(feed);
  return {...server, feed, call};
}

const changed = (feed) => new Promise((resolve) => feed.subscribe(resolve));

test('a request that hangs ends at its deadline, and one that is replaced is no failure', async (t) => {
  const {feed, next, call} = await open(t, (client) => client.feed('latest', {tag: 'a&b é'}), page('ab', 'c1'));
  assert.deepEqual([idsOf(feed), call.query], ['ab', {tag: 'a&b é'}]);
  const more = feed.loadMore();
  const hanging = await next();
  hanging.signal.addEventListener('abort', () => hanging.fail(new Error('Aborted')));
  t.mock.timers.tick(10_000);
  await more;
  assert.equal(feed.state.failure.error.code, 'NETWORK');
  const replaced = feed.refresh();
  const late = await next();
  feed.load();
  late.json(page('x'));
  assert.equal(await replaced, 'superseded');
});

test('hints are polled, and an answer about a replaced list is dropped', async (t) => {
  const {client, feed, next, unanswered} = await open(t, (c) => c.feed('following', {media: 'video'}), page('ab'), {pollMs: 1000});
  const stop = client.watch(feed);
  t.mock.timers.tick(1100);
  const status = await next();
  assert.deepEqual([status.path, status.query], ['/api/feed/following/status', {media: 'video', feedVersion: 'v1'}]);
  status.json({newCount: 3, activeVersion: 'v1'});
  assert.equal((await changed(feed)).newCount, 3);
  await settle();
  t.mock.timers.tick(1100);
  const late = await next();
  const loading = feed.load();
  (await next()).json(page('cab'));
  await loading;
  late.json({newCount: 4, activeVersion: 'v1'});
  await settle();
  stop();
  t.mock.timers.tick(60_000);
  assert.deepEqual([feed.state.newCount, await unanswered()], [0, []]);
});

test('the count of unread notifications is polled too', async (t) => {
  const first = page('', null, {items: [{id: 'n'}], unreadCount: 1});
  const {client, feed, next} = await open(t, (c) => c.lists.notifications(), first, {pollMs: 1000});
  assert.deepEqual([feed.state.items, feed.state.unreadCount], [[{id: 'n'}], 1]);
  client.watch(feed);
  t.mock.timers.tick(1100);
  (await next()).json({...first, unreadCount: 2});
  assert.equal((await changed(feed)).unreadCount, 2);
});

test('cards that stayed in view are reported once, and before a refresh', async (t) => {
  const {client, feed, next, unanswered} = await open(t, (c) => c.feed('reels', {}, {basedOn: 'for-you'}), page('abcd'));
  const viewability = client.viewability();
  const show = (ids) => viewability.onViewableItemsChanged({
    viewableItems: [{item: {}}, ...feed.state.items.filter((item) => ids.includes(item.id)).map((item) => ({item}))],
  });
  for (const [ids, ms] of [['ab', 100], ['bc', 200], ['a', 300], ['b', 300], ['d', 100]]) {
    show(ids);
    t.mock.timers.tick(ms);
  }
  viewability.pause();
  t.mock.timers.tick(300);
  feed.refresh();
  const events = await next();
  assert.deepEqual(events.body.events.map((e) => `${e.type} ${e.postId} ${e.scene} ${e.position}`),
    ['impression post-b reels 2', 'impression post-a reels 1']);
  assert.deepEqual(await unanswered(), []);
  events.json({rejected: []});
  assert.equal((await next()).path, '/api/feed/reels/refresh');
});

test('a refresh waits for events that are under way, but not for ever', async (t) => {
  const {client, feed, next, unanswered} = await open(t, (c) => c.feed('for-you'), page('a'));
  client.track({type: 'impression', postId: 'p'});
  client.flush();
  await next();
  feed.refresh();
  assert.deepEqual(await unanswered(), []);
  t.mock.timers.tick(1500);
  assert.equal((await next()).path, '/api/feed/for-you/refresh');
});

test('replies keep their order from page to page', async (t) => {
  const {feed, next} = await open(t, (client) => client.lists.replies('a/b', {order: 'top'}), page('a', 'c1'));
  feed.loadMore();
  const {path, query} = await next();
  assert.deepEqual([path, query], ['/api/posts/a%2Fb/replies', {order: 'top', cursor: 'c1'}]);
});
