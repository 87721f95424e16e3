// Heatmap: every pair of columns scored, and beside it the chosen pair in full.

import { press, segments } from "../controls/choices.js";
import { ramp, scoreCard } from "../controls/marks.js";
import { PairView } from "../controls/pair-view.js";
import { bringIntoView, button, fill, hint, make, section } from "../dom.js";
import { count, decimal } from "../format.js";
import { matrixScene, triangle } from "../plots/matrix.js";

/** @typedef {Payload.Measure | Payload.BlankMeasure} AnyMeasure */

/** @type {State["measure"][]} */
const MEASURES = ["fidelity", "accuracy", "correlation"];
const MEASURE_NAMES = ["Fidelity", "Accuracy", "Correlation difference"];
/** The most columns whose names can all be read. Wider tables open on their worst columns. */
const READABLE = 24;

/** @returns {Tab} */
export function heatmapTab(/** @type {Context} */ context) {
  const chart = context.chart(["boxes", "texts"]);
  const pairView = new PairView(context);
  const headline = make("div");
  const key = make("div", "sw-key");
  const scope = make("div", "sw-controls");
  const notes = hint();
  const pairHint = hint();
  /** Whether a cell has just been clicked, and its pair is still to be scrolled to. */
  let picked = false;
  /** @type {"worst" | "all" | {across: string[], down: string[]}} */
  let extent = "worst";
  /** @type {{measure?: AnyMeasure, columns?: string}} */
  let drawn = {};
  const scopeText = hint();
  const scopeButton = button("", () => showExtent(extent === "all" ? "worst" : "all"), { class: "sw-link" });
  scope.append(scopeText, scopeButton);

  function showExtent(/** @type {typeof extent} */ next) {
    extent = next;
    context.refresh();
  }

  const switcher = segments("Measure", MEASURE_NAMES, (index) => {
    if (typeof extent !== "string") extent = "worst";
    context.store.write({ measure: MEASURES[index] });
  });
  const overall = make("div", "sw-stack", switcher, headline, scope, chart.element, key, notes);
  const detail = section("One pair in detail", null, pairHint, pairView.element);
  const element = make("div", "sw-halves", overall, detail);

  /** The positions of the columns to show across and down, with the words for that choice. */
  function chooseColumns(/** @type {Payload.Measure} */ { columns, worst_first }) {
    const all = columns.map((_, position) => position);
    const wide = all.length > READABLE;
    const chosen = all.filter((each) => pairView.columns.includes(columns[each]));
    if (typeof extent !== "string") {
      const [across, down] = [extent.across, extent.down].map((names) =>
        all.filter((each) => names.includes(columns[each])),
      );
      if (across.length && down.length)
        return { across, down, text: "Zoomed in.", action: "Show all columns" };
    } else if (wide && extent === "worst") {
      const worst = [...new Set([...chosen, ...worst_first])].slice(0, READABLE).sort((a, b) => a - b);
      return {
        across: worst,
        down: worst,
        text: chosen.every((each) => worst_first.indexOf(each) < READABLE)
          ? `The ${READABLE} worst columns.`
          : "The worst columns, and the chosen pair’s.",
        action: `Show all ${all.length}`,
      };
    }
    return {
      across: all,
      down: all,
      text: "Drag over cells to zoom in.",
      action: wide && `Show the worst ${READABLE}`,
    };
  }

  function showMatrix(/** @type {AnyMeasure} */ measure, /** @type {Both<number>} */ rows) {
    const shown = measure.reason === null ? chooseColumns(measure) : null;
    const columns = JSON.stringify(shown);
    // Where labels had to be left off, those of the chosen pair are put back.
    const crowded = shown && shown.across.length > READABLE;
    if (drawn.measure === measure && drawn.columns === columns && !crowded) return chart.pointer.markChoice();
    drawn = { measure, columns };
    fill(headline, scoreCard(measure.score));
    fill(notes, measure.notes.join(" ")).hidden = !measure.notes.length;
    chart.element.hidden = key.hidden = scope.hidden = Boolean(measure.reason);
    if (measure.reason !== null || !shown) return;
    const { across, down, text, action } = shown;
    scope.hidden = !action;
    scopeText.textContent = text;
    scopeButton.textContent = action || "";
    const names = (/** @type {number[]} */ positions) => positions.map((each) => measure.columns[each]);
    const scene = matrixScene(
      measure,
      { across, down, chosen: () => pairView.columns, rows },
      {
        pick: (pair) => {
          picked = true;
          context.store.write({ pair });
        },
        zoom: (across, down) => showExtent({ across: names(across), down: names(down) }),
      },
    );
    const beyond = measure.gaps.filter(Boolean).length;
    const scored = measure.gaps.filter((gap) => gap != null).length;
    const tally = `${beyond ? count(beyond) : "None"} of ${count(scored)} scores differ beyond chance.`;
    fill(
      key,
      ramp("Within chance", ["wash", "fault"], `${measure.full} or more beyond it`),
      make("span", {}, tally),
    );
    return chart.show(`${measure.name} heatmap. ${tally}`, scene);
  }

  function describePair(/** @type {AnyMeasure} */ measure) {
    const { columns = [], facts: figures = [] } = measure.reason === null ? measure : {};
    const [a, b] = pairView.columns.map((name) => columns.indexOf(name));
    const facts =
      a < 0 || b < 0 ? [] : figures.map(([name, values]) => `${name} ${decimal(values[triangle(a, b)])}`);
    pairHint.textContent = facts.join(" · ") || context.words("Each cell is a share of its table’s rows.");
  }

  async function update(/** @type {Task} */ task) {
    const [{ measures, rows }, pair] = await Promise.all([task.fetch("heatmap"), pairView.fetch(task)]);
    const index = MEASURES.indexOf(task.state.measure);
    press(switcher, index);
    // A finding is about its pair, which then comes first, in a matrix that has its columns.
    detail.classList.toggle("sw-marked", Boolean(context.evidence));
    if (context.evidence && typeof extent !== "string") extent = "worst";
    describePair(measures[index]);
    await Promise.all([pairView.show(pair), showMatrix(measures[index], rows)]);
    if (picked) bringIntoView(detail);
    picked = false;
  }

  return { element, update };
}
