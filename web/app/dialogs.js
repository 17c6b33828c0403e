/** @import {Post} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {route} from '../client/index.js';
import {fill, form, h, messageOf} from '../common/dom.js';
import {nameOf} from '../common/format.js';
import {dialog, toast} from '../common/overlays.js';
import {publish} from './backend.js';
import {avatar, quoted} from './content.js';

const USERS_SHOWN = 50;

/**
 * @param {Session} session
 * @param {{replyTo?: Post, quoteOf?: Post}} [about]
 */
export function compose(session, {replyTo, quoteOf} = {}) {
  const id = crypto.randomUUID();
  const text = h('textarea', {
    'name': 'text', 'rows': 4, 'required': true, 'autofocus': true, 'aria-label': 'Text', 'dir': 'auto',
    'placeholder': replyTo ? 'Write your reply' : 'What’s on your mind?',
    'onkeydown': (event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.target.form.requestSubmit(),
  });
  const audiences = Object.entries({public: 'Everyone', followers: 'Followers', self: 'Only me'});
  /** @param {Record<string, string>} fields */
  const send = async (fields) => {
    if (!fields.text.trim()) throw new Error('Write something first.');
    await publish(id, {...fields, authorId: session.user.id, replyTo: replyTo?.id, quoteOf: quoteOf?.id});
    panel.close();
    // Someone who replies is in the middle of reading, and keeps their place.
    if (!replyTo) session.reloadFollowing();
    toast('Posted.');
  };
  const panel = dialog(replyTo ? 'Reply' : 'New post', form({class: 'stack compose'}, send,
    replyTo && quoted(replyTo), text, quoteOf && quoted(quoteOf),
    h('div', {class: 'row'},
      h('select', {'name': 'audience', 'aria-label': 'Who can see it'}, audiences.map(([value, label]) => h('option', {value}, label))),
      h('span', {class: 'grow'}),
      h('button', {class: 'button primary'}, 'Post'))));
}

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

/** @param {import('./backend.js').User} user */
export function person(user) {
  return [avatar(user), h('span', {class: 'grow'}, h('b', {}, nameOf(user)), h('small', {}, user.about || `@${user.id}`))];
}

/** @param {Session} session */
export function manageMutes(session) {
  const {client, user, users} = session;
  const base = route`/api/users/${user.id}`;
  const list = h('ul', {class: 'people stack'});
  /**
   * @param {'PUT' | 'DELETE'} method
   * @param {string} path
   */
  const change = async (method, path) => {
    await session.changeMute(method, base + path);
    await show();
    word.focus();
  };
  /**
   * @param {string} label
   * @param {string} path
   */
  const row = (label, path) => h('li', {}, form({class: 'row'}, () => change('DELETE', path),
    h('span', {class: 'grow'}, label), h('button', {'class': 'button small', 'aria-label': `Unmute ${label}`}, 'Unmute')));
  const show = async () => {
    const [people, words] = await Promise.all([client.list(`${base}/mutes`), client.list(`${base}/muted-words`)]);
    const rows = [
      ...people.map(({targetId: id}) => row(nameOf(users.find((one) => one.id === id) ?? {id}), route`/mutes/${id}`)),
      ...words.map((muted) => row(`“${muted.word}”`, route`/muted-words/${muted.word}`)),
    ];
    fill(list, rows.length ? rows : h('li', {class: 'soft'}, 'You haven’t muted anyone or anything.'));
  };
  const word = h('input', {
    'class': 'grow', 'required': true, 'autofocus': true, 'aria-label': 'Word or phrase', 'placeholder': 'A word or phrase',
  });
  const add = async () => {
    await change('PUT', route`/muted-words/${word.value.trim()}`);
    word.value = '';
  };
  dialog('Muted people and words', form({class: 'row'}, add, word, h('button', {class: 'button primary'}, 'Mute')), list);
  show().catch((error) => fill(list, h('li', {class: 'form-error'}, messageOf(error))));
}
