/** @import {Transport} from '../client/index.js' */
import {route} from '../client/index.js';
import {h, routeTo} from '../common/dom.js';
import {inFull, readPost} from './posts.js';
import {actionButton, badge, number, region, section, table} from './widgets.js';

/**
 * @param {Transport} api
 * @param {Record<string, string>} params
 */
export function reports(api, {cursor}) {
  /** @param {{postId: string, reports: number}} report */
  const row = async ({postId, reports: count}) => {
    const post = await readPost(api, postId);
    const change = (/** @type {object} */ body) => async () => {
      await api.request('PUT', route`/api/posts/${postId}`, {body});
      await list.reload();
    };
    return [
      h('b', {}, number(count)), await inFull(api, postId, post), post && (post.hidden ? badge('Hidden', 'warn') : badge('Visible')),
      post && h('div', {class: 'row'},
        actionButton(post.hidden ? 'Show again' : 'Hide', change({hidden: !post.hidden})),
        actionButton('Dismiss', change({dismissedReports: count}))),
    ];
  };
  const list = region(async () => {
    const {items, nextCursor} = await api.request('GET', '/api/admin/reports', {query: {cursor}});
    return [
      table(['Reports', 'Post', 'State', ''], await Promise.all(items.map(row)),
        'No report is waiting. A dismissed post returns if it gets another.'),
      nextCursor && h('a', {href: routeTo('reports', {cursor: nextCursor})}, 'Next page'),
    ];
  });
  return [section('Most reported first', list.element)];
}
