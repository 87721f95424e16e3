// The figures that a finding's sentence gives, as a bar for each table.

import { make } from "../dom.js";
import { barsScene, describeBars, upright } from "../plots/shares.js";
import { swatch, TABLES } from "./marks.js";

// Pixels.
const BREAKDOWN_HEIGHT = 120;
// Smaller shares are magnified, and then have no track, which would stand for all the rows.
const SMALL_SHARE = 0.1;

export function exhibit(/** @type {Payload.Exhibit} */ { label, values, texts, signed }) {
  const most = Math.max(values.original, values.synthetic);
  const magnified = !signed && most < SMALL_SHARE;
  const reach = magnified ? 2 * most || 1 : 1;
  const lines = TABLES.flatMap((table) => {
    const filled = make("span", `sw-${table}`);
    const share = (100 * values[table]) / reach;
    filled.style.left = signed ? `${50 + Math.min(0, share) / 2}%` : "0";
    filled.style.width = `${Math.abs(share) / (signed ? 2 : 1)}%`;
    return [
      swatch(table),
      make("span", `sw-track ${signed ? "sw-signed" : magnified ? "sw-magnified" : ""}`, filled),
      make("b", {}, texts[table]),
    ];
  });
  return make("figure", "sw-exhibit", make("figcaption", {}, make("bdi", {}, label)), lines);
}

/**
 * @param {import("../plots/chart.js").Chart} chart
 * @param {Payload.Breakdown} breakdown
 */
export function showBreakdown(chart, breakdown) {
  const { name, labels, named } = breakdown;
  const column = { name, levels: labels.map((label) => ({ label, where: null })) };
  // A run may wrap round, as from Saturday to Monday, and is then framed in two parts.
  const runs = [named.filter((place) => place >= named[0]), named.filter((place) => place < named[0])];
  const marks = runs.map((levels) => ({ column: name, levels, span: null }));
  return chart.show(describeBars(column, breakdown), (theme) =>
    upright(barsScene(column, breakdown, theme, BREAKDOWN_HEIGHT, undefined, marks)),
  );
}
