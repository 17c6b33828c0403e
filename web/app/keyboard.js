import {h, routeTo} from '../common/dom.js';
import {runToastAction} from '../common/overlays.js';
import {SCENES} from './wording.js';

const HELP = [
  ['j k', 'Next and previous post'], ['o', 'Open'], ['l', 'Like'], ['t', 'Repost'], ['m', 'Post options'], ['z', 'Undo'],
  ['r', 'Refresh'], ['n', 'New post'], ['u', 'Switch user'], ['1 2 3 4', 'Switch feed'],
];

export function shortcutList() {
  return h('dl', {class: 'shortcuts'}, HELP.flatMap(([keys, meaning]) =>
    [h('dt', {}, meaning), h('dd', {}, keys.split(' ').map((key) => h('kbd', {}, key)))]));
}

/** @param {{refresh: () => void, compose: () => void, switchUser: () => void}} commands */
export function listenForShortcuts(commands) {
  /** @type {Record<string, () => unknown>} */
  const keys = {
    j: () => moveFocus(1), k: () => moveFocus(-1),
    o: () => press('.when'), z: runToastAction,
    l: () => press('.like'), t: () => press('.repost'), m: () => press('.more'),
    r: commands.refresh, n: commands.compose, u: commands.switchUser,
    ...Object.fromEntries(Object.keys(SCENES).map((scene, index) => [index + 1, () => location.assign(routeTo(scene))])),
  };
  addEventListener('keydown', (event) => {
    const typing = document.querySelector('dialog[open], :is(input, textarea):focus');
    if (event.ctrlKey || event.metaKey || event.altKey || typing || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
}

/** @param {string} selector */
function press(selector) {
  /** @type {HTMLElement | null | undefined} */ (document.activeElement?.closest('.card')?.querySelector(selector))?.click();
}

/** @param {1 | -1} step */
function moveFocus(step) {
  const cards = [...document.querySelectorAll('article')];
  const current = cards.findIndex((card) => card.contains(document.activeElement));
  const target = current < 0 ? cards.find((card) => card.getBoundingClientRect().top > 0) : cards[current + step];
  target?.focus({preventScroll: true});
  target?.scrollIntoView({block: 'center'});
}
