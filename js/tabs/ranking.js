// Ranking: the leaderboard of several synthetic tables, and their fidelity against their copying.

import { asReason } from "../asking.js";
import { badge } from "../controls/marks.js";
import { button, fill, hint, make, named, row, section, table } from "../dom.js";
import { decimal, percent } from "../format.js";
import { roundTicks, shortened, textWidth } from "../plots/frame.js";

/** @import { Theme } from "../theme.js" */

/**
 * @typedef {object} Standing
 * @property {string} name
 * @property {string} [place] Its rank, marked with = when shared.
 * @property {string} [verdict]
 * @property {string} [copying]
 * @property {number | null} [fidelity]
 * @property {number | null} [expected]
 * @property {number | null} [detection_auc]
 * @property {number | null} [utility]
 * @property {number | null} [copied_share]
 */

const HEADINGS = [
  "Synthetic table",
  "Rank",
  "Verdict",
  "Copying",
  "Fidelity",
  "Expected",
  "Detection AUC",
  "Utility",
  "Copied rows",
];
const PLOT_HEIGHT = 260;

/** @returns {Tab} */
export function rankingTab(/** @type {Context} */ context) {
  const board = make("div");
  const chart = context.chart(["lines", "dots", "texts"]);
  const plot = section(
    "Fidelity against copying",
    "Higher is more faithful, and further right is more copied rows. The best tables lie at the top left.",
    chart.element,
  );
  const element = make(
    "div",
    "sw-column",
    section(
      "Leaderboard",
      "Best first. Copying outweighs fidelity, and tables that differ only by noise share a rank. Choose one to explore it.",
      board,
      hint(
        "Fidelity is 1 when all shares match, and real rows would score the expected value. Detection AUC is 0.5 when a model cannot tell the table from the original. " +
          "Utility is 100% when models learn as much from it as from the original.",
      ),
    ),
    plot,
  );
  const open = (/** @type {string} */ generator) => context.store.write({ generator, tab: "overview" });

  function showBoard(/** @type {Standing[]} */ standings, /** @type {string | null} */ current) {
    const figure = (/** @type {number | null | undefined} */ value, /** @type {typeof percent} */ text) =>
      value === undefined ? "…" : text(value);
    const rows = standings.map((each) =>
      row(
        [
          button(named(each.name), () => open(each.name), { class: "sw-link" }),
          each.place ?? "…",
          each.verdict ? badge(each.verdict) : "…",
          each.copying ? badge(each.copying) : "…",
          ...[each.fidelity, each.expected, each.detection_auc].map((value) => figure(value, decimal)),
          figure(each.utility, percent),
          figure(each.copied_share, percent),
        ],
        { "aria-current": each.name === current && "true" },
      ),
    );
    fill(board, table("Leaderboard", HEADINGS, rows));
  }

  async function update(/** @type {Run} */ run) {
    const { generators } = context.outline;
    /** @type {Standing[]} */
    const partial = generators.map((name) => ({ name }));
    await run.ask("subset");
    plot.hidden = true;
    // The tables fill in one by one, since judging them all can take a while.
    for (const [index, generator] of (context.source.live ? generators : []).entries()) {
      showBoard(partial, null);
      run.reveal(`Judging table ${index + 1} of ${generators.length}`);
      Object.assign(partial[index], await run.ask("standing", { generator }).catch(asReason));
    }
    /** @type {{standings: Standing[], expected: number | null}} */
    const { standings, expected } = await run.ask("ranking", { generator: null });
    showBoard(standings, run.state.generator);
    plot.hidden = false;
    const description = `Fidelity against the share of copied rows, as in the leaderboard. ${standings[0].name} ranks first.`;
    await chart.show(description, (theme, width) => tradeScene(standings, expected, open, theme, width));
    if (context.store.read().generator == null) context.store.write({ generator: standings[0].name });
  }

  return { element, update };
}

/**
 * @param {Standing[]} standings
 * @param {number | null} expected
 * @param {(name: string) => void} open
 * @param {Theme} theme
 * @param {number} width
 * @returns {Scene}
 */
function tradeScene(standings, expected, open, theme, width) {
  const points = standings.flatMap((each) =>
    each.fidelity == null || each.copied_share == null
      ? []
      : { ...each, x: each.copied_share, y: each.fidelity },
  );
  const right = Math.max(0.05, ...points.map(({ x }) => x));
  const lowest = Math.min(expected ?? 1, ...points.map(({ y }) => y), 0.95);
  /** @type {Point[]} */
  const [across, up] = [
    [-0.03 * right, 1.05 * right],
    [lowest - 0.08 * (1 - lowest), 1 + 0.05 * (1 - lowest)],
  ];
  const [xPixel, yPixel] = [(across[1] - across[0]) / (width - 60), (up[1] - up[0]) / PLOT_HEIGHT];
  const lines = [];
  const texts = [];
  /** @type {Box[]} */
  const taken = points.map(({ x, y }) => ({
    left: x - 6 * xPixel,
    right: x + 6 * xPixel,
    bottom: y - 6 * yPixel,
    top: y + 6 * yPixel,
  }));
  const spots = points.map((point, index) => ({
    ...taken[index],
    pick: () => open(point.name),
    /** @returns {Tip} */
    tip: () => ({
      titles: [point.name],
      facts: [
        ["Fidelity", decimal(point.y)],
        ["Copied rows", percent(point.x)],
      ],
      action: "Click to explore this table",
    }),
  }));
  if (expected != null) {
    lines.push({ xs: across, ys: [expected, expected], line_color: theme.original, line_width: 1 });
    const middle = across[1] / 2;
    texts.push({
      x: middle,
      y: expected,
      y_offset: -8,
      text: "Expected of real rows",
      text_color: theme.original,
    });
    taken.push({
      left: middle - 62 * xPixel,
      right: middle + 62 * xPixel,
      bottom: expected,
      top: expected + 14 * yPixel,
    });
  }
  // Each name slides away from its point until it is clear of everything placed so far.
  for (const { x, y, name } of points) {
    const text = shortened(name, 140, theme.font);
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
    let start = x + side * 10 * xPixel;
    while (overlaps(box(start))) start += side * 8 * xPixel;
    taken.push(box(start));
    texts.push({ x: start, y, text, text_align: side > 0 ? "left" : "right", text_color: theme.ink });
  }
  return {
    height: PLOT_HEIGHT,
    x: { range: across, ticks: roundTicks(0, across[1], (value) => `${percent(value)} copied`), grid: true },
    y: { range: up, ticks: roundTicks(up[0], 1, (value) => decimal(value, 2)), grid: true },
    dots: points.map(({ x, y, copying }) => ({
      x,
      y,
      size: 11,
      fill_color: copying === "found" ? theme.fault : theme.synthetic,
      line_color: theme.page,
    })),
    lines,
    texts,
    spots,
  };
}
