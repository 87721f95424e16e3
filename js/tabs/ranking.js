// Ranking: the leaderboard of several synthetic tables, and their fidelity against their copying.

import { asReason } from "../asking.js";
import { badge } from "../controls/marks.js";
import { button, fill, hint, make, named, row, section, table } from "../dom.js";
import { decimal, percent } from "../format.js";
import { tradeScene } from "../plots/trade.js";

/** @import { Standing } from "../plots/trade.js" */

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

/** @returns {Tab} */
export function rankingTab(/** @type {Context} */ context) {
  const board = make("div");
  const chart = context.chart(["lines", "boxes", "dots", "texts"]);
  const plot = section(
    "Fidelity against copying",
    "The best tables lie at the top left: faithful, without copied rows. A blue line, where one fits all tables, is the expected fidelity.",
    chart.element,
  );
  const element = make(
    "div",
    "sw-column",
    section(
      "Leaderboard",
      "Tables that do not copy come first, then those nearest their expected fidelity. Choose one to explore it.",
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
