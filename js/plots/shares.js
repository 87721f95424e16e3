// Both tables' shares of something: paired bars over levels, or overlaid curves over a histogram.

import { TABLES } from "../controls/marks.js";
import { capitalized, condition, percent, rowsOf } from "../format.js";
import { roundTicks } from "./frame.js";

/** @import { Theme } from "../theme.js" */

/** @typedef {Pick<Payload.Distribution, "counts" | "rows">} Counted */
/** @typedef {Pick<Column, "name" | "levels">} Levelled */

// Pixels, so that a column of two or three levels gets bars and not blocks.
const THICKEST_BAR = 16;

/**
 * @param {Levelled} column
 * @param {Counted} data
 * @param {Theme} theme
 * @param {number} height
 * @param {((entry: Entry) => void) | undefined} select
 * @param {Payload.Mark[]} marks
 * @returns {Scene}
 */
export function barsScene({ name, levels }, data, theme, height, select, marks = []) {
  const shares = TABLES.map((table) => data.counts[table].map((rows) => rows / data.rows[table]));
  const end = Math.min(1, 1.04 * Math.max(...shares.flat()));
  const thickness = Math.min(0.4, (THICKEST_BAR * levels.length) / height);
  const boxes = TABLES.flatMap((table, side) =>
    shares[side].map((right, level) => {
      const top = level + 0.5 + (side - 1) * thickness;
      return { left: 0, right, top, bottom: top + thickness, fill_color: theme[table] };
    }),
  );
  const spots = levels.map(({ label, where }, level) => ({
    left: 0,
    right: end,
    top: level,
    bottom: level + 1,
    /** @returns {Tip} */
    tip: () => ({
      titles: [`${name}: ${label}`],
      facts: TABLES.map((table) => [capitalized(table), rowsOf(data.counts[table][level], data.rows[table])]),
      action: select && "Click to keep only these rows",
    }),
    pick: select && (() => select(where)),
  }));
  return {
    height,
    boxes,
    spots,
    cited: marks.flatMap(({ levels: run }) =>
      run.length ? { left: 0, right: end, top: Math.min(...run), bottom: Math.max(...run) + 1 } : [],
    ),
    x: { range: [0, end], ticks: roundTicks(0, end, percent, 4), grid: true },
    y: { range: [levels.length, 0], ticks: levels.map(({ label }, level) => [level + 0.5, label]) },
  };
}

/**
 * A scene of bars, turned so that its levels run across.
 * @param {Scene} bars
 * @returns {Scene}
 */
export function upright({ height, boxes = [], spots = [], cited = [], x, y }) {
  /** @type {<Mark extends Box>(mark: Mark) => Mark} */
  const turned = (mark) => ({
    ...mark,
    left: mark.top,
    right: mark.bottom,
    bottom: mark.left,
    top: mark.right,
  });
  return {
    height,
    boxes: /** @type {Box[]} */ (boxes).map(turned),
    spots: spots.map(turned),
    cited: cited.map(turned),
    x: { range: [y.range[1], y.range[0]], ticks: y.ticks, named: true },
    y: x,
  };
}

/**
 * @param {string} name
 * @param {Payload.Histogram} histogram
 * @param {Theme} theme
 * @param {number} height
 * @param {{select?: (entry: Entry) => void, marks?: Payload.Mark[], column?: Column}} use
 * @returns {Scene}
 */
