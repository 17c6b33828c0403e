/** @import {Transport} from '../client/index.js' */
import {form, h} from '../common/dom.js';
import {toast} from '../common/overlays.js';
import {code, confirmButton, field, parseJSON, region, SCENE_NAMES, sceneField, section, table} from './widgets.js';

/** @typedef {{scene: keyof typeof SCENE_NAMES, filter?: object, patch?: object}} Declared */

const PATH = '/api/admin/config';

/** @param {Transport} api */
export function feeds(api) {
  /** @returns {Promise<Record<string, Declared>>} */
  const read = async () => (await api.request('GET', PATH)).feeds ?? {};
  /**
   * @param {string} name
   * @param {object | null} declared
   */
  const save = async (name, declared) => {
    await api.request('PATCH', PATH, {body: {feeds: {[name]: declared}}});
    toast('The config is changed.');
    await list.reload();
  };
  const list = region(async () => table(['Path', 'Based on', 'Filter', 'Settings', ''],
    Object.entries(await read()).map(([name, {scene, filter = {}, patch = {}}]) => [
      h('b', {class: 'prose'}, `/api/feed/${name}`), SCENE_NAMES[scene], code(filter), code(patch),
      confirmButton('Remove', () => `Apps that read ${name} will get 404.`, () => save(name, null)),
    ]), 'No feed is declared.'));
  /** @param {Record<string, string>} fields */
  const declare = async ({name, scene, filter, patch}) => {
    if (Object.hasOwn(await read(), name)) throw new Error(`${name} is declared already. Change it under Config, as feeds.`);
    await save(name, {scene, filter: parseJSON('The filter', filter || '{}'), patch: parseJSON('The config patch', patch || '{}')});
  };
  return [
    section('Declared feeds', list.element),
    section('Declare a feed', form({class: 'fields'}, declare,
      field('Name', h('input', {name: 'name', required: true, placeholder: 'reels'})),
      sceneField(Object.keys(SCENE_NAMES), 'for-you'),
      field('Filter', h('input', {name: 'filter', placeholder: '{"media": "video"}'})),
      field('Config patch', h('input', {name: 'patch', placeholder: '{"forYou": {"servedIsSeen": true}}'})),
      h('button', {class: 'button primary'}, 'Declare'))),
  ];
}
