/** @import {Item, Transport} from '../client/index.js' */
import {route, TwinfeedError} from '../client/index.js';
import {h} from '../common/dom.js';
import {age, nameOf} from '../common/format.js';

/** @typedef {{authorId: string, text?: string, hidden: boolean}} PostRecord */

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
