// The filter bar: conditions as chips, the editor that adds them, and the same filter in Python.

import { fetcher, Latest, orReason } from "../client.js";
import { button, fill, hint, make, named } from "../dom.js";
import { canonical, condition } from "../format.js";
import { menu } from "./choices.js";
import { FilterEditor } from "./filter-editor.js";

/** In a file, a subset that cannot be written out in full has its name under this key, which the menu shows. */
const BY_NAME = "(subset)";

export class FilterBar {
  /** @type {Where | null} Conditions that wait for Apply, where each filter costs a pass over the files. */
  #draft = null;
  #applied = "";

  /**
   * @param {Context} context
   * @param {AbortSignal} lifetime
   */
  constructor(context, lifetime) {
    const { store, source, outline } = context;
    this.context = context;
    this.latest = new Latest(lifetime);
    this.chips = make("ul", { class: "sw-chips", "aria-label": "Conditions" });
    this.code = make("code", {
      class: "sw-code",
      title: "The same filter in Python, for a Report’s filter() or a widget’s where",
    });
    this.adder = button("+ Add filter", () => this.editor.toggle(), { "aria-expanded": "false" });
    this.editor = new FilterEditor(
      context,
      this.adder,
      () => this.#where(),
      (where) => this.#change(where),
      lifetime,
    );
    this.clear = button("Clear", () => this.#remove(Object.keys(this.#where())), { class: "sw-link" });
    this.apply = button("Apply", () => this.#applyDraft(), { class: "sw-button sw-primary" });
    this.subsets = outline.subsets ?? [];
    const names = [
      ...this.subsets.map(({ name, withheld }) => (withheld ? `${name} (too few rows)` : name)),
      "A finding’s subgroup",
    ];
    this.menu = menu("Subset", names, (index) => store.write({ where: this.subsets[index].where }));
    Object.assign(this.menu.select.options[this.subsets.length], { hidden: true, disabled: true });
    this.base = hint();
    const { base } = this;
    const controls = source.live
      ? [this.adder, base, this.chips, this.clear, this.apply]
      : [this.menu.element, base, this.chips];
    this.element = make(
      "div",
      { class: "sw-filters", role: "group", "aria-label": "Filter" },
      make("div", "sw-controls", controls, source.live && this.code),
      source.live && this.editor.element,
    );
  }

  add(/** @type {Where} */ conditions) {
    this.#change({ ...this.#where(), ...conditions });
  }

  update(/** @type {State} */ state) {
    const applied = canonical(state.where);
    if (applied !== this.#applied) {
      this.#draft = null;
      this.editor.follow();
    }
    this.#applied = applied;
    const subset = this.subsets.findIndex(({ where }) => canonical(where) === applied);
    this.menu.select.selectedIndex = subset < 0 ? this.subsets.length : subset;
    this.menu.element.hidden = this.subsets.length < 2 && subset === 0;
    this.latest.run(canonical([state.generator, state.where, state.by]), async (signal) => {
      this.#drawChips();
      this.code.hidden = true;
      const { code } = await orReason(
        fetcher(this.context.source, { ...state, by: "row" }, signal)("subset"),
      );
      fill(this.code, code).hidden = !code;
      await this.#offerColumns(state, signal);
    });
  }

  /** The histories' columns are fetched only once the switch or a condition needs them. */
  async #offerColumns(/** @type {State} */ { by, where }, /** @type {AbortSignal} */ signal) {
    const { context } = this;
    const unknown = [where, ...context.outline.base]
      .flatMap((each) => Object.keys(each ?? {}))
      .some((name) => name !== BY_NAME && !context.column(name));
    const needed = context.outline.entity && (by === "entity" || unknown);
    const histories = needed ? await context.byEntity() : context;
    signal.throwIfAborted();
    this.editor.picker.names = (by === "entity" ? histories : context).names;
    if (needed && unknown) this.#drawChips();
  }

  #where() {
    return this.#draft ?? this.context.store.read().where;
  }

  #change(/** @type {Where} */ where) {
    if (!this.context.outline.lazy) return this.context.store.write({ where });
    this.#draft = canonical(where) === this.#applied ? null : where;
    this.editor.follow();
    this.#drawChips();
  }

  #applyDraft() {
    this.context.store.write({ where: this.#where() });
    this.adder.focus();
  }

  #remove(/** @type {string[]} */ names) {
    this.#change(Object.fromEntries(Object.entries(this.#where()).filter(([name]) => !names.includes(name))));
    this.adder.focus();
  }

  #words(/** @type {[string, Entry]} */ [name, entry]) {
    const column = this.context.column(name);
    const value = make("b", {}, named(condition(entry, column)));
    return [named(name), ": ", value, column?.zone ? ` (${column.zone} time)` : ""];
  }

  #drawChips() {
    const earlier = this.context.outline.base.flatMap((where) =>
      where ? Object.entries(where).map((each) => this.#words(each)) : [["a function"]],
    );
    fill(
      this.base,
      earlier.flatMap((words, index) => [index ? " and " : "Already filtered by ", ...words]),
    ).hidden = !earlier.length;
    const conditions = Object.entries(this.#where()).filter(([name]) => name !== BY_NAME);
    const chips = conditions.map(([name, entry]) => {
      const words = this.#words([name, entry]);
      if (!this.context.source.live) return make("li", {}, make("span", {}, words));
      const remove = button("×", () => this.#remove([name]), {
        class: "",
        "aria-label": `Remove the filter on ${name}`,
      });
      return make(
        "li",
        {},
        button(words, () => this.context.column(name) && this.editor.edit(name), {
          class: "",
          title: "Edit",
        }),
        remove,
      );
    });
    fill(this.chips, chips).hidden = !chips.length;
    this.chips.classList.toggle("sw-draft", Boolean(this.#draft));
    this.clear.hidden = !chips.length;
    this.apply.hidden = !this.#draft;
  }
}
