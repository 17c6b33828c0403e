/** @import {Scene} from '../client/index.js' */
import {Feed, route} from '../client/index.js';
import {fill, form, h, routeTo} from '../common/dom.js';
import {fullTime, nameOf} from '../common/format.js';
import {toast} from '../common/overlays.js';
import {showExplanation} from './explain.js';
import {itemExcerpt} from './posts.js';
import {actionButton, badge, bar, code, feedNames, field, NONE, number, region, SCENE_NAMES, section, table} from './widgets.js';

/**
 * @typedef {import('../client/index.js').Transport} Transport
 * @typedef {{name: string, weight: number}} Interest
 * @typedef {{scene: Scene, feedVersion: string, generatedAt: string, builds: number, stored: boolean, candidates: number,
 *   degraded: string[]}} Version
 * @typedef {{id: string, name: string, known: boolean, deleted: boolean, variant?: string, follows: number, blocks: number,
 *   mutes: number, communities: number, settings: {interests: string[], languages: string[], region: string},
 *   versions: Version[], profile: Record<keyof typeof INTERESTS, Interest[]> & {posts: number}}} Viewer
 */

const INTERESTS = {tags: 'Tags', categories: 'Categories', terms: 'Words', authors: 'Authors', avoided: 'Avoids'};
const REBUILD_TIMEOUT_MS = 120_000;

/**
 * @param {Transport} api
 * @param {Record<string, string>} params
 * @param {AbortSignal} leaving
 */
export function viewers(api, {id, scene = 'for-you'}, leaving) {
  const lookUp = form({class: 'box fields'}, (fields) => location.assign(routeTo('viewers', {id: fields.id, scene})),
    field('User id', h('input', {name: 'id', value: id, required: true})), h('button', {class: 'button primary'}, 'Look up'));
  if (!id) return [lookUp, h('p', {class: 'soft'}, 'See anyone’s feeds, versions and interests, and why a post is or is not shown.')];

  const feed = new Feed(api, scene, {viewer: id}, () => {});
  leaving.addEventListener('abort', () => feed.close());
  // Reading a feed may build its version, so the versions are read afterwards.
  let loading = feed.load();
  const about = region(async () => {
    await loading;
    return describe(await api.request('GET', route`/api/admin/viewers/${id}`));
  });
  const rebuild = async () => {
    const body = {viewer: id, scene: feed.scene};
    const {feedVersion} = await api.request('POST', '/api/admin/rebuild', {body, timeoutMs: REBUILD_TIMEOUT_MS});
    loading = feed.load();
    await about.reload();
    toast(`Built ${feedVersion}.`);
  };
  const explain = (/** @type {string} */ postId) => showExplanation(api, {viewer: id, scene: feed.scene, postId});
  const list = h('div', {class: 'stack'}, h('p', {class: 'soft loading'}, 'Loading…'));
  feed.subscribe(() => fill(list, listing(feed, explain)));
  const choices = region(async () => h('nav', {'class': 'row choices', 'aria-label': 'Scene'},
    Object.entries(await feedNames(api)).map(([key, name]) =>
      h('a', {'class': 'chip', 'href': routeTo('viewers', {id, scene: key}), 'aria-current': key === feed.scene}, name))));
  choices.element.classList.add('grow');
  return [lookUp, h('div', {class: 'split'},
    h('section', {class: 'box stack'},
      h('div', {class: 'row'},
        choices.element,
        feed.scene !== 'latest' && actionButton(feed.scene === 'hot' ? 'Rebuild for everyone' : 'Rebuild', rebuild)),
      form({class: 'fields'}, ({postId}) => explain(postId),
        field('Missing a post? Its id', h('input', {name: 'postId', required: true})), h('button', {class: 'button'}, 'Explain')),
      list),
    about.element)];
}

/**
 * @param {Feed} feed
 * @param {(postId: string) => void} explain
 */
function listing(feed, explain) {
  const {items, loaded, condition = 'OK', degraded, feedVersion, hasMore, failure} = feed.state;
  return [
    loaded && h('p', {class: 'row'}, badge(condition, condition === 'OK' ? 'good' : 'warn'),
      degraded.map((part) => badge(`Degraded: ${part}`, 'bad')), feedVersion ? code(feedVersion) : null),
    loaded && table(['#', 'Post', 'Reason', ''], items.map((item) => [
      item.context.position, itemExcerpt(item), badge(item.reason),
      h('button', {class: 'button small why', onclick: () => explain(item.postId)}, 'Why?'),
    ]), 'No posts.'),
    failure && h('p', {class: 'failure', role: 'alert'}, failure.error.message),
    hasMore && actionButton('Next page', () => feed.loadMore()),
  ];
}

/** @param {Viewer} viewer */
function describe(viewer) {
  const {settings, profile} = viewer;
  const facts = {
    'Follows': number(viewer.follows), 'Blocks, both ways': number(viewer.blocks), 'Mutes': number(viewer.mutes),
    'Communities': number(viewer.communities), 'Posts acted on': number(profile.posts), 'Chosen interests': settings.interests.join(', '),
    'Languages': settings.languages.join(', '), 'Region': settings.region, 'Experiment': viewer.variant,
  };
  const lists = /** @type {(keyof typeof INTERESTS)[]} */ (Object.keys(INTERESTS)).filter((kind) => profile[kind].length > 0);
  return [
    section(nameOf(viewer),
      (viewer.deleted || !viewer.known) && h('p', {}, badge(viewer.deleted ? 'Deleted' : 'No user record has this id', 'warn')),
      h('dl', {class: 'facts'}, Object.entries(facts).flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value || NONE)]))),
    section('Active versions', table(['Scene', 'Built', 'Posts', 'Builds'], viewer.versions.map((version) => [
      h('b', {title: version.feedVersion}, SCENE_NAMES[version.scene] ?? version.scene), fullTime(version.generatedAt),
      [version.stored ? number(version.candidates) : badge('Lost', 'bad'), ...version.degraded.map((part) => badge(part, 'warn'))],
      number(version.builds),
    ]), 'None has been built.')),
    section('Profile', lists.length === 0 ? h('p', {class: 'soft'}, 'Nothing has been learned yet.') : lists.flatMap((kind) => {
      const largest = Math.max(...profile[kind].map(({weight}) => Math.abs(weight)));
      return [h('h3', {}, INTERESTS[kind]), h('dl', {class: 'facts'}, profile[kind].flatMap(({name, weight}) =>
        [h('dt', {}, name), h('dd', {title: number(weight)}, bar(weight, largest))]))];
    })),
  ];
}
