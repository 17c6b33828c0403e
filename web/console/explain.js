/** @import {Transport} from '../client/index.js' */
import {h} from '../common/dom.js';
import {dialog} from '../common/overlays.js';
import {badge, bar, code, number, region, table} from './widgets.js';

/**
 * @typedef {{feature: string, value: number, weight: number, contribution: number, defaulted?: boolean}} Term
 * @typedef {{outcome?: string, sources?: string[], cutBy?: string[], placement?: string, rank?: number, candidates?: number,
 *   terms?: Term[] | Record<string, number>}} Ranking
 * @typedef {{shown: boolean, rule?: string, shownAs?: string, position?: number, score: number, sources: string[],
 *   about?: string, afterRefresh?: boolean, feedVersion?: string, variant?: string, ranking?: Ranking}} Explanation
 */

/** @type {Record<string, string>} */
export const RULES = {
  MISSING: 'No post has this id.',
  DELETED: 'The post or its author is deleted.',
  HIDDEN: 'The post is hidden.',
  SUSPENDED: 'Its author is suspended.',
  BLOCKED: 'There is a block between the viewer and an author.',
  AUDIENCE: 'The viewer is outside the post’s audience.',
  UNKNOWN_AUTHOR: 'Its author’s user record was never written, so only followers see it.',
  COMMUNITY: 'It is in a private community that the viewer has not joined.',
  THREAD: 'It is a reply, and the viewer is outside its thread.',
  EXPIRED: 'It has expired.',
  RESTRICTED: 'It or its community has a label that is hidden from the viewer.',
  SENSITIVE: 'It is sensitive, and the viewer has not opted in.',
  MUTED_AUTHOR: 'The viewer has muted an author.',
  MUTED_WORD: 'It holds a word that the viewer has muted.',
  LANGUAGE: 'It is not in one of the viewer’s languages.',
  UNFOLLOWED: 'The viewer does not follow its author, its tags or its community.',
  REPOSTS_OFF: 'The viewer has turned off this person’s reposts.',
  REPLY: 'It is a reply that the viewer’s Following leaves out.',
  VOLUME: 'Its author is past the daily limit that the viewer set.',
  NOT_RECOMMENDABLE: 'The post or its author is not for recommending.',
  OWN: 'It is the viewer’s own.',
  SEEN: 'The viewer has seen it or engaged with it.',
  DISLIKED: 'The viewer disliked it.',
  DUPLICATE: 'Another item already stands for it.',
  NOT_A_CANDIDATE: 'This scene does not consider it.',
};

/**
 * @param {Transport} api
 * @param {{viewer: string, scene: string, postId: string}} query
 */
export function showExplanation(api, query) {
  const account = region(async () => describe(await api.request('GET', '/api/admin/explain', {query})));
  dialog(`Why ${query.postId}?`, account.element).classList.add('wide');
}

/** @param {Explanation} explanation */
function describe({shown, rule = '', about, shownAs, position, afterRefresh, score, sources, variant, ranking = {}}) {
  const start = afterRefresh ? 'once the viewer refreshes. It is newer than their page' : 'of a scroll started now';
  const place = position ? `At position ${position} ${start}.` : 'Further down than was searched.';
  const {terms: given = [], ...details} = ranking;
  // For You has weighted features. Hot has the points for each kind of engagement, and what age divides them by.
  const terms = Array.isArray(given) ? given : [];
  if (!Array.isArray(given)) Object.assign(details, given);
  if (details.outcome !== 'CUT_BY_QUOTA') delete details.cutBy;
  const facts = Object.entries({...details, score: score || undefined, reasons: sources, shownAs, variant})
    .filter(([, value]) => value !== undefined && String(value) !== '');
  const largest = Math.max(...terms.map((term) => Math.abs(term.contribution)));
  return [
    h('p', {}, shown ? badge('Shown', 'good') : badge('Not shown', 'bad'), ' ', shown ? place : [code(rule), ' ', RULES[rule]]),
    about ? h('p', {}, 'That is said of ', code(about), ', which this post reposts, quotes or answers.') : null,
    h('dl', {class: 'facts'}, facts.flatMap(([name, value]) => [h('dt', {}, sentenceCase(name)), h('dd', {}, plain(value))])),
    terms.length > 0 && table(['Feature', 'Value', 'Weight', 'Adds', ''],
      terms.toSorted((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution)).map((term) => [
        [term.feature, term.defaulted && h('small', {class: 'soft'}, ' default')],
        number(term.value), number(term.weight), number(term.contribution), bar(term.contribution, largest),
      ])),
  ];
}

/** @param {string} name */
function sentenceCase(name) {
  return name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** @param {unknown} value */
function plain(value) {
  if (typeof value === 'number') return number(value);
  if (Array.isArray(value)) return value.join(', ');
  return typeof value === 'object' ? code(value) : String(value);
}
