// What screens have above their lists.
/** @import {Entry, Person} from '../client/index.js' */
/** @import {Child} from '../common/dom.js' */
/** @import {FeedView, Header} from './feed-view.js' */
/** @import {Session} from './session.js' */
import {route} from '../client/index.js';
import {fill, h, messageOf, routeTo} from '../common/dom.js';
import {nameOf, plural} from '../common/format.js';
import {icon} from '../common/icons.js';
import {CardList} from './card-list.js';
import {avatar} from './content.js';
import {openMenu} from './menu.js';
import {personChoices, PersonRow} from './rows.js';

/**
 * @param {string} screen
 * @param {[string, Record<string, string>][]} choices Labels, with the screen's parameters.
 * @param {(params: Record<string, string>) => boolean} isCurrent
 */
export function tabs(screen, choices, isCurrent) {
  return h('nav', {'class': 'ways row', 'aria-label': 'Views'}, choices.map(([label, params]) =>
    h('a', {'class': 'chip', 'href': routeTo(screen, params), 'aria-current': isCurrent(params)}, label)));
}

/**
 * A header that shows its own failure, unless the list below it already says that there is no such thing.
 * @param {string} className
 * @param {(view: FeedView) => Promise<Child | Child[]>} content
 * @returns {Header}
 */
export function loading(className, content) {
  const element = h('div', {class: className});
  const failure = (/** @type {any} */ error) => error.status !== 404 && h('p', {class: 'form-error', role: 'alert'}, messageOf(error));
  return {element, load: async (view) => void fill(element, await content(view).catch(failure))};
}

/**
 * @param {Session} session
 * @param {string} id
 * @returns {Header}
 */
export function profileHeader(session, id) {
  /** @type {Person | undefined} */
  let person;
  /** @type {PersonRow | undefined} */
  let row;
  const header = loading('profile', async (view) => {
    const shown = person = await session.client.lists.person(id);
    row = new PersonRow(shown, session);
    view.retitle(nameOf(shown));
    const more = h('button', {
      'class': 'icon-button', 'aria-label': 'Options', 'hidden': id === session.user.id,
      'onclick': (event) => openMenu(event.currentTarget, personChoices(session, shown)),
    }, icon('more'));
    const {counts, viewer} = shown;
    return [
      h('div', {class: 'row'}, avatar(shown), h('span', {class: 'grow'}), more, row.followButton),
      h('h2', {dir: 'auto'}, nameOf(shown)),
      h('p', {class: 'soft'}, [`@${id}`, shown.private && 'Private', viewer.followedBy && 'Follows you'].filter(Boolean).join(' · ')),
      h('p', {class: 'counts'}, h('span', {}, plural(counts.posts, 'post')),
        h('a', {href: routeTo('people', {list: 'followers', id})}, plural(counts.followers, 'follower')),
        h('a', {href: routeTo('people', {list: 'following', id})}, `${counts.following} following`)),
    ];
  });
  return {...header, update: (change) => person && row?.update(person = change(person))};
}

/**
 * The posts above one, and then itself.
 * @param {Session} session
 * @param {string} id
 * @returns {Header}
 */
export function threadHeader(session, id) {
  const list = new CardList(session);
  /** @type {Entry[]} */
  let entries = [];
  const render = () => list.render(entries.filter((entry) => !session.people.conceals(entry, 'thread')));
  const header = loading('thread', async () => {
    const items = await session.client.lists.thread(id);
    entries = items.flatMap((item) => 'postId' in item ? {...item, context: {postId: item.postId, scene: 'thread'}} : []);
    render();
    return [
      entries.length < items.length && h('p', {class: 'gap soft'}, 'Some earlier posts aren’t available.'), list.element,
      h('p', {class: 'counts'},
        h('a', {href: routeTo('people', {list: 'likers', id})}, 'Likes'),
        h('a', {href: routeTo('people', {list: 'reposters', id})}, 'Reposts'),
        h('a', {href: routeTo('quotes', {id})}, 'Quotes'), h('a', {href: routeTo('similar', {id})}, 'More like this')),
    ];
  });
  const update = (/** @type {(entry: Entry) => Entry | null} */ change) => {
    entries = entries.flatMap((entry) => change(entry) ?? []);
    render();
  };
  return {...header, update, close: () => list.close()};
}

/**
 * @param {Session} session
 * @param {string} tag
 */
export function tagHeader(session, tag) {
  const path = route`/api/users/${session.user.id}/followed-tags/${tag}`;
  return loading('ways row', async () => {
    let followed = await session.client.request('GET', path).then(() => true, (error) => error.status !== 404 && Promise.reject(error));
    const label = () => `${followed ? 'Unfollow' : 'Follow'} #${tag}`;
    const toggle = () => session.attempt(path, async () => {
      await session.client.request(followed ? 'DELETE' : 'PUT', path, {body: followed ? undefined : {}});
      followed = !followed;
      fill(button, label());
      session.reloadFollowing();
    });
    const button = h('button', {class: 'button small', onclick: toggle}, label());
    return button;
  });
}

/** @param {string[]} tags */
export function tagChips(tags) {
  return h('div', {class: 'row'}, tags.map((tag) => h('a', {class: 'chip', href: routeTo('latest', {tag})}, `#${tag}`)));
}

/** @param {Session} session */
export function exploreHeader({client, user}) {
  return loading('explore stack', async () => {
    const [trends, followed] = await Promise.all([client.lists.trendingTags(), client.list(route`/api/users/${user.id}/followed-tags`)]);
    /** @type {(title: string, tags: {tag: string}[], none: string) => Child[]} */
    const group = (title, tags, none) =>
      [h('h2', {}, title), tags.length > 0 ? tagChips(tags.map(({tag}) => tag)) : h('p', {class: 'soft'}, none)];
    return [
      ...group('Trending', trends, 'No tag stands out today.'),
      ...group('Tags you follow', followed, 'Open a tag to follow it.'),
      h('h2', {}, 'People to follow'),
    ];
  });
}
