// One column's distribution in both tables, under its name and score.

import { fill, hint, make, named } from "../dom.js";
import { decimal } from "../format.js";
import { barsScene, curvesScene, describeBars, selector, upright } from "../plots/shares.js";
import { rareNote } from "./marks.js";

// Pixels: a line of text for each level's label, and enough in all to show a curve's shape.
const LEVEL_HEIGHT = 14;
const LEAST_HEIGHT = 130;

/** A curve, unless a finding names one level: a bin would blur that with its neighbours, or leave it off the axis. */
function curveOf(/** @type {Context} */ context, /** @type {Payload.Distribution} */ { name, histogram }) {
  const { levels } = context.column(name);
  const single = (/** @type {Payload.Mark} */ { span, levels: run }) =>
    run.length === 1 && (!span || levels[run[0]].where?.constructor !== Object);
  return context.marks(name).some(single) ? null : histogram;
}

/**
 * Charts in one row of a grid are as tall as the one with the most bars.
 * @param {Context} context
 * @param {HTMLElement} grid
 * @param {Payload.Distribution[]} shown
 */
export function heightsInGrid(context, grid, shown) {
  const needed = shown.map((each) =>
    curveOf(context, each) ? 0 : each.counts.original.length * LEVEL_HEIGHT,
  );
  return (/** @type {number} */ index) => {
    const across = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const start = index - (index % across);
    return Math.max(LEAST_HEIGHT, ...needed.slice(start, start + across));
  };
}

/**
 * @param {Context} context
 * @param {{title?: string, upright?: boolean}} look
 */
export function distributionCard(context, look = {}) {
  const chart = context.chart(["boxes", "areas"]);
  const heading = make("div", "sw-figures");
  const remark = hint();
  const element = make("div", { class: "sw-card", hidden: true }, heading, chart.element, remark);

  function show(
    /** @type {Payload.Distribution} */ data,
    /** @type {() => number} */ height,
    /** @type {boolean} */ marked,
  ) {
    const column = context.column(data.name);
    const { name, score } = data;
    const [histogram, marks] = [curveOf(context, data), context.marks(name)];
    const figure = make(data.beyond ? "b" : "span", data.beyond ? "sw-beyond" : "", decimal(score));
    const expected = make("span", "sw-expected", `expected ${decimal(data.expected)}`);
    fill(
      heading,
      make("h2", {}, named(look.title ?? name)),
      score != null && make("span", {}, figure, expected),
    );
    const rare = !histogram && rareNote(column.levels.map(({ label }) => label));
    fill(remark, [...data.remarks, column.zone && `In ${column.zone} time.`, rare].filter(Boolean).join(" "));
    element.classList.toggle("sw-marked", marked);
    const select = selector(context, name);
    return chart.show(describeBars(column, data), (theme) => {
      if (histogram) return curvesScene(name, histogram, theme, height(), { select, marks, column });
      const bars = barsScene(column, data, theme, height(), select, marks);
      return look.upright ? upright(bars) : bars;
    });
  }

  return { element, show };
}
