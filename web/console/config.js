/** @import {Item, Page, Transport} from '../client/index.js' */
/** @import {Change} from './changes.js' */
import {TwinfeedError} from '../client/index.js';
import {fill, form, h, messageOf} from '../common/dom.js';
import {fullTime} from '../common/format.js';
import {dialog, toast} from '../common/overlays.js';
import {patchFor, undoing} from './changes.js';
import {itemExcerpt} from './posts.js';
import {settingsEditor} from './settings.js';
import {actionButton, badge, code, confirmButton, field, region, SCENE_NAMES, sceneField, section, table} from './widgets.js';

/** @typedef {{version: number, at: string, actor: string, note: string, changes: Change[]}} Revision */
/** @typedef {(method: string, path: string, body: unknown, note?: string) => Promise<void>} Revise */

const PATH = '/api/admin/config';
const PREVIEW_TIMEOUT_MS = 60_000;

/** The edits that are not saved. They outlast a visit to another screen, and a reload of the settings. @type {Change[]} */
let unsaved = [];
addEventListener('beforeunload', (event) => unsaved.length > 0 && event.preventDefault());

/** @param {Transport} api */
export function config(api) {
  const screen = region(async () => {
    const response = await api.open('GET', `${PATH}/settings`);
    const headers = {'If-Match': response.headers.get('ETag') ?? ''};
    /** @type {Revise} */
    const revise = async (method, path, body, note) => {
      // With If-Match, a retry of a change that did land would be reported as someone else's.
      try {
        await api.request(method, PATH + path, {body, headers, query: {note}, retries: 0});
        if (method === 'PATCH') unsaved = [];
        toast('The config is changed.');
      } catch (error) {
        if (!(error instanceof TwinfeedError && error.status === 412)) throw error;
        toast('Nothing was changed, since someone else has changed the config. Your edits are kept: check them, and try again.');
      }
      await screen.reload();
    };
    const pending = h('div');
    const showPending = () => {
      try {
        fill(pending, changeList(unsaved = editor.changes()));
      } catch (error) {
        fill(pending, h('p', {class: 'form-error'}, messageOf(error)));
      }
    };
    const editor = settingsEditor((await response.json()).items, showPending);
    const patch = () => {
      const changes = editor.changes();
      if (changes.length === 0) throw new Error('Change a setting first.');
      return patchFor(changes);
    };
    const discard = () => {
      unsaved = [];
      return screen.reload();
    };
    editor.restore(unsaved);
    showPending();
    return [
      h('div', {class: 'split config'}, editor.element, section('Your changes', pending,
        form({class: 'fields'}, ({viewer, scene}) => preview(api, {viewer: viewer || undefined, scene, patch: patch()}),
          field('As viewer', h('input', {name: 'viewer'})), sceneField(Object.keys(SCENE_NAMES), 'for-you'),
          h('button', {class: 'button'}, 'Preview')),
        form({class: 'fields'}, ({note}) => revise('PATCH', '', patch(), note),
          field('Why, for the history', h('input', {name: 'note'})), h('button', {class: 'button primary'}, 'Save')),
        actionButton('Discard and reload', discard))),
      section('History', historyOf(api, revise)),
    ];
  });
  return [screen.element];
}

/**
 * @param {Transport} api
 * @param {{viewer?: string, scene: string, patch: object}} body
 */
async function preview(api, body) {
  /** @type {{changes: Change[], current: Page, proposed: Page}} */
  const {changes, current, proposed} = await api.request('POST', `${PATH}/preview`, {body, timeoutMs: PREVIEW_TIMEOUT_MS});
  /**
   * @param {string} title
   * @param {Page} page
   * @param {(item: Item, index: number) => import('../common/dom.js').Child} note
   */
  const column = (title, {items}, note) => h('div', {class: 'stack'}, h('h2', {}, title),
    table(['#', 'Post', ''], items.map((item, index) => [index + 1, itemExcerpt(item), note(item, index)]), 'No posts.'));
  const placeIn = (/** @type {Page} */ page, /** @type {Item} */ item) => page.items.findIndex(({id}) => id === item.id);
  dialog('Preview', h('div', {class: 'stack'}, changeList(changes), h('div', {class: 'columns'},
    column('Now', current, (item) => placeIn(proposed, item) < 0 && badge('Leaves', 'bad')),
    column('Proposed', proposed, (item, index) => {
      const before = placeIn(current, item);
      if (before < 0) return badge('New', 'good');
      return before !== index && (before > index ? badge(`Up ${before - index}`, 'good') : badge(`Down ${index - before}`, 'warn'));
    })))).classList.add('wide');
}

/**
 * @param {Transport} api
 * @param {Revise} revise
 */
function historyOf(api, revise) {
  /** @type {Revision[]} */
  const revisions = [];
  /** @type {string | null} */
  let cursor = null;
  /**
   * @param {number} version
   * @param {Revision[]} later
   */
  const rollBack = (version, later) => later.length === 0 ? badge('In force', 'good') : confirmButton('Roll back',
    () => h('div', {class: 'stack'}, `This makes a new version that equals version ${version}:`, changeList(undoing(later))),
    () => revise('POST', '/rollback', {version}));
  const list = region(async () => {
    const page = await api.request('GET', `${PATH}/history`, {query: {cursor}});
    revisions.push(...page.items);
    cursor = page.nextCursor;
    /** @type {Parameters<typeof table>[1]} */
    const rows = revisions.map(({version, at, actor, note, changes}, index) => [
      version, [fullTime(at), h('p', {class: 'soft'}, actor)], [h('p', {class: 'prose'}, note), changeList(changes)],
      rollBack(version, revisions.slice(0, index)),
    ]);
    if (!cursor) rows.push([0, '', h('p', {class: 'prose'}, 'The defaults'), rollBack(0, revisions)]);
    return [table(['Version', 'Saved', 'What', ''], rows), cursor && actionButton('Older versions', () => list.reload())];
  });
  return list.element;
}

/** @param {Change[]} changes */
function changeList(changes) {
  if (changes.length === 0) return h('p', {class: 'soft'}, 'No setting differs.');
  return h('ul', {class: 'prose changes'}, changes.map(({path, from, to}) =>
    h('li', {}, path, ' ', h('del', {}, code(from)), ' → ', h('ins', {}, code(to)))));
}
