/** @import {Transport} from '../client/index.js' */
import {route} from '../client/index.js';
import {form, h} from '../common/dom.js';
import {fullTime} from '../common/format.js';
import {confirmFirst, toast} from '../common/overlays.js';
import {RULES} from './explain.js';
import {readPost, recordExcerpt} from './posts.js';
import {actionButton, badge, field, instant, NONE, region, SCENE_NAMES, sceneField, section, table} from './widgets.js';

/** @typedef {{postId: string, scene: 'hot' | 'for-you', position: number, from?: string, until?: string}} Slot */

// Somebody who follows nobody and has hidden nothing.
const NEW_VIEWER = 'twinfeed-console';

/**
 * @param {Transport} api
 * @param {Slot} slot
 */
async function stateOf(api, {postId, scene, from, until}) {
  if (until && Date.parse(until) <= Date.now()) return badge('Ended');
  const {shown, rule} = await api.request('GET', '/api/admin/explain', {query: {postId, scene, viewer: NEW_VIEWER}});
  const scheduled = from && Date.parse(from) > Date.now();
  if (!shown) return [badge('Not shown', 'bad'), h('p', {class: 'prose soft'}, `For a new viewer: ${RULES[rule] ?? rule}`)];
  return scheduled ? badge('Scheduled', 'warn') : badge('Live', 'good');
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
      recordExcerpt(postId, await readPost(api, postId)), SCENE_NAMES[scene], position, await stateOf(api, slot),
      from ? fullTime(from) : NONE, until ? fullTime(until) : NONE, actionButton('Remove', remove),
    ];
  };
  const list = region(async () => table(['Post', 'Scene', 'Position', 'State', 'From', 'Until', ''],
    await Promise.all((await api.list('/api/admin/featured')).map(row)), 'No post is featured.'));

  /** @param {Record<string, string>} fields */
  const add = async ({postId, scene, position, from, until}) => {
    if (!await readPost(api, postId)) throw new Error(`There is no post with the id ${postId}.`);
    const body = {scene, position: Number(position), from: instant(from) ?? null, until: instant(until) ?? null};
    const save = async () => {
      await api.request('PUT', route`/api/admin/featured/${postId}`, {body});
      toast('Featured.');
      await list.reload();
    };
    /** @type {Slot | undefined} */
    const held = (await api.list('/api/admin/featured')).find((slot) => slot.postId === postId);
    if (!held) return save();
    const loss = `A post has one slot, so this ends its slot at position ${held.position} of ${SCENE_NAMES[held.scene]}.`;
    return confirmFirst('Move', loss, save);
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
