// The rows that are not posts. Like a Card, each has an element, `update` and `remove`.
/** @import {Author, Notification, Person} from '../client/index.js' */
/** @import {IconName} from '../common/icons.js' */
/** @import {Session} from './session.js' */
import {fill, h, routeTo} from '../common/dom.js';
import {age, nameOf, plural} from '../common/format.js';
import {icon} from '../common/icons.js';
import {person} from './content.js';

/** @type {Record<Notification['type'], [IconName, string]>} */
const DEEDS = {
  like: ['heart', 'liked your post'], repost: ['repost', 'reposted your post'], follow: ['people', 'followed you'],
  reply: ['reply', 'replied'], quote: ['pen', 'quoted you'], mention: ['bell', 'mentioned you'],
};

/**
 * @param {Session} session
 * @param {Author} user
 * @returns {import('./menu.js').Choice[]}
 */
export function personChoices({people}, user) {
  return [
    ['mute', `Mute ${nameOf(user)}`, () => people.silence('mutes', user)],
    ['block', `Block ${nameOf(user)}`, () => people.silence('blocks', user)],
  ];
}

export class PersonRow {
  #person;

  /**
   * @param {Person} first
   * @param {Session} session
   */
  constructor(first, session) {
    this.#person = first;
    this.followButton = h('button', {
      class: 'button small', hidden: first.id === session.user.id,
      onclick: () => session.people.follow(first, !this.#person.viewer.following),
    });
    const about = first.reason === 'NETWORK' ? 'Followed by people you follow' : plural(first.counts.followers, 'follower');
    this.element = h('article', {'class': 'person-row row', 'tabindex': -1, 'data-id': first.id},
      h('a', {class: 'person grow', href: routeTo('profile', {id: first.id})}, person({...first, about})), this.followButton);
    this.update(first);
  }

  /** @param {Person} latest */
  update(latest) {
    this.#person = latest;
    fill(this.followButton, latest.viewer.following ? 'Unfollow' : 'Follow').classList.toggle('primary', !latest.viewer.following);
  }

  remove() {
    this.element.remove();
  }
}

export class NotificationRow {
  /** @param {Notification} notification */
  constructor({id, type, at, actors: [actor], actorCount, post, unread}) {
    const [symbol, deed] = DEEDS[type];
    const others = actorCount > 1 ? ` and ${plural(actorCount - 1, 'other')}` : '';
    this.element = h('article', {'class': `notification ${unread ? 'unread' : ''}`, 'tabindex': -1, 'data-id': id},
      h('a', {href: post ? routeTo('post', {id: post.id}) : routeTo('profile', {id: actor.id})}, icon(symbol),
        h('span', {}, h('b', {dir: 'auto'}, nameOf(actor)), `${others} ${deed}`),
        h('time', {class: 'soft', datetime: at}, age(at)),
        post && h('p', {class: 'soft', dir: 'auto'}, post.contentWarning || post.text)));
  }

  update() {}

  remove() {
    this.element.remove();
  }
}
