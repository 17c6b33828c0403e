/** @import {Item, Media, Transport} from '../client/index.js' */
import {route, TwinfeedError} from '../client/index.js';
import {h} from '../common/dom.js';
import {age, nameOf, webAddress} from '../common/format.js';

/**
 * @typedef {{authorId: string, text?: string, contentWarning?: string, media?: Media[], hidden: boolean,
 *   repostOf?: string, quoteOf?: string, replyTo?: string}} PostRecord
 */

/**
 * Reads a post as it was written, whoever may see it. It is undefined when unknown or deleted.
 * @param {Transport} api
 * @param {string} id
 * @returns {Promise<PostRecord | undefined>}
 */
export function readPost(api, id) {
  return api.request('GET', route`/api/posts/${id}`).catch((error) => {
    if (!(error instanceof TwinfeedError && error.code === 'NOT_FOUND')) throw error;
  });
}

/**
 * @param {string} about
 * @param {string | undefined} text
 */
function excerpt(about, text) {
  return h('div', {class: 'prose'}, h('small', {class: 'soft'}, about), h('p', {class: 'excerpt', dir: 'auto', title: text}, text));
}

/** @param {Item} item */
export function itemExcerpt({post}) {
  return excerpt(`${nameOf(post.author)} · ${age(post.publishedAt)} · ${post.id}`, post.text);
}

/**
 * @param {string} id
 * @param {PostRecord | undefined} post
 */
export function recordExcerpt(id, post) {
  return post ? excerpt(`${post.authorId} · ${id}`, post.text) : excerpt(id, 'This post is unknown or deleted.');
}

/**
 * A picture is fetched only when asked for, since that tells its host who is looking.
 * @param {Media} media
 */
function attachment({type = 'image', url, alt}) {
  const src = webAddress(url);
  const show = (/** @type {any} */ event) => event.target.replaceWith(h('img', {src, alt: alt ?? ''}));
  const link = src ? h('a', {href: src, target: '_blank', rel: 'noopener noreferrer'}, url) : url;
  return h('div', {}, h('p', {class: 'soft'}, `${type}: `, link, alt && ` (${alt})`),
    src && type === 'image' && h('button', {class: 'button small', onclick: show}, 'Show picture'));
}

/**
 * @param {string} about
 * @param {PostRecord | undefined} post
 */
function whole(about, post) {
  if (!post) return [excerpt(about, 'This post is unknown or deleted.')];
  const text = [post.contentWarning && `Content warning: ${post.contentWarning}`, post.text].filter(Boolean).join('\n');
  return [
    h('small', {class: 'soft'}, `${about} by ${post.authorId}`), h('p', {class: 'whole', dir: 'auto'}, text),
    ...(post.media ?? []).map(attachment),
  ];
}

/**
 * All that a moderator needs in order to judge a post: its whole text, its media, and the posts that it refers to.
 * @param {Transport} api
 * @param {string} id
 * @param {PostRecord | undefined} post
 */
export async function inFull(api, id, post) {
  const references = Object.entries({'Reposts': post?.repostOf, 'Quotes': post?.quoteOf, 'Answers': post?.replyTo});
  const referred = await Promise.all(references.map(async ([how, other]) =>
    other ? h('blockquote', {}, whole(`${how} ${other}`, await readPost(api, other))) : null));
  return h('div', {class: 'prose'}, whole(id, post), referred);
}
