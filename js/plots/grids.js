// The 2-D histograms of one pair of columns: both tables on one colour scale, and their difference.

import { rowsOf } from "../format.js";
import { blend } from "../theme.js";
import { shortened } from "./frame.js";

/** @import { Theme } from "../theme.js" */

// Pixels set aside for the levels' labels.
const LABELS = 125;
// A cell narrower than a line of text cannot have its own label, so the grids are stacked instead.
const NARROWEST_CELL = 13;

export function describeGrids(/** @type {Payload.Pair} */ { excess }, /** @type {Column[]} */ [a, b]) {
  const cells = excess.flat();
  return (
    `2-D histograms of ${a.name} and ${b.name} in both tables. ` +
    `${cells.filter(Boolean).length} of ${cells.length} cells differ by more than noise.`
  );
}

/**
 * @param {Payload.Pair} pair
 * @param {Column[]} columns
 * @param {Context["marks"]} named What a finding names in a column.
 * @param {Context["filter"]} [filter]
 * @returns {(theme: Theme, width: number) => Scene}
 */
export function gridsScene(pair, columns, named, filter) {
  const runs = columns.map(({ name }) => named(name)[0]?.levels ?? []);
  const sizes = columns.map(({ levels }) => levels.length);
  const share = (/** @type {TableName} */ table, /** @type {number} */ i, /** @type {number} */ j) =>
    pair[table][i][j] / pair.rows[table];
  const largest = (/** @type {TableName} */ table) => Math.max(...pair[table].flat()) / pair.rows[table];
  const top = Math.max(largest("original"), largest("synthetic"));
  const panels = [
    "Original",
    "Synthetic",
    pair.excess.flat().some(Boolean) ? "Difference" : "Difference: noise",
  ];

  return (theme, width) => {
    const fewer = sizes[1] <= sizes[0] ? 1 : 0;
    const cellWidth = (width - LABELS) / (3 * sizes[fewer] + 2);
    const beside = cellWidth >= NARROWEST_CELL;
    // Side by side, width is scarce; stacked, height is.
    const [across, down] = beside ? [fewer, 1 - fewer] : [1 - fewer, fewer];
    const rowHeight = beside ? Math.max(15, Math.min(44, 2 * cellWidth, 330 / sizes[down])) : 13;
    const heading = 24 / rowHeight;
    const legend = 18 / rowHeight;
    const gutter = Math.min(1, sizes[across] / 8);
    /** @returns {Point} */
    const corner = (/** @type {number} */ panel) =>
      beside ? [panel * (sizes[across] + gutter), heading] : [0, heading + panel * (sizes[down] + heading)];
    // Numbers grow upwards, as on any plot.
    const line = (/** @type {number} */ level) =>
      columns[down].kind === "categorical" ? level : sizes[down] - 1 - level;
    const colour = (/** @type {number} */ panel, /** @type {number} */ i, /** @type {number} */ j) => {
      if (panel < 2)
        return blend(
          theme.wash,
          theme.density,
          Math.sqrt(share(panel ? "synthetic" : "original", i, j) / top),
        );
      const excess = pair.excess[i][j];
      return blend(
        theme.wash,
        excess > 0 ? theme.synthetic : theme.original,
        Math.sqrt((2 * Math.abs(excess)) / top),
      );
    };

    /** @type {Required<Pick<Scene, "boxes" | "texts" | "spots" | "cited">>} */
    const marks = { boxes: [], texts: [], spots: [], cited: [] };
    /** @type {Tick[][]} */
    const [xTicks, yTicks] = [[], []];
    for (const [panel, text] of panels.entries()) {
      const [left, upper] = corner(panel);
      marks.texts.push({ x: left, y: upper, y_offset: -9, text, text_align: "left", text_color: theme.ink });
      if (runs.some((run) => run.length)) {
        // A column of which nothing is named is framed from end to end.
        const [xs, ys] = [across, down].map((side) =>
          runs[side].length ? runs[side] : [0, sizes[side] - 1],
        );
        marks.cited.push({
          left: left + Math.min(...xs),
          right: left + Math.max(...xs) + 1,
          top: upper + Math.min(...ys.map(line)),
          bottom: upper + Math.max(...ys.map(line)) + 1,
        });
      }
      if (beside || !panel) {
        for (const [level, { label }] of columns[across].levels.entries())
          xTicks.push([left + level + 0.5, label]);
      }
      if (!beside || !panel) {
        for (const [level, { label }] of columns[down].levels.entries())
          yTicks.push([upper + line(level) + 0.5, label]);
      }
      for (const [i, first] of columns[0].levels.entries()) {
        for (const [j, second] of columns[1].levels.entries()) {
          const [x, y] = [left + [i, j][across], upper + line([i, j][down])];
          const box = { left: x, right: x + 1, top: y, bottom: y + 1 };
          marks.boxes.push({ ...box, fill_color: colour(panel, i, j), line_color: theme.page });
          const held = pair.original[i][j] + pair.synthetic[i][j] > 0;
          const where = { [columns[0].name]: first.where, [columns[1].name]: second.where };
          const pick = filter && held ? () => filter(where) : undefined;
          /** @returns {Tip} */
          const tip = () => ({
            titles: [
              ...new Set([`${columns[0].name}: ${first.label}`, `${columns[1].name}: ${second.label}`]),
            ],
            facts: [
              ["Original", rowsOf(pair.original[i][j], pair.rows.original)],
              ["Synthetic", rowsOf(pair.synthetic[i][j], pair.rows.synthetic)],
              ["Difference", pair.excess[i][j] ? "more than noise" : "within noise"],
            ],
            action: pick && "Click to keep only these rows",
          });
          marks.spots.push({ ...box, tip, pick });
        }
      }
    }
    const [downName, acrossName] = [down, across].map((side) =>
      shortened(columns[side].name, width / 4, theme.font),
    );
    const text = `Down: ${downName}     Across: ${acrossName}`;
    marks.texts.push({ x: 0, y: 0, y_offset: -8, text, text_align: "left", text_color: theme.muted });
    const [right, bottom] = [corner(2)[0] + sizes[across], corner(2)[1] + sizes[down]];
    return {
      ...marks,
      height: (bottom + legend) * rowHeight,
      x: {
        range: [0, right],
        ticks: xTicks,
        named: true,
        unit: 90,
        kept: runs[across].map((level) => level + 0.5),
      },
      y: { range: [bottom, -legend], ticks: yTicks.sort((a, b) => a[0] - b[0]) },
    };
  };
}
