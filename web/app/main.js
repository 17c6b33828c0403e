/** @import {IconName} from '../common/icons.js' */
import {fill, h, ignoreRepeatedClicks, routeTo} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {listUsers} from './backend.js';
import {compose} from './compose.js';
import {person} from './content.js';
import {manageMutes, switchUser} from './dialogs.js';
import {tagChips} from './headers.js';
import {listenForShortcuts, shortcutList} from './keyboard.js';
import {openMenu} from './menu.js';
import {Router} from './router.js';
import {Session} from './session.js';
import {SCENES} from './wording.js';

const TRENDS_SHOWN = 10;
const MOST_ON_BADGE = 99;

/** @type {Record<string, {title: string, icon: IconName}>} */
const PLACES = {
  explore: {title: 'Explore', icon: 'compass'},
  notifications: {title: 'Notifications', icon: 'bell'},
  saved: {title: 'Saved', icon: 'bookmark'},
  lists: {title: 'Lists', icon: 'list'},
};

// Without the list there is still a user to be, and the feed says what is wrong.
const users = await listUsers().catch(() => []);
const session = new Session(sessionStorage.getItem('user') ?? users[0]?.id ?? 'you', users);
const main = h('main');
const router = new Router(session, main);
const trends = h('section', {class: 'stack', hidden: true});
const badge = h('b', {class: 'badge', hidden: true});
const links = Object.fromEntries(Object.entries({...SCENES, ...PLACES}).map(([name, {title, icon: symbol}]) => [name,
  h('a', {class: 'nav-link', href: routeTo(name), title}, icon(symbol), h('span', {}, title), name === 'notifications' && badge)]));

function navigate() {
  const current = router.navigate();
  for (const [name, link] of Object.entries(links)) link.ariaCurrent = String(name === current);
}

async function showTrends() {
  const tags = (await session.client.lists.trendingTags()).slice(0, TRENDS_SHOWN).map(({tag}) => tag);
  trends.hidden = tags.length === 0;
  fill(trends, h('h2', {}, 'Trending'), tagChips(tags));
}

const commands = {refresh: () => router.view?.refresh(), compose: () => compose(session), switchUser: () => switchUser(session)};

/** @param {{currentTarget: HTMLElement}} event */
const openOwnMenu = ({currentTarget}) => openMenu(currentTarget, [
  ['people', 'Your profile', () => location.assign(routeTo('profile', {id: session.user.id}))],
  ['mute', 'Muted and blocked', () => manageMutes(session)],
  ['refresh', 'Switch user', commands.switchUser],
]);

document.body.prepend(h('div', {class: 'shell'},
  h('header', {class: 'rail'},
    h('div', {class: 'brand'}, h('img', {src: '/static/common/logo.svg', alt: ''}), h('span', {}, 'twinfeed')),
    h('nav', {'class': 'feeds', 'aria-label': 'Feeds'}, Object.keys(SCENES).map((name) => links[name])),
    h('nav', {'class': 'places', 'aria-label': 'More'}, Object.keys(PLACES).map((name) => links[name])),
    h('button', {'class': 'button primary write', 'aria-label': 'New post', 'onclick': commands.compose},
      icon('pen'), h('span', {}, 'New post')),
    h('button', {'class': 'person me', 'aria-label': 'Your account', 'aria-haspopup': 'dialog', 'onclick': openOwnMenu},
      person(session.user))),
  main,
  h('aside', {}, trends,
    h('section', {class: 'stack'}, h('h2', {}, 'Keyboard'), shortcutList()),
    h('p', {class: 'soft'}, 'A reference app. The demo’s people and posts are generated. ', h('a', {href: '/console'}, 'Console')))));

const unread = session.client.lists.notifications({limit: 1});
unread.subscribe(({unreadCount}) => {
  fill(badge, unreadCount > MOST_ON_BADGE ? `${MOST_ON_BADGE}+` : unreadCount).hidden = unreadCount === 0;
});

addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', () => document.hidden && router.view?.leave());
ignoreRepeatedClicks();
listenForShortcuts(commands);
navigate();
unread.load();
session.client.watch(router.homes.following.feed, router.homes['for-you'].feed, unread);
// The trends are an extra: when they fail, the feed beside them already says why.
showTrends().catch(() => {});
