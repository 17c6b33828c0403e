/** @import {Entry} from '../client/index.js' */
/** @import {Choice} from './menu.js' */
/** @import {Session} from './session.js' */
import {fill, h, routeTo, setAttributes} from '../common/dom.js';
import {nameOf, shortCount} from '../common/format.js';
import {icon} from '../common/icons.js';
import {confirmFirst} from '../common/overlays.js';
import {avatar, byline, postBody} from './content.js';
import {compose} from './compose.js';
import {openMenu} from './menu.js';
import {personChoices} from './rows.js';
import {reasonFor} from './wording.js';

/** One post in a list. It is built once and then patched, so focus, selection and a playing video survive a like. */
export class Card {
  #entry;
  #session;
  #follow;
  #actions;
  #stopPlayers;

  /**
   * @param {Entry} entry
   * @param {Session} session
   */
  constructor(entry, session) {
    const {post} = this.#entry = entry;
    this.#session = session;
    this.#follow = h('button', {
      'class': 'button small follow',
      'aria-label': `Follow ${nameOf(post.author)}`,
      'onclick': () => session.people.follow(post.author, true, this.#entry.context),
    }, 'Follow');
    this.#actions = {
      reply: action('reply', 'reply', () => compose(session, {replyTo: post})),
      repost: action('repost', 'repost', () => session.toggleRepost(this.#entry)),
      like: action('like', 'heart', () => session.react(this.#entry, 'liked')),
      collect: action('collect', 'bookmark', () => session.react(this.#entry, 'collected')),
    };
    const more = h('button', {
      'class': 'icon-button more', 'aria-label': 'Post options', 'aria-haspopup': 'dialog',
      'onclick': (event) => openMenu(event.currentTarget, this.#choices()),
    }, icon('more'));
    const reason = reasonFor(entry);
    const label = `Post by ${nameOf(post.author)}`;
    /** @param {MouseEvent & {target: Element}} event */
    const onclick = ({target}) => {
      const elsewhere = target.closest('a, button, summary, video, audio') || !getSelection()?.isCollapsed;
      if (!elsewhere) location.assign(routeTo('post', {id: post.id}));
    };
    this.element = h('article', {'class': 'card', 'tabindex': -1, 'data-id': entry.id, 'aria-label': label, onclick},
      reason && h('p', {class: 'reason'}, icon(reason[0]), h('span', {}, reason[1])),
      avatar(post.author),
      h('div', {class: 'card-main'},
        h('header', {}, byline(post), this.#follow, more),
        post.replyTo && h('p', {class: 'replying'}, `In reply to ${post.replyingTo ? nameOf(post.replyingTo) : 'a post'}`),
        postBody(post),
        h('footer', {}, Object.values(this.#actions))));
    this.#stopPlayers = [...this.element.querySelectorAll('video, audio')].map((player) =>
      this.#trackUntilScrolledAway(/** @type {HTMLMediaElement} */ (player)));
  }

  /** @param {Entry} entry */
  update(entry) {
    const {viewer, post: {author, counts}} = this.#entry = entry;
    const noFollowButton = viewer.following || author.id === this.#session.user.id;
    if (noFollowButton && document.activeElement === this.#follow) this.element.focus({preventScroll: true});
    this.#follow.hidden = noFollowButton;
    showCount(this.#actions.reply, 'Reply', counts.comments);
    showCount(this.#actions.repost, 'Repost', counts.shares, Boolean(viewer.repostId));
    showCount(this.#actions.like, 'Like', counts.likes, viewer.liked);
    showCount(this.#actions.collect, 'Save', counts.collects, viewer.collected);
  }

  remove() {
    this.#stopPlayers.forEach((stop) => stop());
    this.element.remove();
  }

  /** @returns {Choice[]} */
  #choices() {
    const entry = this.#entry;
    const session = this.#session;
    const {author} = entry.post;
    /** @type {Choice} */
    const quote = ['pen', 'Quote', () => compose(session, {quoteOf: entry.post})];
    /** @type {Choice} */
    const similar = ['compass', 'More like this', () => location.assign(routeTo('similar', {id: entry.postId}))];
    const remove = () => confirmFirst('Delete', 'This post will be gone for good.', () => session.deletePost(entry));
    if (author.id === session.user.id) return [quote, similar, ['bin', 'Delete', remove]];
    const {following} = entry.viewer;
    return [
      ['less', 'Show less like this', () => session.giveFeedback(entry, 'showLess', 'You’ll see less like this.')],
      ['plus', 'Show more like this', () => session.giveFeedback(entry, 'showMore', 'You’ll see more like this.')],
      quote, similar,
      ['people', `${following ? 'Unfollow' : 'Follow'} ${nameOf(author)}`, () => session.people.follow(author, !following, entry.context)],
      ...personChoices(session, author),
      ['flag', 'Report', () => session.giveFeedback(entry, 'report', 'Reported. Thank you.')],
    ];
  }

  /** @param {HTMLMediaElement} player */
  #trackUntilScrolledAway(player) {
    const start = () => this.#session.client.trackPlayer(player, this.#entry.context);
    let stop = start();
    const observer = new IntersectionObserver(([{isIntersecting}]) => {
      if (isIntersecting) return;
      player.pause();
      stop();
      stop = start();
    });
    observer.observe(player);
    return () => {
      observer.disconnect();
      stop();
    };
  }
}

/**
 * @param {string} kind
 * @param {import('../common/icons.js').IconName} symbol
 * @param {() => unknown} onclick
 */
function action(kind, symbol, onclick) {
  return h('button', {class: `action ${kind}`, onclick}, icon(symbol), h('span'));
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} label
 * @param {number} count
 * @param {boolean} [pressed]
 */
function showCount(button, label, count, pressed) {
  const description = `${label}, ${count}`;
  setAttributes(button, {'aria-pressed': pressed});
  if (button.ariaLabel === description) return;
  setAttributes(button, {'aria-label': description, 'title': label});
  fill(button.children[1], count > 0 && shortCount(count));
}
