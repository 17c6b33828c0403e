import assert from 'node:assert/strict';
import {test} from 'node:test';
import {route} from '../client/index.js';
import {page, scripted, settle} from './server.js';

test('a retry waits for Retry-After', async (t) => {
  t.mock.timers.enable({apis: ['setTimeout']});
  const {client, next, unanswered} = scripted({retries: 1});
  const reading = client.page('hot');
  (await next()).problem(429, 'RATE_LIMITED', {'Retry-After': '3'});
  await settle();
  t.mock.timers.tick(2999);
  assert.deepEqual(await unanswered(), []);
  t.mock.timers.tick(200);
  (await next()).json(page('a'));
  assert.equal((await reading).items.length, 1);
});

for (const [name, answer, expected] of [
  ['a refusal', (call) => call.problem(400, 'INVALID_REQUEST'), {code: 'INVALID_REQUEST', retryable: false}],
  ['a long Retry-After', (call) => call.problem(503, 'OVERLOADED', {'Retry-After': '60'}), {retryAfterMs: 60_000}],
  ['a page from a proxy', (call) => call.answer(new Response('<h1>No</h1>', {status: 403})), {code: 'HTTP_ERROR'}],
]) {
  test(`${name} fails without a retry`, async () => {
    const {client, next} = scripted({retries: 2});
    const reading = client.page('hot');
    answer(await next());
    await assert.rejects(reading, expected);
  });
}

test('requests refused together share one new token', async () => {
  let issued = 0;
  const {client, next} = scripted({token: async () => `t${++issued}`});
  const reading = Promise.all([client.page('hot'), client.page('latest')]);
  for (const call of [await next(), await next()]) call.problem(401, 'UNAUTHENTICATED');
  for (const call of [await next(), await next()]) {
    assert.equal(call.headers.Authorization, 'Bearer t2');
    call.json(page('a'));
  }
  await reading;
});

test('ids stay one path segment', () => {
  assert.equal(route`/api/users/${'a/b?c'}/mutes/${'é#'}`, '/api/users/a%2Fb%3Fc/mutes/%C3%A9%23');
});
