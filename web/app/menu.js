import {h} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {showModal} from '../common/overlays.js';

/** @typedef {[import('../common/icons.js').IconName, string, () => unknown]} Choice */

/**
 * Opens a list of choices beside its button; on a phone the style sheet makes it a bottom sheet.
 * @param {HTMLElement} anchor
 * @param {Choice[]} choices
 */
export function openMenu(anchor, choices) {
  const buttons = choices.map(([symbol, label, run]) => h('button', {
    onclick: () => {
      menu.close();
      run();
    },
  }, icon(symbol), h('span', {}, label)));
  const menu = showModal(h('dialog', {
    'class': 'menu',
    'aria-label': anchor.ariaLabel,
    'onclick': (event) => event.target === menu && menu.close(),
    'onkeydown': (event) => {
      if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
      event.preventDefault();
      buttons.at((buttons.indexOf(event.target) + (event.key === 'ArrowDown' ? 1 : -1)) % buttons.length)?.focus();
    },
  }, buttons));
  const {right, bottom} = anchor.getBoundingClientRect();
  menu.style.setProperty('--left', `${right - menu.offsetWidth}px`);
  menu.style.setProperty('--top', `${Math.min(bottom, innerHeight - menu.offsetHeight - 12)}px`);
}
