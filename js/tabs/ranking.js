// Ranking: the leaderboard of several synthetic tables, and their fidelity against their copying.

import { orReason } from "../client.js";
import { badge, bar } from "../controls/marks.js";
import { button, fill, hint, make, row, section, table } from "../dom.js";
import { decimal, percent } from "../format.js";
import { tradeoffScene } from "../plots/tradeoff.js";

/** @typedef {{name: string} & Partial<Payload.PlacedStanding>} Line A table, with as much as is known of it. */

const HEADINGS = ["Verdict", "Copying", "Disclosure", "Fidelity", "Expected"];

/** @type {(keyof Payload.VerdictWords)[]} */
const PARTS = ["fidelity", "copying", "disclosure"];

/** A name in full. It may wrap after its separators, since names often differ only in the middle or at the end. */
function breakable(/** @type {string} */ name) {
  return make(
    "bdi",
    {},
    name.split(/(?<=[_./])/).flatMap((part) => [part, make("wbr")]),
  );
}

function share(/** @type {Line} */ { shares, misshared }, /** @type {Line[]} */ all) {
  if (!shares) return "…";
  const most = Math.max(...all.flatMap((each) => Object.values(each.shares ?? {})));
  const drawn = bar(shares.synthetic / most, misshared ? "fault" : "synthetic", percent(shares.synthetic));
  drawn.classList.toggle("sw-beyond", misshared);
  return drawn;
}

/** @returns {Tab} */
export function rankingTab(/** @type {Context} */ context) {
  const board = make("div", "sw-board");
  const segment = hint(
    "Under a filter, a table loses places for having too few or too many such rows; red is beyond chance. What these rows are too few to show is taken from the whole table.",
  );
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
      "Tables that neither copy nor give members away come first, then those nearest their expected fidelity. Choose one to explore it.",
      board,
      segment,
      hint(
        "Fidelity is 1 when all shares match, and real rows would score the expected value. Detection AUC is 0.5 when a model cannot tell the table from the original. " +
          "Utility is 100% when models learn as much from it as from the original, and effects retained when regressions find effects as large.",
      ),
    ),
    plot,
  );
  const open = (/** @type {string} */ generator) => context.store.write({ generator, tab: "overview" });

  function showBoard(/** @type {Line[]} */ standings, /** @type {State} */ { generator: current, where }) {
    const filtered = context.outline.base.length + Object.keys(where).length > 0;
    const columns = context.outline.score_columns;
    const figure = (/** @type {number | null | undefined} */ value, /** @type {typeof percent} */ text) =>
      value === undefined ? "…" : text(value);
    const rows = standings.map((each) =>
      row(
        [
          button(breakable(each.name), () => open(each.name), { class: "sw-link" }),
          each.place ?? "…",
          ...(filtered ? [share(each, standings)] : []),
          ...PARTS.map((part) => (each.words ? badge(each.words[part]) : "…")),
          ...[each.fidelity, each.expected].map((value) => figure(value, decimal)),
          ...columns.map((column) => figure(each.scores?.[column.key], column.percent ? percent : decimal)),
        ],
        { "aria-current": each.name === current && "true" },
      ),
    );
    const original = standings[0].shares?.original;
    const kept = filtered
      ? [`Share of its rows in the filter${original == null ? "" : ` (original: ${percent(original)})`}`]
      : [];
    fill(
      board,
      table(
        "Leaderboard",
        ["Synthetic table", "Rank", ...kept, ...HEADINGS, ...columns.map(({ name }) => name)],
        rows,
      ),
    );
    segment.hidden = !filtered;
  }

  async function update(/** @type {Task} */ task) {
    const { generators } = context.outline;
    /** @type {Line[]} */
    const partial = generators.map((name) => ({ name }));
    await task.fetch("subset");
    plot.hidden = true;
    // The tables fill in one by one, since judging them all can take a while.
    for (const [index, generator] of (context.source.live ? generators : []).entries()) {
      showBoard(partial, { ...task.state, generator: null });
      task.reveal(`Judging table ${index + 1} of ${generators.length}`);
      Object.assign(partial[index], await orReason(task.fetch("standing", { generator })));
    }
    const { standings, expected } = await task.fetch("ranking", { generator: null });
    showBoard(standings, task.state);
    plot.hidden = false;
    const description = `Fidelity against the share of copied rows, as in the leaderboard. ${standings[0].name} ranks first.`;
    await chart.show(description, (theme, width) => tradeoffScene(standings, expected, open, theme, width));
    if (context.store.read().generator == null) context.store.write({ generator: standings[0].name });
  }

  return { element, update };
}
