import assert from 'node:assert/strict';
import {test} from 'node:test';
import {idsOf, loaded, page, settle} from './server.js';

function stream(call) {
  const {readable, writable} = new TextEncoderStream();
  call.answer(new Response(readable));
  call.signal.addEventListener('abort', () => writer.abort().catch(() => {}));
  const writer = writable.getWriter();
  return writer;
}

const changed = (feed) => new Promise((resolve) => feed.subscribe(resolve));

test('hints split across chunks raise the count and leave the list alone', async (t) => {
  const {client, feed, next} = await loaded(t, 'following', page('ab'));
  client.watch(feed);
  const writer = stream(await next());
  for (const chunk of [': beat\n\nevent: Other\ndata: ?\n\nevent: New', 'Posts\r\ndata: {"newCo', 'unt":3}\r\n\r', '\n']) {
    writer.write(chunk);
  }
  assert.deepEqual([(await changed(feed)).newCount, idsOf(feed)], [3, 'ab']);
});

test('the stream follows the version on screen', async (t) => {
  const {client, feed, next} = await loaded(t, 'following', page('ab'));
  client.watch(feed);
  const old = await next();
  stream(old);
  feed.refresh();
  (await next()).json(page('cab', null, {feedVersion: 'v2'}));
  const current = await next();
  assert.deepEqual([old.query.feedVersion, old.signal.aborted, current.query.feedVersion], ['v1', true, 'v2']);
  stream(current);
});

test('a stream that ends is reopened, and one that is forbidden is not', async (t) => {
  t.mock.timers.enable({apis: ['setTimeout']});
  const {client, feed, next, unanswered} = await loaded(t, 'for-you', page('ab'));
  client.watch(feed);
  const writer = stream(await next());
  writer.write('event: FeedVersionChanged\ndata: {"scene":"for-you","feedVersion":"v2"}\n\n');
  assert.equal((await changed(feed)).outdated, true);
  await writer.close();
  await settle();
  t.mock.timers.tick(250);
  (await next()).problem(403, 'FORBIDDEN');
  await settle();
  t.mock.timers.tick(60_000);
  assert.deepEqual(await unanswered(), []);
});
