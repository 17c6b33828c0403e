// Everything that users wrote reaches the page through here: as text, or as an address that is plainly http(s).
/** @import {Author, Media, Post} from '../client/index.js' */
import {h, routeTo} from '../common/dom.js';
import {age, fullTime, nameOf, webAddress} from '../common/format.js';
import {icon} from '../common/icons.js';

const LINK = /https?:\/\/[^\s<>"]*[^\s<>"'.,;:!?)]/u;
const HASHTAG = /(?<![\p{L}\p{N}_&/])#[\p{L}\p{M}\p{N}_]+/u;
const MENTION = /(?<![\p{L}\p{N}_/])@[\p{L}\p{N}_.-]*[\p{L}\p{N}_]/u;
const MARKED_UP = new RegExp(`(${LINK.source}|${HASHTAG.source}|${MENTION.source})`, 'u');
/** @type {Record<string, string>} */
const AUDIENCES = {self: 'Only you', followers: 'Followers', community: 'Members'};
const HUES = 8;

/** @param {string} tag */
export function tagLink(tag) {
  const bare = tag.replace(/^#/, '');
  return h('a', {href: routeTo('latest', {tag: bare})}, `#${bare}`);
}

/** @param {string} text */
function richText(text) {
  return text.split(MARKED_UP).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('#')) return tagLink(part);
    if (part.startsWith('@')) return h('a', {href: routeTo('profile', {id: part.slice(1)})}, part);
    const href = webAddress(part);
    return href ? h('a', {href, target: '_blank', rel: 'noopener noreferrer nofollow ugc'}, part) : part;
  });
}

/**
 * twinfeed does not read names from text, so the app says whom a post mentions.
 * @param {string} text
 */
export function mentionsIn(text) {
  const names = text.split(MARKED_UP).filter((part, index) => index % 2 === 1 && part.startsWith('@'));
  return [...new Set(names.map((name) => name.slice(1)))];
}

/** @param {Author} user */
export function avatar(user) {
  const initials = nameOf(user).trim().split(/\s+/, 2).map(([first]) => first).join('').toUpperCase();
  const hash = [...user.id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  const src = webAddress(user.avatarUrl);
  const picture = src && h('img', {src, alt: '', loading: 'lazy', onerror: (event) => event.target.remove()});
  const element = h('span', {'class': 'avatar', 'aria-hidden': true}, initials, picture);
  element.style.setProperty('--hue', String(hash % HUES * 360 / HUES + 20));
  return element;
}

/** @param {Post} post */
export function byline({id, author, publishedAt, audience = 'public'}) {
  return h('div', {class: 'byline'},
    h('a', {class: 'author', href: routeTo('profile', {id: author.id}), dir: 'auto'}, nameOf(author)),
    h('a', {class: 'when', href: routeTo('post', {id})},
      h('time', {datetime: publishedAt, title: fullTime(publishedAt)}, age(publishedAt))),
    audience !== 'public' && h('span', {class: 'audience'}, icon('lock'), AUDIENCES[audience]));
}

/** @param {Media} media */
function attachment({type, url, alt}) {
  const missing = h('div', {class: 'attachment missing'}, alt || 'This attachment can’t be shown.');
  const src = webAddress(url);
  if (!src) return missing;
  const common = {class: 'attachment', src, onerror: (/** @type {any} */ event) => event.target.replaceWith(missing)};
  if (type === 'video' || type === 'audio') return h(type, {...common, 'controls': true, 'preload': 'none', 'aria-label': alt});
  return h('img', {...common, alt: alt ?? '', loading: 'lazy'});
}

/**
 * @param {Post} post
 * @returns {import('../common/dom.js').Child[]}
 */
export function postBody({text = '', tags, media, language, quote, contentWarning}) {
  const written = new Set(text.toLowerCase().split(MARKED_UP));
  const otherTags = tags.filter((tag) => !written.has(`#${tag.toLowerCase().replace(/^#/, '')}`));
  const body = [
    text !== '' && h('p', {class: 'text', dir: 'auto', lang: language}, richText(text)),
    otherTags.length > 0 && h('p', {class: 'tags'}, otherTags.map(tagLink)),
    media.length > 0 && h('div', {class: 'media'}, media.map(attachment)),
    quote && quoted(quote),
  ];
  return contentWarning ? [h('details', {class: 'warning'}, h('summary', {dir: 'auto'}, contentWarning), body)] : body;
}

/** @param {Author & {about?: string}} user */
export function person(user) {
  return [avatar(user), h('span', {class: 'grow'}, h('b', {}, nameOf(user)), h('small', {}, user.about || `@${user.id}`))];
}

/** @param {NonNullable<Post['quote']>} post */
export function quoted(post) {
  if ('unavailable' in post) return h('blockquote', {class: 'quote soft'}, 'This post isn’t available.');
  return h('blockquote', {class: 'quote'}, byline(post), postBody(post));
}
