import assert from 'node:assert/strict';
import {test} from 'node:test';
import {scripted, settle} from './server.js';

const stored = {accepted: 1, rejected: []};

test('events share a request, and come again with the same ids after Retry-After', async (t) => {
  t.mock.timers.enable({apis: ['setTimeout']});
  const {client, next, unanswered} = scripted();
  client.track({type: 'impression', postId: 'a'});
  client.track({type: 'impression', postId: 'b'});
  assert.deepEqual(await unanswered(), []);
  t.mock.timers.tick(2000);
  const first = await next();
  assert.equal(new Set(first.body.events.map((event) => event.id)).size, 2);
  first.problem(503, 'OVERLOADED', {'Retry-After': '10'});
  await settle();
  t.mock.timers.tick(9999);
  assert.deepEqual(await unanswered(), []);
  t.mock.timers.tick(200);
  assert.deepEqual((await next()).body, first.body);
});

test('a long outage keeps the newest thousand events, sent a hundred at a time', async (t) => {
  t.mock.timers.enable({apis: ['setTimeout']});
  const {client, next, unanswered} = scripted();
  client.track({type: 'impression', postId: 'first'});
  client.flush();
  (await next()).fail(new TypeError('offline'));
  await settle();
  for (let i = 0; i < 1500; i++) client.track({type: 'impression', postId: `${i}`});
  assert.deepEqual(await unanswered(), []);
  client.flush();
  for (let start = 500; start < 1500; start += 100) {
    const call = await next();
    assert.deepEqual([call.body.events[0].postId, call.body.events.length], [`${start}`, 100]);
    call.json(stored);
  }
  assert.deepEqual(await unanswered(), []);
});

test('send rejects when the server rejects the event', async () => {
  const {client, next} = scripted();
  const liking = client.send({type: 'like', postId: 'gone'});
  (await next()).json({accepted: 0, rejected: [{index: 0, code: 'NOT_FOUND', detail: 'No such post.'}]});
  await assert.rejects(liking, {code: 'NOT_FOUND'});
});

async function playerEvents(fields, act) {
  const {client, next} = scripted();
  const media = Object.assign(new EventTarget(), {currentTime: 0, duration: 100, playbackRate: 1, paused: false}, fields);
  const moveTo = (time) => {
    media.currentTime = time;
    media.dispatchEvent(new Event('timeupdate'));
  };
  const leave = client.trackPlayer(media, {postId: 'clip'});
  media.dispatchEvent(new Event('playing'));
  act(moveTo, media);
  leave();
  client.close();
  return (await next()).body.events.map(({type, durationMs, progress}) => [type, durationMs, progress]);
}

test('a player counts time played, not time skipped', async () => {
  const events = await playerEvents({}, (moveTo) => {
    for (let second = 1; second <= 12; second++) moveTo(second);
    moveTo(50);
  });
  assert.deepEqual(events, [['play', 0, 0], ['heartbeat', 10_000, 0.1], ['swipeAway', 12_000, 0.5]]);
});

test('a player completes once, whether it ends or loops', async () => {
  const expected = [['play', 0, 0], ['complete', 1000, 1]];
  assert.deepEqual(await playerEvents({duration: 1}, (moveTo, media) => {
    moveTo(1);
    media.dispatchEvent(new Event('ended'));
  }), expected);
  assert.deepEqual(await playerEvents({duration: 1, loop: true}, (moveTo) => [1, 0, 1, 0].forEach(moveTo)), expected);
});
