// Each screen of the app is one of twinfeed's lists, with at most a header above it.
/** @import {FeedQuery, Notification, Scene} from '../client/index.js' */
/** @import {IconName} from '../common/icons.js' */
/** @import {Session} from './session.js' */
import {FeedView} from './feed-view.js';
import {FollowingView} from './following.js';
import {exploreHeader, profileHeader, tabs, tagHeader, threadHeader} from './headers.js';
import {listsScreen} from './lists.js';
import {SCENES} from './wording.js';

/** @typedef {(session: Session, params: Record<string, string>) => FeedView} Screen */

/** @type {Record<string, [string, FeedQuery]>} */
const PROFILE_TABS = {
  posts: ['Posts', {kind: 'posts'}], replies: ['Replies', {kind: 'replies'}], reposts: ['Reposts', {kind: 'reposts'}],
  media: ['Media', {media: 'any'}], pinned: ['Pinned', {pinned: true}],
};
const PEOPLE_LISTS = {followers: 'Followers', following: 'Following', likers: 'Liked by', reposters: 'Reposted by'};
const SAVED_TABS = {collects: 'Saved', likes: 'Liked', history: 'History'};

/** @type {(icon: IconName, title: string, text?: string) => import('./wording.js').Blank} */
const blank = (icon, title, text = '') => ({icon, title, text});

/**
 * @template {string} Key
 * @param {Record<Key, unknown>} choices
 * @param {string | undefined} wanted
 * @returns {Key} The first, unless the address names another.
 */
function choose(choices, wanted) {
  const keys = /** @type {Key[]} */ (Object.keys(choices));
  return keys.find((key) => key === wanted) ?? keys[0];
}

/**
 * @param {Scene} scene
 * @returns {Screen}
 */
function feedScreen(scene) {
  return (session, {tag}) => new FeedView(session, session.client.feed(scene, {tag}),
    tag ? {title: `#${tag}`, back: true, header: tagHeader(session, tag)} : {title: SCENES[scene].title});
}

/** @type {Screen} */
function post(session, {id, order = 'oldest'}) {
  const orders = tabs('post', [['Oldest', {id}], ['Newest', {id, order: 'newest'}], ['Top', {id, order: 'top'}]],
    (params) => (params.order ?? 'oldest') === order);
  const view = new FeedView(session, session.client.lists.replies(id, /** @type {FeedQuery} */ ({order})),
    {title: 'Post', back: true, header: threadHeader(session, id), tabs: orders, blank: blank('reply', 'No replies yet')});
  view.onPublished = (_, replyTo) => replyTo === id && view.feed.load();
  return view;
}

/** @type {Screen} */
function profile(session, {id = session.user.id, tab: wanted}) {
  const tab = choose(PROFILE_TABS, wanted);
  return new FeedView(session, session.client.feed('latest', {author: id, ...PROFILE_TABS[tab][1]}), {
    title: 'Profile', back: true, header: profileHeader(session, id), blank: blank('pen', 'Nothing to show here'),
    tabs: tabs('profile', Object.entries(PROFILE_TABS).map(([key, [label]]) => [label, {id, tab: key}]), (params) => params.tab === tab),
  });
}

/** @type {Screen} */
function saved(session, {tab: wanted}) {
  const tab = choose(SAVED_TABS, wanted);
  return new FeedView(session, tab === 'history' ? session.client.lists.history() : session.client.feed(tab), {
    title: SAVED_TABS[tab], blank: blank('bookmark', 'Nothing here yet', 'Only you can see this list.'),
    tabs: tabs('saved', Object.entries(SAVED_TABS).map(([key, label]) => [label, {tab: key}]), (params) => params.tab === tab),
  });
}

/** @type {Screen} */
function notifications(session) {
  const {client} = session;
  const view = new FeedView(session, client.lists.notifications(),
    {title: 'Notifications', blank: blank('bell', 'Nothing yet', 'Likes, replies, mentions and new followers show up here.')});
  /** @type {Notification | undefined} */
  let marked;
  view.feed.subscribe(({items: [newest]}) => {
    if (!newest?.unread || newest === marked) return;
    marked = newest;
    session.attempt('read notifications', () => client.lists.markNotificationsRead(newest.at));
  });
  return view;
}

/** @type {Record<string, Screen>} */
export const SCREENS = {
  'following': (session, {from, order}) => new FollowingView(session, /** @type {FeedQuery} */ ({from, order})),
  'for-you': feedScreen('for-you'),
  'hot': feedScreen('hot'),
  'latest': feedScreen('latest'),
  post, profile, saved, notifications,
  'lists': listsScreen,
  'explore': (session) => new FeedView(session, session.client.lists.suggestedPeople(),
    {title: 'Explore', header: exploreHeader(session), blank: blank('people', 'Nobody to suggest yet')}),
  'people': (session, {id, list: wanted}) => {
    const list = choose(PEOPLE_LISTS, wanted);
    const options = {title: PEOPLE_LISTS[list], back: true, blank: blank('people', 'Nobody yet')};
    return new FeedView(session, session.client.lists[list](id), options);
  },
  'quotes': (session, {id}) => new FeedView(session, session.client.lists.quotes(id),
    {title: 'Quotes', back: true, blank: blank('pen', 'No quotes yet')}),
  'similar': (session, {id}) => new FeedView(session, session.client.lists.similar(id),
    {title: 'More like this', back: true, blank: blank('compass', 'Nothing like it yet')}),
};
