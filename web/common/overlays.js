import {fill, form, h} from './dom.js';
import {icon} from './icons.js';

const TOAST_MS = 6000;
const TOAST_WITH_ACTION_MS = 15_000;
// A live region is announced only if it was on the page before its text.
const toasts = document.body.appendChild(h('div', {class: 'toasts', role: 'status'}));

/**
 * @param {string} message
 * @param {{label: string, run: () => unknown}} [action]
 */
export function toast(message, action) {
  const act = () => {
    element.remove();
    action?.run();
  };
  // Tab would never get here through an endless list, so the action has a key.
  const element = h('div', {class: 'toast'}, message,
    action && h('button', {'onclick': act, 'aria-keyshortcuts': 'z'}, action.label, h('kbd', {}, 'z')));
  fill(toasts, element);
  const expire = () => element.matches(':hover, :focus-within') ? setTimeout(expire, TOAST_MS) : element.remove();
  setTimeout(expire, action ? TOAST_WITH_ACTION_MS : TOAST_MS);
}

export function runToastAction() {
  toasts.querySelector('button')?.click();
}

/**
 * Shows a modal dialog, which holds the focus and gives it back.
 * @param {HTMLDialogElement} element
 */
export function showModal(element) {
  element.addEventListener('close', () => element.remove());
  document.body.appendChild(element).showModal();
  return element;
}

/**
 * @param {string} title
 * @param {...import('./dom.js').Child} content
 */
export function dialog(title, ...content) {
  const close = h('button', {'class': 'icon-button', 'aria-label': 'Close', 'onclick': () => element.close()}, icon('close'));
  /** @type {HTMLDialogElement} */
  const element = h('dialog', {'class': 'panel', 'aria-label': title}, h('header', {}, h('h2', {}, title), close), content);
  return showModal(element);
}

/**
 * Asks before an action that is hard to take back. A failure is shown in the dialog.
 * @param {string} label
 * @param {import('./dom.js').Child} consequence
 * @param {() => Promise<unknown>} run
 */
export function confirmFirst(label, consequence, run) {
  const panel = dialog(label, form({class: 'stack'}, async () => {
    await run();
    panel.close();
  }, consequence, h('div', {class: 'row'}, h('button', {class: 'button primary'}, label))));
}
