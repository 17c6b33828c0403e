/** @import {Child} from '../common/dom.js' */
import {fill, form, h, messageOf} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {confirmFirst} from '../common/overlays.js';

/** @typedef {number | null | undefined} Figure */

export const SCENE_NAMES = {'following': 'Following', 'for-you': 'For You', 'hot': 'Hot', 'latest': 'Latest'};
export const NONE = '–';

/**
 * @param {(value: number) => string} format
 * @returns {(value: Figure) => string}
 */
const orNone = (format) => (value) => typeof value === 'number' ? format(value) : NONE;
const rounded = new Intl.NumberFormat('en', {maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: 'morePrecision'});

export const number = orNone(rounded.format);
export const percent = orNone((rate) => `${number(rate * 100)}%`);
export const milliseconds = orNone((ms) => `${number(ms)} ms`);
export const mebibytes = orNone((bytes) => `${Math.round(bytes / 2 ** 20)} MiB`);
export const minutes = orNone((count) => `${number(count)} min`);
export const seconds = orNone((s) => s < 120 ? `${number(s)} s` : s < 7200 ? minutes(s / 60) : `${number(s / 3600)} h`);

/**
 * @param {string} title
 * @param {...(Child | Child[])} content
 */
export function section(title, ...content) {
  return h('section', {class: 'box stack'}, h('h2', {}, title), ...content);
}

/**
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {string} [whenEmpty]
 */
export function table(headings, rows, whenEmpty = 'None.') {
  if (rows.length === 0) return h('p', {class: 'soft'}, whenEmpty);
  return h('div', {class: 'table'}, h('table', {},
    h('thead', {}, h('tr', {}, headings.map((heading) => h('th', {scope: 'col'}, heading)))),
    h('tbody', {}, rows.map((cells) => h('tr', {}, cells.map((cell, i) => h('td', {'data-heading': headings[i]}, cell)))))));
}

/**
 * @param {string} text
 * @param {'good' | 'warn' | 'bad' | 'plain'} [tone]
 */
export function badge(text, tone = 'plain') {
  return h('span', {class: `badge ${tone}`}, text);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h('label', {class: 'field'}, h('span', {}, label), control);
}

/**
 * @param {string[]} scenes
 * @param {string} [chosen]
 */
export function sceneField(scenes, chosen) {
  const options = Object.entries(SCENE_NAMES).filter(([scene]) => scenes.includes(scene));
  return field('Scene',
    h('select', {name: 'scene'}, options.map(([value, name]) => h('option', {value, selected: value === chosen}, name))));
}

/**
 * A button that waits for its action and shows its failure beside it.
 * @param {string} label
 * @param {() => unknown} run
 */
export function actionButton(label, run) {
  return form({class: 'row'}, run, h('button', {class: 'button small'}, label));
}

/**
 * Asks before an action that reaches viewers.
 * @param {string} label
 * @param {() => Child | Promise<Child>} consequence
 * @param {() => Promise<unknown>} run
 */
export function confirmButton(label, consequence, run) {
  return actionButton(label, async () => confirmFirst(label, await consequence(), run));
}

/** @param {string} typed A time in the operator's zone, which the server would take for UTC. */
export function instant(typed) {
  return typed ? new Date(typed).toISOString() : undefined;
}

/**
 * The titles of the four feeds and of those that operators have declared, by name.
 * @param {import('../client/index.js').Transport} api
 * @returns {Promise<Record<string, string>>}
 */
export async function feedNames(api) {
  const {feeds} = await api.request('GET', '/api/admin/config');
  return {...SCENE_NAMES, ...Object.fromEntries(Object.keys(feeds ?? {}).map((name) => [name, name]))};
}

/**
 * A part of a screen that loads by itself, so that one failure leaves the rest. Only the latest load is shown.
 * @param {() => Promise<Child | Child[]>} load
 */
export function region(load) {
  const element = h('div', {class: 'stack'}, h('p', {class: 'soft loading'}, 'Loading…'));
  let latest = 0;
  const reload = async () => {
    const turn = ++latest;
    const content = await load().catch((error) => h('div', {class: 'failure row', role: 'alert'},
      icon('alert'), h('span', {class: 'grow'}, messageOf(error)), actionButton('Try again', reload)));
    if (turn === latest) fill(element, content);
  };
  reload();
  return {element, reload};
}

/**
 * @param {string} name
 * @param {string} text
 */
export function parseJSON(name, text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not JSON: ${messageOf(error)}`, {cause: error});
  }
}

/** @param {unknown} value */
export function code(value) {
  return h('code', {}, typeof value === 'string' ? value : JSON.stringify(value) ?? NONE);
}

/**
 * @param {number} value
 * @param {number} largest The magnitude that fills the bar.
 */
export function bar(value, largest) {
  const element = h('div', {class: `bar ${value < 0 ? 'bad' : ''}`}, h('i'));
  element.style.setProperty('--size', `${Math.abs(value) / (largest || 1) * 100}%`);
  return element;
}
