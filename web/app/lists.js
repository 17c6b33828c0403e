/** @import {Session} from './session.js' */
import {route} from '../client/index.js';
import {form, h, routeTo} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {confirmFirst, dialog} from '../common/overlays.js';
import {FeedView} from './feed-view.js';
import {loading, tabs} from './headers.js';

/** @typedef {{id: string, name?: string, members: string[], tags: string[]}} UserList */

/** @param {string} typed */
const words = (typed) => typed.split(/[\s,]+/).map((word) => word.replace(/^[@#]/, '')).filter(Boolean);

/**
 * The user's lists, and the posts of one.
 * @param {Session} session
 * @param {Record<string, string>} params
 */
export function listsScreen(session, {id}) {
  const {client, user} = session;
  const header = loading('lists', async (view) => {
    /** @type {UserList[]} */
    const lists = await client.list(route`/api/users/${user.id}/lists`);
    const open = lists.find((list) => list.id === id);
    if (!id && lists.length > 0) location.replace(routeTo('lists', {id: lists[0].id}));
    const chips = tabs('lists', lists.map((list) => [list.name || list.id, {id: list.id}]), (params) => params.id === id);
    chips.append(h('span', {class: 'grow'}),
      open ? h('button', {class: 'button small', onclick: () => edit(session, open, () => view.load())}, 'Edit') : '',
      h('button', {class: 'button small', onclick: () => edit(session)}, icon('plus'), 'New list'));
    return chips;
  });
  const blank = /** @type {const} */ ({
    icon: 'list', title: id ? 'No posts yet' : 'No lists yet', text: 'A list is a feed of the people and tags that you choose.',
  });
  return new FeedView(session, client.feed('list', {id}), {title: 'Lists', header, blank, listless: !id});
}

/**
 * @param {Session} session
 * @param {UserList} [list]
 * @param {() => unknown} [onSaved]
 */
function edit({client, user}, list, onSaved) {
  const id = list?.id ?? crypto.randomUUID();
  const path = route`/api/users/${user.id}/lists/${id}`;
  /** @param {Record<string, string>} fields */
  const save = async ({name, members, tags}) => {
    await client.request('PUT', path, {body: {name, members: words(members), tags: words(tags)}});
    panel.close();
    location.assign(routeTo('lists', {id}));
    onSaved?.();
  };
  const remove = () => confirmFirst('Delete', 'The list will be gone. Its people stay followed.', async () => {
    await client.request('DELETE', path);
    panel.close();
    location.assign(routeTo('lists'));
  });
  /** @type {(label: string, name: string, value: string | undefined) => HTMLElement} */
  const field = (label, name, value) => h('label', {class: 'stack field'}, label, h('input', {name, value, required: name === 'name'}));
  const panel = dialog(list ? 'Edit list' : 'New list', form({class: 'stack'}, save,
    field('Name', 'name', list?.name),
    field('People, by id', 'members', list?.members.join(', ')),
    field('Tags', 'tags', list?.tags.join(', ')),
    h('div', {class: 'row'}, h('button', {class: 'button primary'}, 'Save'),
      list && h('button', {class: 'button', type: 'button', onclick: remove}, 'Delete'))));
}
