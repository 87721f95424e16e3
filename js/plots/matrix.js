// The heatmap of all pairs of columns.

import { count, decimal } from "../format.js";
import { blend } from "../theme.js";

/** @import { Theme } from "../theme.js" */

// Pixels. The first keeps a few columns from filling the tab, and the second is the room that a score's digits need.
const LARGEST_CELL = 44;
const CELL_WITH_TEXT = 27;

/** Where a pair of positions lies in a lower triangle. */
export function triangle(/** @type {number} */ a, /** @type {number} */ b) {
  const row = Math.max(a, b);
  return (row * (row + 1)) / 2 + Math.min(a, b);
}

/**
 * @param {Payload.Measure} measure
 * @param {{across: number[], down: number[], chosen: () => string[], rows: Both<number>}} view Which columns show.
 * @param {{pick: (pair: [string, string]) => void, zoom: (across: number[], down: number[]) => void}} actions
 * @returns {(theme: Theme, width: number) => Scene}
 */
export function matrixScene(measure, { across, down, chosen, rows }, actions) {
  const { columns, gaps, facts } = measure;
  const ticks = (/** @type {number[]} */ shown) =>
    shown.map((column, place) => /** @type {Tick} */ ([place + 0.5, columns[column]]));
  const kept = (/** @type {number[]} */ shown) =>
    ticks(shown).flatMap(([position, name]) => (chosen().includes(name) ? position : []));
  const between = (/** @type {number[]} */ shown, /** @type {number} */ from, /** @type {number} */ to) =>
    shown.slice(Math.max(0, Math.floor(Math.min(from, to))), Math.max(0, Math.ceil(Math.max(from, to))));

  return (theme, width) => {
    const size = Math.min(LARGEST_CELL, (width - 110) / Math.max(across.length, down.length));
    const inset = size > 8 ? 0.75 / size : 0;
    /** @type {Required<Pick<Scene, "boxes" | "texts" | "spots">>} */
    const marks = { boxes: [], texts: [], spots: [] };
    for (const [y, a] of down.entries()) {
      for (const [x, b] of across.entries()) {
        const cell = triangle(a, b);
        const score = facts[0][1][cell];
        /** @type {[string, string]} */
        const pair = [columns[a], columns[b]];
        const box = { left: x + inset, right: x + 1 - inset, top: y + inset, bottom: y + 1 - inset };
        // Even the smallest real gap shows, while no gap at all stays blank.
        const gap = gaps[cell];
        const strength = gap ? 0.08 + 0.92 * (gap / measure.full) ** 0.8 : 0;
        if (score != null) marks.boxes.push({ ...box, fill_color: blend(theme.wash, theme.fault, strength) });
        if (score != null && size >= CELL_WITH_TEXT) {
          const text_color = strength > 0.7 ? theme.page : strength > 0 ? theme.ink : theme.muted;
          marks.texts.push({
            x: x + 0.5,
            y: y + 0.5,
            text: decimal(score, 2).replace("0.", "."),
            text_color,
          });
        }
        /** @returns {Tip} */
        const tip = () => ({
          titles: a === b ? [pair[0]] : pair,
          facts: [
            ...facts.map(([name, values]) => /** @type {[string, string]} */ ([name, decimal(values[cell])])),
            ["Gap beyond chance", gaps[cell] === 0 ? "none" : decimal(gaps[cell])],
            ["Rows", `${count(rows.original)} original, ${count(rows.synthetic)} synthetic`],
          ],
          action: "Click to see this pair",
        });
        marks.spots.push({
          left: x,
          right: x + 1,
          top: y,
          bottom: y + 1,
          tip,
          pick: () => actions.pick(pair),
          chosen: () => pair.every((name, place) => name === chosen()[place]),
        });
      }
    }
    // A tall selection must not run off the page, so its cells shrink as a wide one's do.
    const unit = down.length > across.length ? size : LARGEST_CELL;
    return {
      ...marks,
      x: { range: [0, across.length], ticks: ticks(across), named: true, unit, kept: kept(across) },
      y: { range: [down.length, 0], ticks: ticks(down), kept: kept(down) },
      zoom: (from, to) => actions.zoom(between(across, from[0], to[0]), between(down, from[1], to[1])),
    };
  };
}
