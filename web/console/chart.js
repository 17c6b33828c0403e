/** @import {Figure} from './widgets.js' */
import {fill, h, setAttributes, svg} from '../common/dom.js';
import {fullTime} from '../common/format.js';

/** @typedef {{label: string, values: Figure[]}} Series */

/**
 * A line chart. The plot stretches to its box and the labels are HTML, so text keeps its size on any screen.
 * A missing figure is a gap, never a zero.
 * @param {string} title
 * @param {string[]} times
 * @param {Series[]} series
 * @param {(value: Figure) => string} format
 */
export function chart(title, times, series, format) {
  const known = series.flatMap(({values}) => values).filter((value) => typeof value === 'number');
  const top = roundUp(Math.max(0, ...known));
  const last = times.length - 1;
  const legend = h('ul', {class: 'legend'});
  const moment = h('span', {class: 'soft'});
  const pointer = svg('line', {class: 'pointer', y1: 0, y2: 1});

  /** @param {number} [index] Without one, each series' latest figure. */
  const read = (index) => {
    setAttributes(pointer, {x1: index, x2: index, visibility: index === undefined ? 'hidden' : 'visible'});
    fill(moment, index !== undefined && fullTime(times[index]));
    fill(legend, series.map(({label, values}, i) => h('li', {class: `series-${i}`}, label,
      h('b', {}, format(index === undefined ? values.findLast((value) => typeof value === 'number') : values[index])))));
  };
  const plot = svg('svg', {
    'viewBox': `0 0 ${last} 1`, 'preserveAspectRatio': 'none', 'aria-hidden': true,
    'onpointerleave': () => read(),
    'onpointermove': (event) => {
      const {left, width} = event.currentTarget.getBoundingClientRect();
      read(Math.max(0, Math.min(last, Math.round((event.clientX - left) / width * last))));
    },
  },
  [0, 0.5, 1].map((y) => svg('line', {class: 'grid', x1: 0, x2: last, y1: y, y2: y})),
  series.map(({values}, i) => svg('path', {class: `series-${i}`, d: pathOf(values, top)})), pointer);
  read();

  const days = Date.parse(times[last]) - Date.parse(times[0]) > 2 * 86_400_000;
  const tick = (/** @type {number} */ index) =>
    h('span', {}, new Date(times[index]).toLocaleString('en', days ? {month: 'short', day: 'numeric'} : {timeStyle: 'short'}));
  return h('figure', {class: 'box chart'},
    h('figcaption', {}, h('h2', {}, title), moment),
    h('div', {class: 'y-axis'}, [top, top / 2, 0].map((value) => h('span', {}, format(value)))),
    h('div', {class: 'plot'}, plot, known.length === 0 && h('p', {class: 'soft'}, 'Nothing in this range')),
    h('div', {class: 'x-axis'}, [0, Math.round(last / 2), last].map(tick)),
    legend);
}

/**
 * Each run starts with a segment of no length, so that a lone figure shows as a dot.
 * @param {Figure[]} values
 * @param {number} top
 */
function pathOf(values, top) {
  return values.map((value, x) => {
    if (typeof value !== 'number') return '';
    const point = `${x} ${1 - value / top}`;
    return typeof values[x - 1] === 'number' ? `L${point}` : `M${point}h0`;
  }).join('');
}

/** @param {number} value */
function roundUp(value) {
  if (value === 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
