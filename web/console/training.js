/** @import {Transport} from '../client/index.js' */
import {h} from '../common/dom.js';
import {fullTime} from '../common/format.js';
import {badge, NONE, number, region, section, table} from './widgets.js';

/** @typedef {{examples: number, heldOut: number, new: number, current: number, better: boolean}} Trial */
/** @typedef {{at: string, trials: Record<string, Trial>}} Run */

/** @type {Record<string, string>} */
const SCORES = {reach: 'Reach, by NDCG', outcome: 'Outcome, by AUC'};

/** @param {Run} run */
function rowsOf({at, trials}) {
  const rows = Object.entries(trials).map(([score, trial]) => [
    fullTime(at), h('b', {class: 'prose'}, SCORES[score]), number(trial.examples), number(trial.heldOut),
    number(trial.current), number(trial.new),
    trial.better ? badge('Went live', 'good') : badge('Kept the old weights'),
  ]);
  return rows.length > 0 ? rows : [[fullTime(at), NONE, '0', NONE, NONE, NONE, badge('Too few events', 'warn')]];
}

/** @param {Transport} api */
export function training(api) {
  const runs = region(async () => table(['Run', 'Score', 'Examples', 'Held out', 'Old weights', 'New weights', ''],
    (await api.request('GET', '/api/admin/training')).items.flatMap(rowsOf), 'Training has not run yet.'));
  return [section('The ranker’s latest runs',
    h('p', {class: 'soft'}, 'New weights go live only if they beat the old ones on events that neither has learned from.'), runs.element)];
}
