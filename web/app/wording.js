/** @import {Condition, Entry, Reason, Scene, TwinfeedError} from '../client/index.js' */
/** @import {IconName} from '../common/icons.js' */
import {nameOf, plural} from '../common/format.js';

/** @type {Record<Scene, {title: string, icon: IconName}>} */
export const SCENES = {
  'following': {title: 'Following', icon: 'people'},
  'for-you': {title: 'For You', icon: 'spark'},
  'hot': {title: 'Hot', icon: 'flame'},
  'latest': {title: 'Latest', icon: 'clock'},
};

/** A line above a list that has posts. @type {Partial<Record<Condition, string>>} */
export const NOTICES = {
  COLD_START: 'You’re new here, so these are posts that many people enjoy. Like a few and this feed becomes yours.',
  FALLBACK: 'Nothing is lined up here just yet, so here is what others are reading.',
};

/** @typedef {{icon: IconName, title: string, text: string, link?: [string, string]}} Blank */

/** @type {Blank} */
const NO_POSTS = {icon: 'pen', title: 'No posts yet', text: 'When someone posts, it will show up here.'};

/** @type {Partial<Record<Condition, Blank>>} */
const BLANKS = {
  NO_FOLLOWS: {
    icon: 'people', title: 'You don’t follow anyone yet', link: ['explore', 'Find people'],
    text: 'Follow a few people and their posts will appear here, newest first.',
  },
  ALL_SEEN: {
    icon: 'check', title: 'You’ve seen it all', link: ['latest', 'Browse Latest'],
    text: 'There is nothing new for you right now. Come back a little later.',
  },
};

/** @param {Condition | undefined} condition */
export function blankFor(condition) {
  return BLANKS[condition ?? 'OK'] ?? NO_POSTS;
}

export const MANY_HIDDEN = 'Your mutes and settings hid a long run of posts. There are more beyond them.';
export const DEGRADED = 'Part of the service is having trouble, so you may meet posts that you have seen before.';

/** @param {TwinfeedError} error */
export function outage({code, status, message}) {
  if (status === 0) return 'We can’t reach the server. Check your connection.';
  if (code === 'RATE_LIMITED') return 'That was a lot at once. Give it a moment.';
  if (status >= 500) return 'The trouble is on our side, and nothing of yours is lost.';
  return message;
}

/** @type {Record<Reason, [IconName, string]>} */
const REASONS = {
  FOLLOWING: ['people', 'From someone you follow'],
  INTEREST: ['spark', 'Matches your interests'],
  SIMILAR: ['heart', 'Like posts you enjoyed'],
  NETWORK: ['people', 'Popular in your network'],
  COMMUNITY: ['people', 'From your community'],
  TREND: ['flame', 'Trending now'],
  EXPLORATION: ['spark', 'Something different'],
  LATEST: ['clock', 'Recently posted'],
  FEATURED: ['star', 'Featured'],
  EXTERNAL: ['spark', 'Picked for you'],
  LOCAL: ['flag', 'From your region'],
  TAG: ['spark', 'From a tag you follow'],
  HISTORY: ['clock', 'You viewed this'],
};

/**
 * Says why a card is there, unless the feed's name already does.
 * @param {Entry} entry
 * @returns {[IconName, string] | undefined}
 */
export function reasonFor({reason, reasonTag, repostedBy: [reposter, ...others], context}) {
  if (reposter) return ['repost', `${nameOf(reposter)}${others.length ? ` and ${plural(others.length, 'other')}` : ''} reposted`];
  if (context.scene !== 'for-you' && !['FEATURED', 'TAG'].includes(reason)) return undefined;
  return reasonTag && reason === 'INTEREST' ? ['spark', `Because you like #${reasonTag}`] : REASONS[reason];
}
