/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Makes an element. Strings become text nodes, never markup. A function named `onclick` listens for `click`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(setAttributes(document.createElement(tag), attributes), ...children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(setAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes), ...children);
}

/**
 * Replaces an element's children, leaving out `false`, `null` and `undefined`.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...present.map((child) => child instanceof Node ? child : String(child)));
  return element;
}

/**
 * @template {Element} Target
 * @param {Target} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value === null || value === undefined) element.removeAttribute(name);
    else if (typeof value === 'boolean' && !name.startsWith('aria-')) element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * A form that hands over its fields, takes one submission at a time, and shows a failure without losing the input.
 * @param {Attributes} attributes
 * @param {(fields: Record<string, string>, submitter: string | undefined) => unknown} submit
 * @param {...(Child | Child[])} children
 */
export function form(attributes, submit, ...children) {
  const failure = h('p', {class: 'form-error', role: 'alert'});
  const element = h('form', attributes, ...children, failure);
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy === 'true') return;
    element.ariaBusy = 'true';
    fill(failure);
    try {
      const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(element)));
      await submit(fields, event.submitter?.getAttribute('value') ?? undefined);
    } catch (error) {
      fill(failure, messageOf(error));
    } finally {
      element.ariaBusy = 'false';
    }
  });
  return element;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Splits `#/hot?tag=tea` into the screen's name and its parameters. */
export function currentRoute() {
  const [, name = '', search] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return {name, params: Object.fromEntries(new URLSearchParams(search))};
}

/**
 * @param {string} name
 * @param {Record<string, string>} [params]
 */
export function routeTo(name, params) {
  const search = String(new URLSearchParams(params));
  return search ? `#/${name}?${search}` : `#/${name}`;
}

/** The second click of a double click would land on whichever button has taken the first one's place. */
export function ignoreRepeatedClicks() {
  addEventListener('click', (event) => {
    if (event.detail < 2 || !(event.target instanceof Element && event.target.closest('button'))) return;
    event.preventDefault();
    event.stopPropagation();
  }, {capture: true});
}
