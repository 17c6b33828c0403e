/** @import {Transport} from '../client/index.js' */
/** @import {Figure} from './widgets.js' */
import {h, routeTo} from '../common/dom.js';
import {fullTime, plural} from '../common/format.js';
import {icon} from '../common/icons.js';
import {toast} from '../common/overlays.js';
import {chart} from './chart.js';
import {
  actionButton, badge, mebibytes, milliseconds, minutes, number, percent, region, SCENE_NAMES, seconds, section, table,
} from './widgets.js';

/**
 * @typedef {object} Point
 * @property {string} at
 * @property {number} requestsPerSecond
 * @property {Figure} errorRate
 * @property {number} eventsPerSecond
 * @property {Figure} cacheHitRate
 * @property {Figure} backlog
 * @property {Record<string, Record<string, Figure>>} scenes
 */

/**
 * @typedef {{id: string, host: string, version: string, roles: string[], startedAt: string, alive: boolean, streams: number,
 *   cacheBytes: number, memoryBytes: number, stores: Record<string, boolean>}} Instance
 * @typedef {{loading: boolean, lagSeconds: number, retainedBytes: number, refusedRows: number, problem: string}} Sync
 * @typedef {{status: string, problems: string[], stores: Record<string, boolean>, instances: Instance[], backlog: number,
 *   oldestWaitSeconds: number, sync?: Sync}} Health
 */

const RANGES = ['15m', '1h', '6h', '24h', '7d', '30d'];
const STORE_NAMES = {postgres: 'Postgres', mongo: 'MongoDB', redis: 'Redis'};
const SLOW_SYNC_SECONDS = 60;
const RELOAD_MS = 10_000;
const JOBS_TIMEOUT_MS = 600_000;

/**
 * @param {Transport} api
 * @param {Record<string, string>} params
 * @param {AbortSignal} leaving
 */
export function overview(api, {range = '1h'}, leaving) {
  const figures = region(async () => {
    /** @type {{health: Health, summary: Point, points: Point[]}} */
    const {health, summary, points} = await api.request('GET', '/api/admin/stats', {query: {range}});
    // Until an instance saves into the last step, it would draw traffic falling to nothing.
    const saved = points.at(-1)?.requestsPerSecond ? points : points.slice(0, -1);
    return [
      healthBanner(health), tiles(summary, health), charts(saved), sceneTable(summary),
      ...(health.sync ? [syncTable(health.sync)] : []), instanceTable(health.instances),
    ];
  });
  const timer = setInterval(() => document.hidden || figures.reload(), RELOAD_MS);
  leaving.addEventListener('abort', () => clearInterval(timer));
  const runJobs = async () => {
    await api.request('POST', '/api/admin/jobs/run', {timeoutMs: JOBS_TIMEOUT_MS, retries: 0});
    toast('Counts, scores and models are up to date.');
  };
  return [
    h('div', {class: 'row'},
      h('nav', {'class': 'row choices', 'aria-label': 'Range'}, RANGES.map((one) =>
        h('a', {'class': 'chip', 'href': routeTo('overview', {range: one}), 'aria-current': one === range}, one))),
      actionButton('Run periodic jobs now', runJobs)),
    figures.element,
  ];
}

/**
 * The ids and names of the stores that are in use.
 * @param {Record<string, boolean>} stores
 */
function among(stores) {
  return Object.entries(STORE_NAMES).filter(([store]) => store in stores);
}

/** @param {Health} health */
function healthBanner({status, problems, stores, instances}) {
  const well = status === 'ok';
  const alive = plural(instances.filter((instance) => instance.alive).length, 'instance');
  return h('section', {class: `box health ${well ? 'good' : 'bad'}`}, icon(well ? 'check' : 'alert'),
    h('div', {class: 'verdict'}, h('h2', {}, well ? 'Healthy' : 'Needs attention'),
      h('ul', {class: 'soft'}, (well ? [`${alive} reporting`] : problems).map((line) => h('li', {}, line)))),
    h('div', {class: 'row'}, among(stores).map(([store, name]) =>
      badge(`${name} ${stores[store] ? 'up' : 'down'}`, stores[store] ? 'good' : 'bad'))));
}

/**
 * @param {Point} summary
 * @param {Health} health
 */
