/** @import {Transport} from '../client/index.js' */
import {route} from '../client/index.js';
import {form, h} from '../common/dom.js';
import {fullTime} from '../common/format.js';
import {toast} from '../common/overlays.js';
import {readPost, recordExcerpt} from './posts.js';
import {actionButton, badge, field, NONE, region, SCENE_NAMES, sceneField, section, table} from './widgets.js';

/** @typedef {{postId: string, scene: 'hot' | 'for-you', position: number, from?: string, until?: string}} Slot */

/** @param {Slot} slot */
function timing({from, until}) {
  if (until && Date.parse(until) <= Date.now()) return badge('Ended');
  return from && Date.parse(from) > Date.now() ? badge('Scheduled', 'warn') : badge('Live', 'good');
}

/** @param {string} typed A time in the operator's zone, which the server would take for UTC. */
function instant(typed) {
  return typed ? new Date(typed).toISOString() : null;
}

/** @param {Transport} api */
export function featured(api) {
  /** @param {Slot} slot */
  const row = async (slot) => {
    const {postId, scene, position, from, until} = slot;
    const remove = async () => {
      await api.request('DELETE', route`/api/admin/featured/${postId}`);
      await list.reload();
    };
    return [
      recordExcerpt(postId, await readPost(api, postId)), SCENE_NAMES[scene], position, timing(slot),
      from ? fullTime(from) : NONE, until ? fullTime(until) : NONE, actionButton('Remove', remove),
    ];
  };
  const list = region(async () => table(['Post', 'Scene', 'Position', 'State', 'From', 'Until', ''],
    await Promise.all((await api.list('/api/admin/featured')).map(row)), 'No post is featured.'));

  /** @param {Record<string, string>} fields */
  const add = async ({postId, scene, position, from, until}) => {
    if (!await readPost(api, postId)) throw new Error(`There is no post with the id ${postId}.`);
    const body = {scene, position: Number(position), from: instant(from), until: instant(until)};
    await api.request('PUT', route`/api/admin/featured/${postId}`, {body});
    toast('Featured.');
    await list.reload();
  };
  return [
    section('Slots', list.element),
    section('Feature a post', form({class: 'fields'}, add,
      field('Post id', h('input', {name: 'postId', required: true})),
      sceneField(['for-you', 'hot']),
      field('Position', h('input', {name: 'position', type: 'number', min: 1, value: 1, required: true})),
      field('From (your time, optional)', h('input', {name: 'from', type: 'datetime-local'})),
      field('Until (optional)', h('input', {name: 'until', type: 'datetime-local'})),
      h('button', {class: 'button primary'}, 'Feature'))),
  ];
}
