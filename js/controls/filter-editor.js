// The form for one column's condition: ticks for its levels, and a range for numbers and dates.

import { button, fill, hint, make, named } from "../dom.js";
import { canonical, condition, count, wallClock, zoned } from "../format.js";
import { matches, Picker } from "./picker.js";

// Ticks that a search adds at a time. More would push the buttons out of sight.
const FOUND_LABELS = 24;

/** @returns {entry is Bounds} */
function isRange(/** @type {Entry | undefined} */ entry) {
  return entry?.constructor === Object;
}

/** The inputs for the two ends of a range. */
function rangeInputs(/** @type {Column} */ column, /** @type {Bounds | undefined} */ range) {
  const timed = column.zone || /\d:\d/.test(canonical([column.levels, range]));
  const type = column.kind === "numeric" ? "number" : timed ? "datetime-local" : "date";
  const [from, to] = [range?.min, range?.max].map((end, index) => {
    const dayAlone = type === "datetime-local" && end != null && !String(end).includes(":");
    const value = dayAlone ? `${end} ${index ? "23:59:59" : "00:00:00"}` : end;
    return make("input", {
      type,
      step: type === "number" ? "any" : 1,
      value: typeof value === "string" && type !== "number" ? wallClock(value).slice(0, 19) : value,
    });
  });
  const shown = [from.value, to.value];
  const read = (/** @type {HTMLInputElement} */ input, /** @type {number} */ side) => {
    if (!input.value) return null;
    // An end that was left alone keeps the digits that its field cannot show.
    if (range && input.value === shown[side]) return side ? range.max : range.min;
    if (type === "number") return input.valueAsNumber;
    const time = input.value.replace("T", " ");
    return column.zone ? zoned(time, column.zone) : time;
  };
  to.addEventListener("input", () => to.setCustomValidity(""));
  from.addEventListener("input", () => to.setCustomValidity(""));
  return {
    element: make(
      "div",
      "sw-controls",
      make("label", "sw-field", "From", from),
      make("label", "sw-field", "To", to),
      column.zone && hint(`${column.zone} time`),
    ),
    /** @returns {Bounds[]} */
    entries() {
      if (from.valueAsNumber > to.valueAsNumber)
        to.setCustomValidity("The range must not end before it starts.");
      return from.value || to.value ? [{ min: read(from, 0), max: read(to, 1) }] : [];
    },
  };
}

function tick(/** @type {Entry} */ entry, /** @type {string} */ label, /** @type {boolean} */ checked) {
  const input = make("input", { type: "checkbox", checked });
  return { entry, label, input, element: make("label", {}, input, named(label)) };
}

export class FilterEditor {
  /** @type {() => Entry[]} */
  #entries = () => [];
  #name = "";

  /**
   * @param {Context} context
   * @param {HTMLElement} opener
   * @param {() => Where} current
   * @param {(where: Where) => void} onChange
   * @param {AbortSignal} lifetime
   */
  constructor(context, opener, current, onChange, lifetime) {
    this.lifetime = lifetime;
    this.context = context;
    this.opener = opener;
    this.current = current;
    this.onChange = onChange;
    this.picker = new Picker("Column to filter", context.names, (name) => this.edit(name));
    this.fields = make("div", "sw-stack");
    this.element = make(
      "form",
      {
        class: "sw-editor sw-stack",
        "aria-label": "Condition",
        hidden: true,
        onsubmit: (/** @type {Event} */ event) => this.#submit(event),
        onkeydown: (/** @type {KeyboardEvent} */ event) =>
          event.key !== "Escape" || event.defaultPrevented || this.#close(),
      },
      this.picker.element,
      this.fields,
    );
  }

  toggle() {
    if (!this.element.hidden) return this.#close();
    this.#open("");
    fill(this.fields).hidden = true;
    this.picker.input.focus();
    this.picker.open("");
  }

  edit(/** @type {string} */ name) {
    this.#open(name);
    this.#draw(name);
    this.fields.querySelector("input")?.focus();
  }