function tiles({scenes: {all}, errorRate, cacheHitRate, eventsPerSecond}, {backlog, oldestWaitSeconds}) {
  return h('dl', {class: 'tiles'}, [
    ['Pages a second', number(all.pagesPerSecond), `${number(all.pages)} in all`],
    ['Latency, p99', milliseconds(all.latencyP99Ms), `median ${milliseconds(all.latencyP50Ms)}`],
    ['Errors', percent(errorRate), 'of requests'],
    ['Cache hits', percent(cacheHitRate), 'of reads'],
    ['Events a second', number(eventsPerSecond), 'accepted'],
    ['Rebuilds queued', number(backlog), `oldest ${seconds(oldestWaitSeconds)}`],
  ].map(([label, value, note]) => h('div', {class: 'box'}, h('dt', {}, label), h('dd', {}, h('b', {}, value), note))));
}

/** @param {Point[]} points */
function charts(points) {
  const times = points.map((point) => point.at);
  /**
   * @param {string} label
   * @param {string} scene
   * @param {string} figure
   */
  const line = (label, scene, figure) => ({label, values: points.map((point) => point.scenes[scene][figure])});
  const byScene = (/** @type {string} */ figure) => Object.entries(SCENE_NAMES).map(([scene, name]) => line(name, scene, figure));
  // In minutes, so that the axis has round numbers.
  const poolAges = [line('Median', 'for-you', 'versionAgeP50Seconds'), line('p95', 'for-you', 'versionAgeP95Seconds')]
    .map(({label, values}) => ({label, values: values.map((age) => age && age / 60)}));
  return h('div', {class: 'charts'},
    chart('Pages a second', times, byScene('pagesPerSecond'), number),
    chart('Page latency', times, [line('Median', 'all', 'latencyP50Ms'), line('p99', 'all', 'latencyP99Ms')], milliseconds),
    chart('For You pool age', times, poolAges, minutes),
    chart('Empty first pages', times, byScene('emptyRate'), percent),
    chart('Fallback and filtered-out pages', times,
      [line('Fallback', 'all', 'fallbackRate'), line('High filter rate', 'all', 'highFilterRate')], percent),
    chart('Rebuild backlog', times, [{label: 'Queued', values: points.map((point) => point.backlog)}], number));
}

/** @param {Point} summary */
function sceneTable({scenes}) {
  return section('Scenes', table(
    ['Scene', 'Pages', 'Median', 'p99', 'Empty', 'Fallback', 'Degraded', 'Scanned per item', 'Version age', 'Builds', 'Failed builds'],
    Object.entries(SCENE_NAMES).map(([scene, name]) => {
      const s = scenes[scene];
      return [
        h('b', {}, name), number(s.pages), milliseconds(s.latencyP50Ms), milliseconds(s.latencyP99Ms), percent(s.emptyRate),
        percent(s.fallbackRate), percent(s.degradedRate), number(s.scannedPerReturned), seconds(s.versionAgeP50Seconds),
        number(s.builds), number(s.buildFailures),
      ];
    })));
}

/** @param {Sync} sync */
function syncTable({loading, lagSeconds, retainedBytes, refusedRows, problem}) {
  const trouble = (problem && 'Interrupted') || (loading && 'Loading') || (lagSeconds > SLOW_SYNC_SECONDS && 'Behind');
  return section('Sync', table(['State', 'Lag', 'WAL kept by the source', 'Refused rows', 'Cause'],
    [[trouble ? badge(trouble, 'bad') : badge('Following', 'good'), seconds(lagSeconds), mebibytes(retainedBytes), number(refusedRows),
      problem]]));
}

/** @param {Instance[]} instances */
function instanceTable(instances) {
  return section('Instances', table(['Host', 'State', 'Roles', 'Stores', 'Version', 'Started', 'Streams', 'Cache', 'Memory'],
    instances.map((one) => [
      h('b', {title: one.id}, one.host), one.alive ? badge('Reporting', 'good') : badge('Silent', 'bad'), one.roles.join(', '),
      among(one.stores).map(([, name]) => name).join(', '),
      one.version, fullTime(one.startedAt), number(one.streams), mebibytes(one.cacheBytes), mebibytes(one.memoryBytes),
    ]), 'No instance has reported yet.'));
}
