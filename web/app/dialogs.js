/** @import {Session} from './session.js' */
import {route} from '../client/index.js';
import {fill, form, h, messageOf} from '../common/dom.js';
import {nameOf} from '../common/format.js';
import {dialog} from '../common/overlays.js';
import {listBlocks} from './backend.js';
import {person} from './content.js';

const USERS_SHOWN = 50;

/** @param {string} userId */
function signInAs(userId) {
  // Kept per tab, so that two tabs can be two people.
  sessionStorage.setItem('user', userId);
  location.reload();
}

/** @param {Session} session */
export function switchUser({users, user: current}) {
  const list = h('ul', {class: 'people'});
  /** @param {string} typed */
  const matching = (typed) => {
    const found = users.filter(({id, name, about}) => [id, name, about].join(' ').toLowerCase().includes(typed.toLowerCase()));
    const exact = users.find((user) => user.id === typed);
    const others = found.filter((user) => user !== exact).slice(0, USERS_SHOWN);
    if (exact) return [exact, ...others];
    return typed ? [...others, {id: typed, about: 'Sign in with this id: an imported user, or a new one'}] : others;
  };
  /** @param {string} typed */
  const show = (typed) => fill(list, matching(typed).map((user) => h('li', {},
    h('button', {'class': 'person', 'aria-current': user.id === current.id, 'onclick': () => signInAs(user.id)}, person(user)))));
  show('');
  dialog('Switch user', form({class: 'stack'}, ({search}) => search.trim() && signInAs(matching(search.trim())[0].id),
    h('p', {class: 'soft'}, 'The demo’s users are generated. Type any other id to be that user.'),
    h('input', {
      'name': 'search', 'aria-label': 'Name or id', 'placeholder': 'Name or id', 'autocomplete': 'off', 'autofocus': true,
      'oninput': (event) => show(event.target.value.trim()),
    })), list);
}

/** @param {Session} session */
export function manageMutes(session) {
  const {client, people, user} = session;
  const list = h('ul', {class: 'people stack'});
  /** @param {() => Promise<unknown>} run */
  const change = async (run) => {
    await run();
    await show();
    word.focus();
  };
  /**
   * @param {string} name
   * @param {string} label
   * @param {() => Promise<unknown>} undo
   */
  const row = (name, label, undo) => h('li', {}, form({class: 'row'}, () => change(undo),
    h('span', {class: 'grow'}, name), h('button', {'class': 'button small', 'aria-label': `${label} ${name}`}, label)));
  const show = async () => {
    const [blocks, mutes, words] = await Promise.all([
      listBlocks(user.id), client.list(route`/api/users/${user.id}/mutes`), client.list(route`/api/users/${user.id}/muted-words`),
    ]);
    const rows = [
      ...blocks.map(({targetId: id}) => row(nameOf(session.userWith(id)), 'Unblock', () => people.lift('blocks', id))),
      ...mutes.map(({targetId: id}) => row(nameOf(session.userWith(id)), 'Unmute', () => people.lift('mutes', id))),
      ...words.map((muted) => row(`“${muted.word}”`, 'Unmute', () => session.muteWord(muted.word, false))),
    ];
    fill(list, rows.length ? rows : h('li', {class: 'soft'}, 'You haven’t muted or blocked anyone or anything.'));
  };
  const word = h('input', {
    'class': 'grow', 'required': true, 'autofocus': true, 'aria-label': 'Word or phrase', 'placeholder': 'A word or phrase',
  });
  const add = async () => {
    await change(() => session.muteWord(word.value.trim(), true));
    word.value = '';
  };
  dialog('Muted and blocked', form({class: 'row'}, add, word, h('button', {class: 'button primary'}, 'Mute')), list);
  show().catch((error) => fill(list, h('li', {class: 'form-error'}, messageOf(error))));
}
