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
 * The label of what last had the focus in an element.
 * @type {WeakMap<Element, string | null>}
 */
const focused = new WeakMap();

/**
 * Rebuilds an element's children only when `content` changes. The focus goes back to whatever has its label.
 * @param {Element} element
 * @param {unknown} content
 * @param {() => Node[]} build
 */
export function fill(element, content, build) {
  const key = JSON.stringify(content);
  if (shown.get(element) === key) return;
  const active = document.activeElement;
  if (active && element.contains(active)) focused.set(element, active.ariaLabel);
  else if (active !== document.body) focused.delete(element);
  // A box that is taken away loses the focus, which must not send what was half typed.
  for (const box of element.querySelectorAll(".editing")) box.classList.remove("editing");
  element.replaceChildren(...build());
  shown.set(element, key);
  const label = focused.get(element);
  const successor = label && [...element.querySelectorAll("button, input")].find((it) => it.ariaLabel === label);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * A row's parts, which `fill` has made.
 * @param {Element} row
 */
export const partsOf = (row) => /** @type {HTMLElement[]} */ ([...row.children]);

/**
 * A bar with a figure on it.
 * @param {string} colour
 */
export function gauge(colour) {
  const bar = make("span", { className: "bar" });
  bar.style.background = colour;
  return make("span", { className: "share" }, bar, make("span", { className: "amount" }));
}

/**
 * @param {Element} element A `gauge`.
 * @param {number} share
 * @param {string} text
 */
export function showGauge(element, share, text) {
  const [bar, amount] = partsOf(element);
  bar.style.width = `${Math.max(0, Math.min(1, share)) * 100}%`;
  say(amount, text);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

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
