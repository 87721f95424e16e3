// Building elements. Text only ever enters the page as text nodes, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Make an element. Attributes named `on...` are listeners; false and null ones are left off.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, any>} attributes A class, or attributes by name.
 * @param {(Child | Child[])[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * Replace an element's children, skipping empty ones.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
  return element;
}

/** A name from the user's data, isolated so that right-to-left text cannot reorder its neighbours. */
export function named(/** @type {string} */ text) {
  return make("bdi", { class: "sw-name", title: text.length > 24 && text }, text);
}

/**
 * @param {Child | Child[]} label
 * @param {() => void} onclick
 * @param {Record<string, any>} attributes
 */
export function button(label, onclick, attributes = {}) {
  return make("button", { type: "button", class: "sw-button", onclick, ...attributes }, label);
}

/** A titled block with a line of explanation. */
export function section(
  /** @type {Child | Child[]} */ title,
  /** @type {Child} */ explanation,
  /** @type {(Child | Child[])[]} */ ...children
) {
  return make("section", "sw-section", make("h2", {}, title), explanation && hint(explanation), ...children);
}

export function hint(/** @type {(Child | Child[])[]} */ ...text) {
  return make("p", "sw-hint", ...text);
}

/**
 * @param {string} label What the table holds, for screen readers.
 * @param {Child[]} headings
 * @param {HTMLTableRowElement[]} rows
 */
export function table(label, headings, rows) {
  const head = headings.map((heading) => make("th", { scope: "col" }, heading));
  const grid = make("table", {}, make("thead", {}, make("tr", {}, head)), make("tbody", {}, rows));
  return make("div", { class: "sw-table", role: "group", "aria-label": label, tabindex: 0 }, grid);
}

/**
 * A table row whose first cell is its heading.
 * @param {(Child | Child[])[]} cells
 * @param {string | Record<string, any>} attributes
 */
export function row([heading, ...cells], attributes = {}) {
  const rest = cells.map((cell) => make("td", {}, cell));
  return make("tr", attributes, make("th", { scope: "row" }, heading), rest);
}

/** An id that no other widget on the page has. */
export function uniqueId() {
  return `sw-${Math.random().toString(36).slice(2)}`;
}

/** Scroll as little as shows everything from one element to another. If that is too tall, the first stays in sight. */
export function bringIntoView(/** @type {Element} */ first, last = first) {
  for (const element of [last, first]) element.scrollIntoView({ block: "nearest" });
}
