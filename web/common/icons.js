import {svg} from './dom.js';

const PATHS = {
  people: 'M5.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M2.5 20c0-8 13-8 13 0M16 4.8c3.5 1 3.5 5.4 0 6.4M18 14.5c2.3.8 3.5 2.8 3.5 5.5',
  spark: 'M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4',
  flame: 'M12 3c1 4 6.5 6 6.5 11.5a6.5 6.5 0 0 1-13 0c0-2 1-3.5 2.2-4.7c.3 1.5 1 2.2 2 2.7C9.5 9 10 5.5 12 3z',
  clock: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3.5 2',
  heart: 'M12 20C5 15.5 3 12.3 3 9.2C3 4.5 9.5 3 12 7.5C14.5 3 21 4.5 21 9.2c0 3.1-2 6.3-9 10.8z',
  repost: 'M4 11V9a3 3 0 0 1 3-3h12M16 3l3 3-3 3M20 13v2a3 3 0 0 1-3 3H5M8 21l-3-3 3-3',
  reply: 'M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4z',
  bookmark: 'M6 5a2 2 0 0 1 2-2h8a2 2 0 0 1 2 2v16l-6-4.5L6 21z',
  more: 'M4 12a1 1 0 1 0 2 0a1 1 0 1 0-2 0M11 12a1 1 0 1 0 2 0a1 1 0 1 0-2 0M18 12a1 1 0 1 0 2 0a1 1 0 1 0-2 0',
  refresh: 'M20 12a8 8 0 1 1-3-6.2L20 8.5M20 3.5v5h-5',
  pen: 'M4 20l1-4.5L16.5 4a2.5 2.5 0 0 1 3.5 3.5L8.5 19zM14.5 6l3.5 3.5',
  up: 'M12 19V5M6 11l6-6 6 6',
  back: 'M19 12H5M11 6l-6 6 6 6',
  close: 'M6 6l12 12M18 6L6 18',
  mute: 'M3 9.5h3.5L12 5v14l-5.5-4.5H3zM16 9.5l5 5M21 9.5l-5 5',
  less: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M8 12h8',
  plus: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M8 12h8M12 8v8',
  check: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M8 12.5l3 3 5-6',
  flag: 'M5 21V4h13l-3 4.5 3 4.5H5',
  bin: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  lock: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3',
  alert: 'M12 4l9.5 16h-19zM12 10v4M12 17v.1',
  pulse: 'M3 12h4l2.5-7 5 14 2.5-7h4',
  sliders: 'M4 7h9M17 7h3M13 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0M4 17h3M11 17h9M7 17a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
  flask: 'M9 3h6M10 3v6L4.5 19a1.4 1.4 0 0 0 1.3 2h12.4a1.4 1.4 0 0 0 1.3-2L14 9V3M7 15h10',
  star: 'M12 3.5l2.7 5.6 6 .9-4.4 4.2 1.1 6.1-5.4-2.9-5.4 2.9 1.1-6.1L3.3 10l6-.9z',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg('svg', {'class': 'icon', 'viewBox': '0 0 24 24', 'aria-hidden': true}, svg('path', {d: PATHS[name]}));
}
