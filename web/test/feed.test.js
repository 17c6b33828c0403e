import assert from 'node:assert/strict';
import {test} from 'node:test';
import {idsOf, loaded, page} from './server.js';

test('a refresh keeps the old list until the new one is there, and a second press joins it', async (t) => {
  const {feed, next, unanswered} = await loaded(t, 'following', page('ab'));
  const first = feed.refresh();
  assert.equal(feed.refresh(), first);
  const call = await next();
  assert.deepEqual([call.path, call.body], ['/api/feed/following/refresh', {feedVersion: 'v1'}]);
  assert.deepEqual([idsOf(feed), feed.state.refreshing, await unanswered()], ['ab', true, []]);
  call.json(page('cab', null, {feedVersion: 'v2'}));
  assert.equal(await first, 'new');
  assert.deepEqual([idsOf(feed), feed.state.refreshing, feed.state.feedVersion], ['cab', false, 'v2']);
});

test('a failed refresh keeps the list and its cursor', async (t) => {
  const {feed, next} = await loaded(t, 'following', page('ab', 'after-b'));
  const refresh = feed.refresh();
  (await next()).problem(503, 'DEPENDENCY_UNAVAILABLE');
  assert.equal(await refresh, 'failed');
  assert.deepEqual([idsOf(feed), feed.state.failure.during, feed.state.refreshing], ['ab', 'refresh', false]);
  feed.loadMore();
  assert.equal((await next()).query.cursor, 'after-b');
});

test('a refresh that finds everything seen keeps the list', async (t) => {
  const {feed, next} = await loaded(t, 'for-you', page('ab'));
  const refresh = feed.refresh();
  (await next()).json(page('', null, {condition: 'ALL_SEEN'}));
  assert.deepEqual([await refresh, idsOf(feed)], ['unchanged', 'ab']);
});

test('a late page of the old list is dropped after a refresh', async (t) => {
  const {feed, next} = await loaded(t, 'following', page('ab', 'after-b'));
  const more = feed.loadMore();
  const late = await next();
  const refresh = feed.refresh();
  (await next()).json(page('xy', 'after-y'));
  await refresh;
  late.json(page('cd'));
  await more;
  assert.deepEqual([idsOf(feed), feed.state.hasMore, feed.state.loadingMore], ['xy', true, false]);
});

test('a late refresh cannot overwrite a later load, and each outcome is reported', async (t) => {
  const {client, feed, next} = await loaded(t, 'hot', page('ab'));
  const refresh = feed.refresh();
  const late = await next();
  assert.deepEqual([late.method, late.path], ['GET', '/api/feed/hot']);
  const load = feed.load({tag: 'tea'});
  (await next()).json(page('t'));
  await load;
  late.json(page('z'));
  assert.deepEqual([await refresh, idsOf(feed)], ['superseded', 't']);

  const again = feed.refresh();
  (await next()).json(page('t'));
  await again;
  client.flush();
  const {path, body} = await next();
  assert.equal(path, '/api/client-reports');
  assert.deepEqual(body.refreshes.map((report) => `${report.scene} ${report.outcome}`), ['hot superseded', 'hot unchanged']);
  assert.ok(body.refreshes.every((report) => Number.isInteger(report.spinnerMs)));
});

test('a cursor keeps its own filters when a load with others fails', async (t) => {
  const {feed, next} = await loaded(t, 'hot', page('ab', 'after-b'), {tag: 'tea'});
  const load = feed.load({tag: 'coffee'});
  (await next()).fail(new TypeError('offline'));
  await load;
  feed.loadMore();
  assert.deepEqual((await next()).query, {tag: 'tea', cursor: 'after-b'});
});

test('only hasMore ends a feed, and empty pages are followed within a bound', async (t) => {
  const {feed, next, unanswered} = await loaded(t, 'following', page('a', '0'));
  let more = feed.loadMore();
  for (let i = 1; i <= 5; i++) (await next()).json(page('', `${i}`, {condition: 'HIGH_FILTER_RATE'}));
  await more;
  assert.deepEqual([feed.state.hasMore, feed.state.loadingMore, await unanswered()], [true, false, []]);

  more = feed.loadMore();
  const call = await next();
  assert.equal(call.query.cursor, '5');
  call.json(page('b'));
  await more;
  await feed.loadMore();
  assert.deepEqual([idsOf(feed), feed.state.hasMore, await unanswered()], ['ab', false, []]);
});

test('an expired cursor restarts without repeats, and events name the version that served each item', async (t) => {
  const {feed, next} = await loaded(t, 'hot', page('ab', 'old'));
  const more = feed.loadMore();
  (await next()).problem(410, 'CURSOR_EXPIRED');
  const restart = await next();
  assert.deepEqual(restart.query, {});
  restart.json(page('bca', null, {feedVersion: 'v2'}));
  await more;
  assert.deepEqual([idsOf(feed), feed.state.failure], ['abc', undefined]);
  assert.deepEqual(feed.state.items.map((item) => item.context.feedVersion), ['v1', 'v1', 'v2']);
});

test('a scroll from the marker leads up without repeating from', async (t) => {
  const {feed, next} = await loaded(t, 'following', page('cd', null, {prevCursor: 'above-c'}), {from: 'marker'});
  const newer = feed.loadNewer();
  const call = await next();
  assert.deepEqual(call.query, {cursor: 'above-c'});
  call.json(page('ab', 'after-b', {prevCursor: null}));
  await newer;
  assert.deepEqual([idsOf(feed), feed.state.hasNewer, feed.state.hasMore], ['abcd', false, false]);
});
