// Elements are made here, and only ever given text, so nothing from a script can become markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} colour */
export function swatch(colour) {
  const element = make("span", { className: "swatch" });
  element.style.background = colour;
  return element;
}

/**
 * Leaves unchanged text alone, so that it can be selected.
 * @param {Element} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds an element's children only when `content` changes, so that focus stays where it is.
 * @param {Element} element
 * @param {unknown} content
 * @param {() => Node[]} build
 */
export function fill(element, content, build) {
  const key = JSON.stringify(content);
  if (shown.get(element) !== key) element.replaceChildren(...build());
  shown.set(element, key);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 */
export function offer(select, names) {
  fill(select, names, () => names.map((name) => new Option(name, name)));
}

export const COLOURS = ["#f2b85c", "#6cc5f0", "#f0766e", "#8ed68a", "#c69bf2", "#f29bcb", "#63d6c4", "#d9dd72"];

/** @param {number} number */
export const colour = (number) => COLOURS[number % COLOURS.length];
