// Two column pickers, and the 2-D histograms of the pair that they name.

import { orReason } from "../client.js";
import { fill, make } from "../dom.js";
import { describeGrids, gridsScene } from "../plots/grids.js";
import { barsScene, describeBars, selector } from "../plots/shares.js";
import { gridKey, swatch, TABLES } from "./marks.js";
import { Picker } from "./picker.js";

/** A column paired with itself is shown as its bars. */
async function singleColumn(/** @type {Task} */ task, /** @type {string} */ name) {
  const { columns } = await task.fetch("distributions");
  return /** @type {Payload.Distribution} */ (columns.find((column) => column.name === name));
}

export class PairView {
  /** @type {[string, string]} */
  columns = ["", ""];

  constructor(/** @type {Context} */ context) {
    this.context = context;
    this.pickers = ["First column", "Second column"].map(
      (label, place) =>
        new Picker(label, context.names, (name) => {
          // The state may be ahead of what is drawn.
          const pair = this.#own(context.store.read()) ?? this.columns;
          context.store.write({ pair: /** @type {[string, string]} */ (pair.with(place, name)) });
        }),
    );
    this.chart = context.chart(["boxes", "texts"]);
    this.notice = make("p", { class: "sw-empty", hidden: true });
    this.key = make("div", "sw-key");
    const [first, second] = this.pickers.map((picker) => picker.element);
    const controls = make("div", "sw-controls sw-pair", first, "and", second);
    this.element = make("div", "sw-stack", controls, this.notice, this.chart.element, this.key);
  }

  async update(/** @type {Task} */ task) {
    await this.show(await this.fetch(task));
  }

  /**
   * The pair in the state, or else the worst one, which comes with the heatmap at no further request.
   * @returns {Promise<Payload.Pair | Payload.Distribution | Payload.Reason>}
   */
  async fetch(/** @type {Task} */ task) {
    const chosen = this.#own(task.state);
    /** @type {Payload.Pair | {columns: [string, string]}} */
    const wanted = chosen ? { columns: chosen } : (await task.fetch("heatmap")).worst;
    const [a, b] = wanted.columns;
    const payload =
      a === b
        ? await singleColumn(task, a)
        : "excess" in wanted
          ? wanted
          : await orReason(task.fetch("pair", { columns: [a, b] }));
    this.columns = [a, b];
    return payload;
  }

  /** @param {Payload.Pair | Payload.Distribution | Payload.Reason} pair */
  async show(pair) {
    for (const [place, picker] of this.pickers.entries()) picker.set(this.columns[place]);
    const reason = "reason" in pair && pair.reason;
    fill(this.notice, reason).hidden = !reason;
    this.chart.element.hidden = this.key.hidden = Boolean(reason);
    if ("reason" in pair) return;
    const [a] = this.columns;
    if ("counts" in pair) {
      const column = this.context.column(a);
      const height = Math.max(160, 18 * column.levels.length);
      fill(
        this.key,
        TABLES.map((table) => swatch(table)),
      );
      return this.chart.show(describeBars(column, pair), (theme) =>
        barsScene(column, pair, theme, height, selector(this.context, a)),
      );
    }
    fill(this.key, gridKey(this.context.outline.noun));
    const columns = pair.columns.map((name) => this.context.column(name));
    await this.chart.show(
      describeGrids(
        pair,
        this.columns.map((name) => this.context.column(name)),
      ),
      gridsScene(pair, columns, (name) => this.context.marks(name), this.context.filter),
    );
  }

  /** The pair in a state, unless it is one of the rows' while the histories are shown, or the reverse. */
  #own(/** @type {State} */ { pair }) {
    return pair?.every((name) => this.context.names.includes(name)) ? pair : null;
  }
}