export function curvesScene(name, histogram, theme, height, { select, marks = [], column } = {}) {
  const { edges, lows, highs } = histogram;
  // Smoothing moves rows across the ends of the range that a finding names.
  const curves = marks.length ? null : histogram.curves;
  const [start, end] = [edges[0], edges[edges.length - 1]];
  const centres = lows.map((_, bin) => (edges[bin] + edges[bin + 1]) / 2);
  const outlines = TABLES.map((table) => {
    const curve = curves?.[table];
    if (curve) return { xs: [start, ...centres, end], ys: [curve[0], ...curve, curve[curve.length - 1]] };
    const shares = histogram.counts[table].map((rows) => rows / histogram.rows[table]);
    return {
      xs: centres.flatMap((_, bin) => [edges[bin], edges[bin + 1]]),
      ys: shares.flatMap((y) => [y, y]),
    };
  });
  const top = 1.08 * Math.max(...outlines.flatMap(({ ys }) => ys)) || 1;
  const areas = outlines.map(({ xs, ys }, side) => ({
    // The outline closes outside the frame, out of sight.
    xs: [2 * start - end, ...xs, 2 * end - start],
    ys: [-top, ...ys, -top],
    fill_color: theme[TABLES[side]],
    line_color: theme[TABLES[side]],
  }));
  const range = (/** @type {number} */ first, last = first) => ({ min: lows[first], max: highs[last] });
  const words = (/** @type {number} */ first, last = first) =>
    condition(range(first, last), column && { ...column, levels: [] });
  /** A table's outermost rows are counted together, so that none can be placed. Those bins say what they span. */
  const fact = (/** @type {TableName} */ table, /** @type {number} */ bin) => {
    const counts = histogram.counts[table];
    const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
    const pooled = column && first >= 0;
    const [low, high] = [pooled && bin <= first, pooled && bin >= last];
    const [from, to] = [low ? 0 : high ? last : bin, high ? counts.length - 1 : low ? first : bin];
    const rows = rowsOf(counts[low ? first : high ? last : bin], histogram.rows[table]);
    return /** @type {[string, string]} */ ([
      capitalized(table),
      from === to ? rows : `${rows} in all of ${words(from, to)}`,
    ]);
  };
  const spots = centres.map((_, bin) => ({
    left: edges[bin],
    right: edges[bin + 1],
    top,
    bottom: 0,
    tip: () => ({
      titles: [`${name}: ${words(bin)}`],
      facts: TABLES.map((table) => fact(table, bin)),
      action: select && "Click, or drag over a range, to filter",
    }),
    pick: select && (() => select(range(bin))),
  }));
  const onAxis = (/** @type {number} */ value) => Math.max(start, Math.min(end, value));
  const cited = marks.flatMap(({ span }) =>
    span ? { left: onAxis(span[0] ?? start), right: onAxis(span[1] ?? end), top, bottom: 0 } : [],
  );
  /** A brush that reaches an end of the axis leaves that end open, to take in the rows beyond it. */
  const brush = (/** @type {number} */ low, /** @type {number} */ high) => {
    const [first, last] = [low, high].map((value) => edges.findLastIndex((edge) => edge <= value));
    if (last < 0 || first >= lows.length) return;
    select?.({ min: first > 0 ? lows[first] : null, max: last < lows.length - 1 ? highs[last] : null });
  };
  return {
    height,
    areas,
    spots,
    cited,
    brush: select && brush,
    x: { range: [start, end], ticks: histogram.ticks },
    y: { range: [0, top], ticks: roundTicks(0, top, percent, 4), grid: true },
  };
}

/** A text alternative for two sets of counts: where they differ most. */
function widestGap(/** @type {string[]} */ labels, /** @type {Counted} */ { counts, rows }) {
  const [original, synthetic] = TABLES.map((table) => counts[table].map((each) => each / rows[table]));
  const gaps = original.map((share, index) => Math.abs(share - synthetic[index]));
  const widest = gaps.indexOf(Math.max(...gaps));
  return `The tables differ most at ${labels[widest]}: ${percent(original[widest])} of original rows and ${percent(synthetic[widest])} of synthetic rows.`;
}

export function describeBars(/** @type {Levelled} */ column, /** @type {Counted} */ data) {
  return `Distribution of ${column.name}. ${widestGap(
    column.levels.map(({ label }) => label),
    data,
  )}`;
}

/** What a click on a column's chart does, where a click can filter. */
export function selector(/** @type {Context} */ { filter }, /** @type {string} */ name) {
  return filter && ((/** @type {Entry} */ entry) => filter({ [name]: entry }));
}

/** Show a histogram that cannot be filtered on. */
export function showHistogram(
  /** @type {import("./chart.js").Chart} */ chart,
  /** @type {string} */ name,
  /** @type {Payload.Histogram} */ histogram,
) {
  const description = `Histograms of ${name.toLowerCase()}. ${widestGap(
    histogram.lows.map((min, bin) => condition({ min, max: histogram.highs[bin] }, undefined)),
    histogram,
  )}`;
  return chart.show(description, (theme) => curvesScene(name, histogram, theme, 210));
}
