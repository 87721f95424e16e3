// A forest plot: each term's estimate and interval in both tables, about a line that stands for no effect.

import { hint, make, named, row, table } from "../dom.js";
import { capitalized, count, counted, percent } from "../format.js";
import { swatch, TABLES } from "./marks.js";

// Enough to read a model by, with the next still on the screen. Every changed term is shown, and the rest fold away.
const TERMS_IN_SIGHT = 6;
// The share of each half of a line that its longest interval fills.
const REACH = 0.94;

/** So many digits, without an exponent where that is short. */
function figure(/** @type {number} */ value, digits = 3) {
  const size = Math.abs(value);
  const rounded = size >= 1000 ? count(Number(value.toPrecision(digits))) : value.toPrecision(digits);
  const extreme = size >= 1e9 || (size > 0 && size < 1e-3);
  return (extreme ? value.toExponential(1) : rounded).replaceAll("-", "−");
}

/**
 * @param {Payload.EffectInterval | null} interval
 * @param {string | null} ratio
 */
function intervalText(interval, ratio) {
  if (!interval) return hint("No estimate");
  const numbers = [interval.value, interval.low, interval.high].map((each) =>
    ratio ? Math.exp(each) : each,
  );
  // A ratio for one year or one hour lies so near 1 that three digits would not part its ends.
  const digits = [3, 4, 5].find((each) => figure(numbers[1], each) !== figure(numbers[2], each));
  const [value, low, high] = numbers.map((each) => figure(each, digits));
  return [make("b", {}, value), make("span", "sw-expected", `${low} to ${high}`)];
}

/** Terms have units of their own, so each line has its own scale. */
function plotLine(/** @type {Payload.EffectLine} */ { estimates }) {
  const ends = TABLES.flatMap((name) => [estimates[name]?.low ?? 0, estimates[name]?.high ?? 0]);
  const reach = Math.max(...ends.map(Math.abs)) / REACH || 1;
  const marks = TABLES.flatMap((name) => {
    const interval = estimates[name];
    if (!interval) return [];
    const [whisker, point] = [make("span", `sw-whisker sw-${name}`), make("span", `sw-point sw-${name}`)];
    whisker.style.left = `${50 + (50 * interval.low) / reach}%`;
    whisker.style.width = `${(50 * (interval.high - interval.low)) / reach}%`;
    point.style.left = `${50 + (50 * interval.value) / reach}%`;
    return [whisker, point];
  });
  return make("span", { class: "sw-estimates", "aria-hidden": "true" }, marks);
}

/**
 * @param {Payload.EffectLine} line
 * @param {string | null} ratio
 */
function termRow(line, ratio) {
  const { term, estimates, overlap, changed } = line;
  return row(
    [
      named(term),
      plotLine(line),
      ...TABLES.map((name) => intervalText(estimates[name], ratio)),
      changed
        ? make("span", "sw-badge sw-bad", make("b", {}, changed))
        : overlap != null && (overlap > 0 ? percent(Math.round(100 * overlap) / 100) : "apart"),
    ],
    { class: changed && "sw-changed" },
  );
}

/**
 * One model, with its terms past the first few folded away unless it is `unfolded`.
 * @param {Payload.EffectModel} model
 * @param {boolean} unfolded
 * @param {string[] | false} cited The outcome, and perhaps the term, that a finding names.
 */
export function forestPlot(model, unfolded, cited) {
  const { name, outcome, method, ratio, retained, chance, hidden } = model;
  const isCited = (/** @type {Payload.EffectLine} */ { term }) => Boolean(cited && term === cited[1]);
  const lines = model.lines.toSorted((a, b) => Number(isCited(b)) - Number(isCited(a)));
  const rows = lines.map((line) => termRow(line, ratio));
  if (lines.some(isCited)) rows[0].ariaCurrent = "true";
  const axis = make(
    "span",
    "sw-directions",
    ["← lowers", "no effect", "raises →"].map((text) => make("span", {}, text)),
  );
  const grid = table(
    `Effects in ${name}`,
    ["Term", axis, ...TABLES.map((each) => swatch(each)), "Overlap"],
    rows,
  );
  grid.classList.add("sw-forest");
  const rest = unfolded ? [] : rows.filter((_, index) => index >= TERMS_IN_SIGHT && !lines[index].changed);
  const more = make("summary", {}, counted(rest.length, "more term"));
  const fold = make("details", { ontoggle: () => show(fold.open) }, more);
  function show(/** @type {boolean} */ all) {
    for (const each of rest) each.hidden = !all;
  }
  show(false);
  const whole = (/** @type {number} */ share) => `${Math.round(100 * share)}%`.replace("-", "−");
  const kept =
    retained != null &&
    chance &&
    make(
      "span",
      {},
      make("b", {}, `${whole(retained)} retained`),
      make("span", "sw-expected", `expected ${chance.map(whole).join(" to ")}`),
    );
  const about = [
    capitalized(method),
    !name.includes(outcome) && [" of ", named(outcome)],
    ratio ? `. Figures are ${ratio}s, so 1 is no effect.` : ".",
    method === "linear probability model" &&
      " Figures are changes in the probability, so 0.05 is five points.",
    hidden > 0 &&
      ` Not shown: ${counted(hidden, "term")} with a rare or personal label, or with very few rows behind it.`,
  ];
  return make(
    "section",
    { class: `sw-card sw-model ${cited && !lines.some(isCited) ? "sw-marked" : ""}`, "aria-label": name },
    make("div", "sw-figures", make("h3", {}, make("bdi", {}, name)), kept),
    hint(about.flat()),
    rows.length > 0 && grid,
    rest.length > 0 && fold,
  );
}
