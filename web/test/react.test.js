import assert from 'node:assert/strict';
import {test} from 'node:test';
import {act, createElement, StrictMode} from 'react';
import {create} from 'react-test-renderer';
import {useFeed} from '../client/react.js';
import {page, scripted, settle} from './server.js';

globalThis.IS_REACT_ACT_ENVIRONMENT = true;
globalThis.IS_REACT_NATIVE_TEST_ENVIRONMENT = true;

test('a component loads its feed once for each query, and lets go of it', async (t) => {
  const {client, next, unanswered} = scripted();
  t.after(() => void client.close());
  const Tag = ({tag}) => useFeed(client, 'latest', {tag}).items.map((item) => item.id).join('') || 'nothing';
  const screen = (tag) => createElement(StrictMode, null, createElement(Tag, {tag}));
  let shown;
  await act(async () => shown = create(screen('go'), {unstable_isConcurrent: true}));
  const first = await next();
  await act(() => (first.json(page('ab')), settle()));
  assert.equal(shown.toJSON(), 'ab');

  await act(async () => shown.update(screen('go')));
  assert.deepEqual(await unanswered(), []);

  await act(async () => shown.update(screen('sql')));
  const second = await next();
  assert.deepEqual([shown.toJSON(), second.query], ['nothing', {tag: 'sql'}]);
  await act(async () => shown.unmount());
  assert.equal(second.signal.aborted, true);
  second.json(page('c'));
});
