// Each synthetic table's fidelity against its share of copied rows.

import { leaks } from "../controls/marks.js";
import { decimal, percent } from "../format.js";
import { distinct, roundTicks, shortened, textWidth } from "./frame.js";

/** @import { Theme } from "../theme.js" */

// Pixels: short enough to be in sight together with the leaderboard.
const PLOT_HEIGHT = 260;
// Pixels. Dots nearer than this would hide each other, so they are drawn as one that says how many it holds.
const DOT = 16;
// Names longer than this many letters lose the parts that all of them share.
const LONG_NAME = 18;

/**
 * @param {Payload.PlacedStanding[]} standings
 * @param {number | null} expected
 * @param {(name: string) => void} open
 * @param {Theme} theme
 * @param {number} width
 * @returns {Scene}
 */
export function tradeoffScene(standings, expected, open, theme, width) {
  const names = standings.map(({ name }) => name);
  const labels = names.some(({ length }) => length > LONG_NAME) ? distinct(names) : names;
  const points = standings.flatMap((each, index) =>
    each.fidelity == null || each.scores.copied_share == null
      ? []
      : { ...each, label: labels[index], x: each.scores.copied_share, y: each.fidelity },
  );
  const right = Math.max(0.05, ...points.map(({ x }) => x));
  const lowest = Math.min(expected ?? 1, ...points.map(({ y }) => y), 0.95);
  /** @type {Point[]} */
  const [across, up] = [
    [-0.03 * right, 1.05 * right],
    [lowest - 0.08 * (1 - lowest), 1 + 0.05 * (1 - lowest)],
  ];
  const [xPixel, yPixel] = [(across[1] - across[0]) / (width - 60), (up[1] - up[0]) / PLOT_HEIGHT];
  /** @type {(typeof points)[]} */
  const groups = [];
  for (const point of points) {
    const near = groups.find(
      ([{ x, y }]) => Math.hypot((x - point.x) / xPixel, (y - point.y) / yPixel) < DOT,
    );
    if (near) near.push(point);
    else groups.push([point]);
  }
  const boxes = [];
  const texts = [];
  /** @type {Box[]} */
  const taken = groups.map(([{ x, y }]) => ({
    left: x - (DOT / 2) * xPixel,
    right: x + (DOT / 2) * xPixel,
    bottom: y - (DOT / 2) * yPixel,
    top: y + (DOT / 2) * yPixel,
  }));
  const spots = groups.map((group, index) => ({
    ...taken[index],
    pick: () => open(group[0].name),
    /** @returns {Tip} */
    tip: () => ({
      titles: [],
      facts: group.map(({ name, x, y }) => [name, `fidelity ${decimal(y)}, ${percent(x)} copied`]),
      action: `Click to explore ${group.length > 1 ? "the first" : "this table"}`,
    }),
  }));
  const level = { xs: across, ys: [expected, expected], line_color: theme.original, line_width: 1 };
  // Each name slides away from its point until it is clear of everything placed so far.
  for (const group of groups) {
    const [{ x, y }] = group;
    const room = Math.max(60, (0.6 * width) / Math.max(group.length, 2));
    const text = group.map(({ label }) => shortened(label, room, theme.font)).join(", ");
    if (group.length > 1) texts.push({ x, y, text: String(group.length), text_color: theme.page });
    const length = textWidth(text, theme.font) * xPixel;
    const side = x > right / 2 ? -1 : 1;
    const box = (/** @type {number} */ start) => {
      const left = side > 0 ? start : start - length;
      return { left, right: left + length, bottom: y - 6 * yPixel, top: y + 6 * yPixel };
    };
    const overlaps = (/** @type {Box} */ a) =>
      taken.some(
        (b) =>
          a.left < b.right + 3 * xPixel &&
          b.left < a.right + 3 * xPixel &&
          a.bottom < b.top &&
          b.bottom < a.top,
      );
    let start = x + side * 12 * xPixel;
    while (overlaps(box(start))) start += side * 8 * xPixel;
    taken.push(box(start));
    boxes.push({ ...box(start), fill_color: theme.page });
    texts.push({ x: start, y, text, text_align: side > 0 ? "left" : "right", text_color: theme.ink });
  }
  return {
    height: PLOT_HEIGHT,
    x: { range: across, ticks: roundTicks(0, across[1], (value) => `${percent(value)} copied`), grid: true },
    y: { range: up, ticks: roundTicks(up[0], 1, (value) => decimal(value, 2)), grid: true },
    dots: groups.map((group) => ({
      x: group[0].x,
      y: group[0].y,
      size: group.length > 1 ? DOT + 2 : 11,
      fill_color: group.some(({ words }) => leaks(words)) ? theme.fault : theme.synthetic,
      line_color: theme.page,
    })),
    lines: expected == null ? [] : [level],
    boxes,
    texts,
    spots,
  };
}
