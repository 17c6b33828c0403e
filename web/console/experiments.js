/** @import {Transport} from '../client/index.js' */
import {route} from '../client/index.js';
import {form, h, routeTo} from '../common/dom.js';
import {fullTime} from '../common/format.js';
import {
  actionButton, badge, code, confirmButton, field, instant, NONE, number, parseJSON, percent, region, section, table,
} from './widgets.js';

/**
 * @typedef {{name: string, note: string, actor: string, startedAt: string, stoppedAt: string | null, endsAt?: string,
 *   variants: {name: string, share: number, patch?: object}[]}} Experiment
 * @typedef {{value: number, low: number, high: number} | null} Estimate
 * @typedef {{name: string, share: number, users: number, impressions: number, engagement: Estimate, views: Estimate,
 *   negative: Estimate, difference: Estimate, verdict: string}} Outcome
 */

const PATH = '/api/admin/config/experiments';
const RESULTS_TIMEOUT_MS = 300_000;
/** @type {Record<string, Parameters<typeof badge>>} */
const VERDICTS = {
  CONTROL: ['Control'], TOO_FEW_USERS: ['Too few users'], UNDECIDED: ['Undecided', 'warn'],
  BETTER: ['Better', 'good'], WORSE: ['Worse', 'bad'],
};

/**
 * @param {Transport} api
 * @param {Record<string, string>} params
 */
export function experiments(api, {name}) {
  /** @param {Experiment} experiment */
  const row = (experiment) => [
    h('div', {class: 'prose'}, h('a', {href: routeTo('experiments', {name: experiment.name})}, experiment.name),
      h('p', {class: 'soft'}, experiment.note)),
    experiment.stoppedAt ? badge('Stopped') : badge('Running', 'good'),
    experiment.variants.map((variant) => `${variant.name} ${percent(variant.share)}`).join(', '),
    `${fullTime(experiment.startedAt)} by ${experiment.actor}`,
    experiment.stoppedAt ? fullTime(experiment.stoppedAt) : experiment.endsAt ? fullTime(experiment.endsAt) : NONE,
    !experiment.stoppedAt && confirmButton('Stop',
      () => `The viewers in ${experiment.name} return to the base config. Its results stay, and it cannot be started again.`,
      async () => {
        await api.request('DELETE', PATH + route`/${experiment.name}`);
        await Promise.all([list.reload(), outcome?.reload()]);
      }),
  ];
  const list = region(async () => table(['Name', 'State', 'Variants', 'Started', 'Ends', ''],
    (await api.request('GET', PATH)).items.map(row), 'No experiment has been run.'));
  const outcome = name ? region(() => results(api, name)) : undefined;
  return [
    outcome && section(`Results of ${name}`, outcome.element, actionButton('Refresh', outcome.reload)),
    section('All experiments', list.element),
    section('Start an experiment', startForm(api)),
  ];
}

/** @param {Estimate} estimate */
function interval(estimate) {
  if (!estimate) return NONE;
  return [h('b', {}, percent(estimate.value)), h('small', {class: 'soft'}, ` ${percent(estimate.low)} to ${percent(estimate.high)}`)];
}

/**
 * @param {Transport} api
 * @param {string} name
 */
async function results(api, name) {
  /** @type {{experiment: Experiment, variants: Outcome[], winner: string | null, warnings: string[], confidence: number}} */
  const {experiment, variants, winner, warnings, confidence} =
    await api.request('GET', PATH + route`/${name}/results`, {timeoutMs: RESULTS_TIMEOUT_MS, retries: 0});
  return [
    ...warnings.map((warning) => h('p', {class: 'failure'}, warning)),
    h('p', {}, winner ? badge(`Winner: ${winner}`, 'good') : badge('No winner yet'),
      h('span', {class: 'soft'}, ` Rates are per impression, with ${percent(confidence)} intervals over users.`)),
    table(['Variant', 'Verdict', 'Users', 'Impressions', 'Engagement', 'Minus control', 'Views', 'Negative', 'Patch'],
      variants.map((one, index) => [
        h('b', {}, one.name), badge(...VERDICTS[one.verdict]), number(one.users), number(one.impressions), interval(one.engagement),
        interval(one.difference), interval(one.views), interval(one.negative), code(experiment.variants[index].patch),
      ])),
  ];
}

/** @param {Transport} api */
function startForm(api) {
  const rows = h('div', {class: 'stack'});
  /** @param {string} name */
  const addRow = (name) => {
    const index = rows.children.length;
    rows.append(h('div', {class: 'fields'},
      field(index === 0 ? 'Control' : 'Variant', h('input', {name: `name${index}`, value: name, required: index < 2})),
      field('Share of viewers, %', h('input', {name: `share${index}`, type: 'number', min: 0, max: 100, step: 'any', value: 10})),
      field('Config patch', h('input', {name: `patch${index}`, placeholder: index === 0 ? '{}' : '{"forYou": {"poolSize": 300}}'}))));
  };
  addRow('control');
  addRow('candidate');
  /** @param {Record<string, string>} fields */
  const start = async (fields) => {
    const variants = [...rows.children].map((_, index) => ({
      name: fields[`name${index}`],
      share: Number(fields[`share${index}`]) / 100,
      patch: parseJSON(`The patch of ${fields[`name${index}`] || 'the unnamed variant'}`, fields[`patch${index}`] || '{}'),
    })).filter(({name, patch}) => name || JSON.stringify(patch) !== '{}');
    const shareless = variants.find(({share}) => !(share > 0));
    if (shareless) throw new Error(`The share of ${shareless.name} must be above 0%.`);
    await api.request('PUT', PATH + route`/${fields.name}`, {body: {note: fields.note, endsAt: instant(fields.endsAt), variants}});
    location.hash = routeTo('experiments', {name: fields.name});
  };
  return form({class: 'stack'}, start,
    h('div', {class: 'fields'},
      field('Name', h('input', {name: 'name', required: true})), field('What it tests', h('input', {name: 'note'})),
      field('Ends (your time, optional)', h('input', {name: 'endsAt', type: 'datetime-local'}))),
    rows,
    h('div', {class: 'row'}, h('button', {class: 'button primary'}, 'Start'),
      h('button', {class: 'button', type: 'button', onclick: () => addRow('')}, 'Add a variant')));
}
