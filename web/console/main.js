import {Transport, TwinfeedError} from '../client/index.js';
import {currentRoute, fill, form, h, ignoreRepeatedClicks, routeTo} from '../common/dom.js';
import {icon} from '../common/icons.js';
import {showModal} from '../common/overlays.js';
import {config} from './config.js';
import {experiments} from './experiments.js';
import {featured} from './featured.js';
import {feeds} from './feeds.js';
import {overview} from './overview.js';
import {reports} from './reports.js';
import {training} from './training.js';
import {viewers} from './viewers.js';
import {field} from './widgets.js';

/**
 * @typedef {(api: Transport, params: Record<string, string>, leaving: AbortSignal) => import('../common/dom.js').Child[]} Screen
 * @type {Record<string, {title: string, icon: import('../common/icons.js').IconName, screen: Screen}>}
 */
const SCREENS = {
  overview: {title: 'Overview', icon: 'pulse', screen: overview},
  viewers: {title: 'Viewers', icon: 'people', screen: viewers},
  config: {title: 'Config', icon: 'sliders', screen: config},
  feeds: {title: 'Feeds', icon: 'list', screen: feeds},
  training: {title: 'Training', icon: 'spark', screen: training},
  experiments: {title: 'Experiments', icon: 'flask', screen: experiments},
  featured: {title: 'Featured', icon: 'star', screen: featured},
  reports: {title: 'Reports', icon: 'flag', screen: reports},
};

// The token lasts as long as the tab, and is never a cookie, so no other site can make the browser send it.
const TOKEN_KEY = 'admin-token';

function brand() {
  return h('div', {class: 'brand'}, h('img', {src: '/console/static/common/logo.svg', alt: ''}), 'twinfeed', h('small', {}, 'console'));
}

/** @param {string} token */
async function checkToken(token) {
  if (!/^[\w.-]+$/.test(token)) throw new Error('That is not a token: it should be three parts joined by dots.');
  try {
    await new Transport({token, retries: 0}).request('GET', '/api/admin/config');
  } catch (error) {
    // During an outage the console must still open, to say what is wrong.
    if (!(error instanceof TwinfeedError && error.retryable)) throw error;
  }
}

/**
 * It is asked for over the screen and any dialog, which keep what they hold and then go on.
 * @returns {Promise<string>}
 */
function askForToken() {
  return new Promise((resolve) => {
    const input = h('input', {type: 'password', required: true, autocomplete: 'off', autofocus: true});
    const signIn = async () => {
      const token = input.value.trim().replace(/^Bearer /, '');
      await checkToken(token);
      sessionStorage.setItem(TOKEN_KEY, token);
      panel.close(token);
    };
    const panel = showModal(h('dialog', {'class': 'sign-in', 'aria-label': 'Sign in'},
      form({class: 'stack'}, signIn, brand(), field('Admin token', input),
        h('p', {class: 'soft'}, 'Make one with ', h('code', {}, 'twinfeed token --user NAME --scope admin'), '. It stays in this tab.'),
        h('button', {class: 'button primary'}, 'Sign in'))));
    // Escape closes any dialog, but nothing can go on without a token.
    panel.addEventListener('close', () => resolve(panel.returnValue || askForToken()));
  });
}

/** The stored token serves until it is refused. */
function tokenSource() {
  let stored = sessionStorage.getItem(TOKEN_KEY);
  return () => {
    const token = stored ?? askForToken();
    stored = null;
    return token;
  };
}

function signOut() {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

const nav = h('nav', {'aria-label': 'Console'});
const main = h('main', {class: 'stack'});
const layout = h('div', {class: 'console'},
  h('header', {}, brand(), nav, h('button', {class: 'button small', onclick: signOut}, 'Sign out')), main);
if (!sessionStorage.getItem(TOKEN_KEY)) await askForToken();
const api = new Transport({token: tokenSource(), retries: 1});
let visit = new AbortController();

function navigate() {
  const {name, params} = currentRoute();
  const current = Object.hasOwn(SCREENS, name) ? SCREENS[name] : SCREENS.overview;
  visit.abort();
  visit = new AbortController();
  document.title = `${current.title} · twinfeed console`;
  fill(nav, Object.entries(SCREENS).map(([key, one]) =>
    h('a', {'class': 'nav-link', 'href': routeTo(key), 'aria-current': one === current}, icon(one.icon), one.title)));
  const heading = h('h1', {tabindex: -1}, current.title);
  fill(main, heading, current.screen(api, params, visit.signal));
  heading.focus({preventScroll: true});
  scrollTo(0, 0);
}

document.body.prepend(layout);
ignoreRepeatedClicks();
addEventListener('hashchange', navigate);
navigate();
