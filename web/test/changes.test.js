import assert from 'node:assert/strict';
import {test} from 'node:test';
import {patchFor, undoing} from '../console/changes.js';

test('a patch nests its paths, and names the keys removed from a map', () => {
  assert.deepEqual(patchFor([
    {path: 'hot.like', from: 3, to: 0},
    {path: 'hot.view', from: 1, to: 2},
    {path: 'ranking.pinned', from: {age: 1, hot: 2}, to: {hot: 3}},
    {path: 'feeds', from: {reels: {filter: {media: 'video', tag: 'a'}}}, to: {reels: {filter: {tag: 'a'}}}},
  ]), {hot: {like: 0, view: 2}, ranking: {pinned: {age: null, hot: 3}}, feeds: {reels: {filter: {media: null, tag: 'a'}}}});
});

test('undoing several revisions leaves out what they changed and changed back', () => {
  assert.deepEqual(undoing([
    {changes: [{path: 'a', from: 2, to: 0}, {path: 'b', from: 9, to: 5}]},
    {changes: [{path: 'a', from: 1, to: 2}, {path: 'b', from: 5, to: 9}]},
  ]), [{path: 'a', from: 0, to: 1}]);
});
