/** @import {FeedQuery, Scene} from '../client/index.js' */
import {currentRoute, fill, h, routeTo} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {listUsers} from './backend.js';
import {compose, manageMutes, person, switchUser} from './dialogs.js';
import {FeedView} from './feed-view.js';
import {listenForShortcuts, shortcutList} from './keyboard.js';
import {Session} from './session.js';
import {SCENES} from './wording.js';

const TOPICS_SHOWN = 10;

// Without the list there is still a user to be, and the feed says what is wrong.
const users = await listUsers().catch(() => []);
const userId = sessionStorage.getItem('user') ?? users[0]?.id ?? 'you';
const session = new Session(users.find((user) => user.id === userId) ?? {id: userId}, users);

const scenes = /** @type {Scene[]} */ (Object.keys(SCENES));
/** The four feeds keep their lists and places. A tag's or a person's page lasts while it is open. */
const homes = Object.fromEntries(scenes.map((scene) => [scene, new FeedView(session, scene)]));
const links = scenes.map((scene) =>
  h('a', {class: 'nav-link', href: routeTo(scene)}, icon(SCENES[scene].icon), h('span', {}, SCENES[scene].title)));
const main = h('main');
const topics = h('section', {class: 'stack', hidden: true});
/** @type {FeedView | undefined} */
let view;

function navigate() {
  const {name, params} = currentRoute();
  const scene = scenes.find((known) => known === name) ?? 'following';
  if (view && view.feed.scene !== scene) view.saveMarker();
  view?.hide();
  if (view && view !== homes[view.feed.scene]) view.close();
  const {tag, author, from, order} = params;
  const query = /** @type {FeedQuery} */ ({tag, author, from, order});
  view = tag || author || from ? new FeedView(session, scene, query) : homes[scene];
  links.forEach((link, index) => link.setAttribute('aria-current', String(scenes[index] === scene)));
  view.show(main);
}

async function showTopics() {
  const {items} = await session.client.page('hot', {limit: 50});
  const tagged = Object.entries(Object.groupBy(items.flatMap((item) => item.post.tags), (tag) => tag));
  const commonest = tagged.sort(([, a = []], [, b = []]) => b.length - a.length).slice(0, TOPICS_SHOWN);
  topics.hidden = commonest.length === 0;
  fill(topics, h('h2', {}, 'Hot topics'),
    h('div', {class: 'row'}, commonest.map(([tag]) => h('a', {class: 'chip', href: routeTo('hot', {tag})}, `#${tag}`))));
}

const commands = {refresh: () => view?.refresh(), compose: () => compose(session), switchUser: () => switchUser(session)};

document.body.prepend(h('div', {class: 'shell'},
  h('header', {class: 'rail'},
    h('div', {class: 'brand'}, h('img', {src: '/static/common/logo.svg', alt: ''}), h('span', {}, 'twinfeed')),
    h('nav', {'aria-label': 'Feeds'}, links),
    h('button', {'class': 'nav-link mutes', 'aria-label': 'Muted', 'onclick': () => manageMutes(session)},
      icon('mute'), h('span', {}, 'Muted')),
    h('button', {'class': 'button primary write', 'aria-label': 'New post', 'onclick': commands.compose},
      icon('pen'), h('span', {}, 'New post')),
    h('button', {'class': 'person me', 'title': 'Switch user', 'aria-label': 'Switch user', 'onclick': commands.switchUser},
      person(session.user))),
  main,
  h('aside', {}, topics,
    h('section', {class: 'stack'}, h('h2', {}, 'Keyboard'), shortcutList()),
    h('p', {class: 'soft'}, 'A reference app. The demo’s people and posts are generated. ', h('a', {href: '/console'}, 'Console')))));

history.scrollRestoration = 'manual';
addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', () => document.hidden && view?.saveMarker());
listenForShortcuts(commands);
navigate();
session.client.watch(homes.following.feed, homes['for-you'].feed);
// The topics are an extra: when they fail, the feed beside them already says why.
showTopics().catch(() => {});
