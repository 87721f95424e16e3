// The header: row counts, the switches of generator and of unit, the verdict and Export.

import { debounce, fetcher, Latest, orReason, subjectOf } from "../client.js";
import { button, fill, hint, make, named } from "../dom.js";
import { count, counted, percent } from "../format.js";
import { menu, press, segments } from "./choices.js";
import { swatch, TABLES, verdictBadges } from "./marks.js";
import { SILENT } from "./progress.js";

// The verdict takes seconds of both cores, which would slow a quick run of filters.
const DEBOUNCE_MILLISECONDS = 1200;
/** @type {State["by"][]} */
const UNITS = ["row", "entity"];

export class Header {
  /** Whether the verdict should be fetched without waiting for a pause in the filtering. */
  #first = true;

  /**
   * @param {Context} context
   * @param {AbortSignal} lifetime
   */
  constructor(context, lifetime) {
    this.context = context;
    this.lifetime = lifetime;
    this.latest = new Latest(lifetime);
    const { generators, entity } = context.outline;
    this.switch = menu("Synthetic table", generators, (index) =>
      context.store.write({ generator: generators[index] }),
    );
    this.unit = segments("Show", ["By row", "By entity"], (index) =>
      context.store.write({ by: UNITS[index] }),
    );
    this.counts = make("div", "sw-counts");
    this.verdict = make("div", { class: "sw-badges", role: "status" });
    this.exporter = button("Export", () => this.#export(), {
      title: "Save an offline HTML report of aggregates, which opens on this view",
    });
    this.problem = make("p", { class: "sw-problem", role: "alert", hidden: true });
    this.element = make(
      "div",
      "sw-header",
      generators.length > 0 && this.switch.element,
      this.counts,
      make("div", "sw-header-end", this.verdict, context.source.live && this.exporter),
      entity && make("div", "sw-controls sw-entity", this.unit, entityWords(entity)),
      this.problem,
    );
  }

  update(/** @type {State} */ state) {
    const { source, outline } = this.context;
    this.switch.select.selectedIndex = outline.generators.indexOf(state.generator ?? "");
    press(this.unit, UNITS.indexOf(state.by));
    this.latest.run(subjectOf(state), async (signal) => {
      // The verdict is the whole comparison's either way, since the histories alone could clear a table that copies.
      const fetchView = fetcher(source, { ...state, by: "row" }, signal);
      const pause = debounce(outline, this.#first ? 0 : DEBOUNCE_MILLISECONDS);
      this.#first = false;
      this.problem.hidden = true;
      fill(this.verdict, make("span", "sw-badge sw-pending", "Verdict pending"));
      // Counts of the last filter must not stand beside the chips of this one.
      fill(
        this.counts,
        TABLES.map((table) => make("span", {}, swatch(table), hint("…"))),
      );
      const subset = await orReason(fetchView("subset"));
      fill(
        this.counts,
        subset.reason === undefined && TABLES.map((table) => rowCount(subset, table, this.context.words)),
      );
      await pause;
      const verdict = await orReason(fetchView("verdict"));
      fill(this.verdict, verdict.reason === undefined && verdictBadges(verdict.words));
    });
  }

  async #export() {
    if (this.exporter.ariaBusy) return;
    const { store, source } = this.context;
    this.exporter.ariaBusy = "true";
    this.exporter.textContent = "Exporting…";
    // A kernel that has gone without a word never replies.
    const watch = setInterval(() => {
      fill(this.problem, source.silent && SILENT).hidden = !source.silent;
    }, 1000);
    const { bytes, error } = await source
      .fetch({ view: "export", state: store.read() }, this.lifetime)
      .finally(() => clearInterval(watch));
    this.exporter.ariaBusy = null;
    this.exporter.textContent = "Export";
    fill(this.problem, error).hidden = !error;
    if (!bytes) return;
    const href = URL.createObjectURL(new Blob([bytes], { type: "text/html" }));
    // VS Code saves a download when the click reaches the body, which it does only from inside the page.
    const link = make("a", { href, download: "synthwidget-report.html", hidden: true });
    document.body.append(link);
    link.click();
    link.remove();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function entityWords(/** @type {Payload.EntityOutline} */ { key, order }) {
  const sorted = order == null ? ["in the table’s order"] : ["in the order of ", make("b", {}, named(order))];
  return hint("Each ", make("b", {}, named(key)), " is an entity. Its rows, ", sorted, ", are its history.");
}

/**
 * @param {Payload.SubsetView} subset
 * @param {TableName} table
 * @param {Words} words
 */
function rowCount({ rows, entities, kept }, table, words) {
  const owners =
    entities &&
    make("span", {}, `of ${count(entities[table])} ${entities[table] === 1 ? "entity" : "entities"}`);
  const share = kept[table] < 1 && make("span", "sw-hint", `${percent(kept[table])} kept`);
  return make("span", {}, swatch(table), make("b", {}, words(counted(rows[table], "row"))), owners, share);
}