  /** Show the filter as it now is, after something else has changed it. */
  follow() {
    if (!this.element.hidden && this.#name) this.#draw(this.#name);
  }

  #draw(/** @type {string} */ name) {
    const column = this.context.column(name);
    const noun = this.context.names.includes(name) ? this.context.outline.noun : "histories";
    const where = this.current();
    /** @type {Entry[]} */
    const chosen = Object.hasOwn(where, name) ? [where[name]].flat() : [];
    const isLevel = (/** @type {Entry} */ entry) =>
      column.levels.some((level) => canonical(level.where) === canonical(entry));
    const range = chosen.filter(isRange).find((entry) => chosen.length === 1 || !isLevel(entry));
    // What Python asked for and no level covers gets a tick too, so that editing does not lose it.
    const extras = chosen.filter((entry) => entry !== range && !isLevel(entry));
    const ticked = chosen.filter((entry) => entry !== range).map(canonical);
    let ticks = [...column.levels.map(({ where }) => where), ...extras].map((entry) =>
      tick(entry, condition(entry, column), ticked.includes(canonical(entry))),
    );
    const listed = ticks.length;
    const list = make(
      "div",
      "sw-ticks",
      ticks.map(({ element }) => element),
    );
    const ends = column.kind === "categorical" ? null : rangeInputs(column, range);
    this.#entries = () => [
      ...(ends?.entries() ?? []),
      ...ticks.filter(({ input }) => input.checked).map(({ entry }) => entry),
    ];
    /** Labels that a search found stay for as long as they are ticked. */
    const offer = (/** @type {string} */ text, /** @type {string[]} */ found) => {
      ticks = ticks.filter(({ input }, index) => index < listed || input.checked);
      const fresh = found.filter((label) => !ticks.some(({ entry }) => entry === label));
      ticks.push(...fresh.map((label) => tick(label, label, false)));
      const shown = ticks.filter(({ label, input }) => input.checked || matches([label], text).length);
      fill(
        list,
        shown.map(({ element }) => element),
      );
    };
    fill(
      this.fields,
      ends?.element,
      hint(`Keep the ${noun} ${ends ? "in that range, and any that are" : "that are"} ticked:`),
      column.pooled && this.#search(name, offer),
      list,
      make(
        "div",
        "sw-controls",
        make("button", { type: "submit", class: "sw-button sw-primary" }, "Set filter"),
        button("Cancel", () => this.#close()),
      ),
    ).hidden = false;
  }

  /**
   * A field that finds the labels inside a column's (other).
   * @param {string} name
   * @param {(text: string, found: string[]) => void} offer
   */
  #search(name, offer) {
    const status = make("span", { class: "sw-hint", role: "status" });
    const request = { view: "labels", columns: [name] };
    const oninput = async () => {
      const { data, error } = await this.context.source.fetch(request, this.lifetime);
      const text = input.value.trim();
      const found = text && data ? matches(/** @type {Payload.LabelsView} */ (data).labels, text) : [];
      offer(text, found.slice(0, FOUND_LABELS));
      const rest = found.length - FOUND_LABELS;
      fill(
        status,
        error,
        rest > 0 && `${count(rest)} more match.`,
        text && !found.length && "No further label matches. Very rare ones are not offered.",
      );
    };
    const label = "Search all labels";
    const input = make("input", { type: "search", placeholder: label, "aria-label": label, oninput });
    // Enter would set the filter before anything is ticked.
    input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    return make("div", "sw-controls", input, status);
  }

  #open(/** @type {string} */ name) {
    this.#name = name;
    this.picker.set(name);
    this.element.hidden = false;
    this.opener.ariaExpanded = "true";
  }

  #close() {
    this.element.hidden = true;
    this.opener.ariaExpanded = "false";
    this.opener.focus();
  }

  #submit(/** @type {Event} */ event) {
    event.preventDefault();
    const entries = this.#entries();
    if (!this.element.reportValidity()) return;
    const where = { ...this.current(), [this.#name]: entries.length === 1 ? entries[0] : entries.flat() };
    if (!entries.length) delete where[this.#name];
    this.#close();
    this.onChange(where);
  }
}
