/** @import {FeedView} from './feed-view.js' */
/** @import {Session} from './session.js' */
import {currentRoute} from '../common/dom.js';
import {SCREENS} from './screens.js';
import {SCENES} from './wording.js';

const SCREENS_KEPT = 20;

/** Shows the screen that the address names. Going back finds a screen as it was left, and the four feeds always keep their places. */
export class Router {
  /** @type {FeedView | undefined} */
  view;
  /** By their entry in the browser's history. @type {Map<string, FeedView>} */
  #visited = new Map();
  #depth = -1;
  #session;
  #parent;

  /**
   * @param {Session} session
   * @param {HTMLElement} parent
   */
  constructor(session, parent) {
    this.#session = session;
    this.#parent = parent;
    this.homes = Object.fromEntries(Object.keys(SCENES).map((scene) => [scene, SCREENS[scene](session, {})]));
    history.scrollRestoration = 'manual';
  }

  /** @returns {string} The screen's name. */
  navigate() {
    const {name: wanted, params} = currentRoute();
    const name = Object.hasOwn(SCREENS, wanted) ? wanted : 'following';
    if (!history.state) history.replaceState({entry: crypto.randomUUID(), depth: this.#depth + 1}, '');
    this.#depth = history.state.depth;
    this.view?.leave();
    this.view?.hide();
    this.view = Object.keys(params).length === 0 && this.homes[name] || this.#visit(history.state.entry, name, params);
    this.view.show(this.#parent);
    return name;
  }

  /**
   * @param {string} entry
   * @param {string} name
   * @param {Record<string, string>} params
   */
  #visit(entry, name, params) {
    const view = this.#visited.get(entry) ?? SCREENS[name](this.#session, params);
    this.#visited.delete(entry);
    this.#visited.set(entry, view);
    if (this.#visited.size > SCREENS_KEPT) {
      const [[oldest, forgotten]] = this.#visited;
      forgotten.close();
      this.#visited.delete(oldest);
    }
    return view;
  }
}
