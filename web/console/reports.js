/** @import {Transport} from '../client/index.js' */
import {route} from '../client/index.js';
import {h, routeTo} from '../common/dom.js';
import {readPost, recordExcerpt} from './posts.js';
import {actionButton, badge, number, region, section, table} from './widgets.js';

/**
 * @param {Transport} api
 * @param {Record<string, string>} params
 */
export function reports(api, {cursor}) {
  /** @param {{postId: string, reports: number}} report */
  const row = async ({postId, reports: count}) => {
    const post = await readPost(api, postId);
    const toggle = async () => {
      await api.request('PUT', route`/api/posts/${postId}`, {body: {hidden: !post?.hidden}});
      await list.reload();
    };
    return [
      h('b', {}, number(count)), recordExcerpt(postId, post), post && (post.hidden ? badge('Hidden', 'warn') : badge('Visible')),
      post && actionButton(post.hidden ? 'Show again' : 'Hide', toggle),
    ];
  };
  const list = region(async () => {
    const {items, nextCursor} = await api.request('GET', '/api/admin/reports', {query: {cursor}});
    return [
      table(['Reports', 'Post', 'State', ''], await Promise.all(items.map(row)), 'Nobody has reported a post.'),
      nextCursor && h('a', {href: routeTo('reports', {cursor: nextCursor})}, 'Next page'),
    ];
  });
  return [section('Most reported first', list.element)];
}
