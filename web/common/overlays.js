import {fill, h} from './dom.js';
import {icon} from './icons.js';

const TOAST_MS = 6000;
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
  const element = h('div', {class: 'toast'}, message, action && h('button', {onclick: act}, action.label));
  fill(toasts, element);
  setTimeout(() => element.remove(), TOAST_MS);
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
