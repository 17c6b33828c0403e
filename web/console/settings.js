/** @import {Change} from './changes.js' */
import {h} from '../common/dom.js';
import {differs} from './changes.js';
import {code, parseJSON} from './widgets.js';

/**
 * @typedef {{path: string, type: string, value: any, default: unknown, min?: number, max?: number, doc: string,
 *   sectionDoc: string}} Setting
 */

/**
 * A control for each setting, made from the server's own description of them.
 * @param {Setting[]} settings
 * @param {() => void} onEdit
 */
export function settingsEditor(settings, onEdit) {
  const rows = settings.map((setting) => ({setting, ...settingRow(setting)}));
  const groups = [...Map.groupBy(rows, ({setting}) => sectionOf(setting.path))]
    .map(([name, members]) => ({
      members,
      element: h('details', {class: 'box'},
        h('summary', {}, h('h2', {}, name), h('span', {class: 'soft'}, summaryOf(name, members.map((row) => row.setting)))),
        members.map((row) => row.element)),
    }));
  /** @param {string} words */
  const find = (words) => {
    for (const {members, element} of groups) {
      for (const row of members) row.element.hidden = !`${row.setting.path} ${row.setting.doc}`.toLowerCase().includes(words);
      element.hidden = members.every((row) => row.element.hidden);
      element.open = words !== '';
    }
  };
  const search = h('input', {
    'type': 'search', 'placeholder': 'Find a setting', 'aria-label': 'Find a setting',
    'oninput': (event) => find(event.target.value.trim().toLowerCase()),
  });
  return {
    element: h('div', {class: 'stack'}, search, h('div', {class: 'stack', oninput: onEdit}, groups.map((group) => group.element))),
    /**
     * Throws when a control holds something unreadable.
     * @returns {Change[]}
     */
    changes: () => rows.flatMap(({setting, element, read}) => {
      const change = {path: setting.path, from: setting.value, to: read()};
      return element.classList.toggle('edited', differs(change)) ? change : [];
    }),
    /** @param {Change[]} changes Edits that were made earlier, perhaps to another version. */
    restore: (changes) => changes.forEach(({path, to}) => {
      const control = /** @type {HTMLInputElement | null | undefined} */ (
        rows.find(({setting}) => setting.path === path)?.element.querySelector('input, textarea'));
      if (!control) return;
      if (control.type === 'checkbox') control.checked = Boolean(to);
      else control.value = control.type === 'textarea' ? JSON.stringify(to) : String(to);
    }),
  };
}

/**
 * A setting at the top level is a section by itself.
 * @param {string} path
 */
function sectionOf(path) {
  return path.split('.').slice(0, -1).slice(0, 2).join('.') || path;
}

/**
 * @param {string} name
 * @param {Setting[]} members
 */
function summaryOf(name, members) {
  return members.find(({path}) => !path.slice(name.length + 1).includes('.'))?.sectionDoc;
}

/** @param {Setting} setting */
function settingRow(setting) {
  const {path, doc, min, max, value} = setting;
  const {control, read} = controlFor(setting);
  control.name = path;
  const element = h('label', {class: 'setting'},
    h('span', {}, h('b', {}, path), h('small', {}, doc, min !== undefined && ` From ${min} to ${max}.`,
      differs({path, from: setting.default, to: value}) && [' Default ', code(setting.default)])),
    control);
  return {element, read};
}

/**
 * @param {Setting} setting
 * @returns {{control: HTMLInputElement | HTMLTextAreaElement, read: () => unknown}}
 */
function controlFor({path, type, value, min, max}) {
  if (type === 'boolean') {
    const control = h('input', {type: 'checkbox', checked: value});
    return {control, read: () => control.checked};
  }
  if (type === 'string') {
    const control = h('input', {type: 'text', value});
    return {control, read: () => control.value};
  }
  if (type === 'integer' || type === 'number') {
    const control = h('input', {type: 'number', value, min, max, step: type === 'integer' ? 1 : 'any', required: true});
    const read = () => {
      // NaN would be sent as null, which resets the setting.
      if (Number.isNaN(control.valueAsNumber)) throw new Error(`${path} needs a number.`);
      return control.valueAsNumber;
    };
    return {control, read};
  }
  const control = h('textarea', {rows: 2}, JSON.stringify(value));
  return {control, read: () => parseJSON(path, control.value)};
}
