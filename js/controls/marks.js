// Small pieces that look the same on every tab: colour keys, badges, bars and scores.

import { hint, make } from "../dom.js";
import { capitalized, decimal, percent } from "../format.js";

/** @type {TableName[]} */
export const TABLES = ["original", "synthetic"];

/** As many as the theme has colours for categories. Further ones share its grey. */
export const COLOURED = 8;

/** @type {Record<string, string>} */
const TONES = {
  indistinguishable: "good",
  "none found": "good",
  close: "fair",
  "above chance": "fair",
  poor: "bad",
  found: "bad",
  "found in the whole table": "bad",
};

export function swatch(/** @type {TableName} */ table, label = capitalized(table)) {
  return make("span", `sw-swatch sw-${table}`, label);
}

export function tableKey() {
  return make(
    "div",
    "sw-key",
    TABLES.map((table) => swatch(table)),
  );
}

/** A strip of colours between two labels. The colours are names of theme variables. */
export function ramp(/** @type {string} */ from, /** @type {string[]} */ colours, /** @type {string} */ to) {
  const strip = make("span", "sw-ramp");
  strip.style.background = `linear-gradient(to right, ${colours.map((name) => `var(--sw-${name})`)})`;
  return make("span", "sw-scale", from, strip, to);
}

/** The key to two tables' 2-D histograms and their difference. */
export function gridKey(/** @type {string} */ noun) {
  return [
    ramp(`No ${noun}`, ["wash", "density"], `Most ${noun}`),
    ramp("Too few synthetic", ["original", "wash", "synthetic"], "Too many"),
  ];
}

/** How worrying a verdict's word is, as a class. */
export function tone(/** @type {string} */ word) {
  return `sw-${TONES[word] ?? "plain"}`;
}

export function badge(/** @type {string} */ word, prefix = "") {
  return make("span", `sw-badge ${tone(word)}`, prefix, make("b", {}, word));
}

/** Whether a verdict finds that real people are given away, in the rows on screen or in the whole table. */
export function leaks(/** @type {Payload.VerdictWords} */ { copying, disclosure }) {
  return [copying, disclosure].some((word) => word.startsWith("found"));
}

/** The parts of a verdict. Fidelity comes last when either other is found, since a leak flatters it. */
export function verdictBadges(/** @type {Payload.VerdictWords} */ words) {
  const likeness = badge(words.fidelity, "Fidelity: ");
  const others = [badge(words.copying, "Copying: "), badge(words.disclosure, "Disclosure: ")];
  return leaks(words) ? [...others, likeness] : [likeness, ...others];
}

/** How worrying a verdict is, as a class. */
export function verdictTone(/** @type {Payload.VerdictWords} */ words) {
  if (leaks(words)) return tone("found");
  // A table that was not cleared of copying is never shown in green.
  return tone(words.copying === "none found" || words.fidelity === "poor" ? words.fidelity : words.copying);
}

/** What to say of some labels, if any stands in for a rare one. */
export function rareNote(/** @type {string[]} */ labels) {
  const rare = labels.map((label) => /\(rare \d+\)/.exec(label)?.[0]).find(Boolean);
  return rare && `“${rare}” stands for a value that is hidden, since it could identify someone.`;
}

/** A bar that fills a share of its track, with a label after it. */
export function bar(
  /** @type {number | null} */ share,
  /** @type {string} */ colour,
  /** @type {string} */ label,
) {
  const filled = make("span");
  filled.style.width = `${100 * Math.max(0, Math.min(1, share ?? 0))}%`;
  filled.style.background = `var(--sw-${colour})`;
  return make("span", "sw-bar", make("span", "sw-track", filled), make("span", {}, label));
}

/** What stands in for a score that could not be computed. */
export function blankCard(/** @type {string} */ name, /** @type {string | null} */ reason) {
  const figures = make("div", "sw-figures", make("b", {}, name), hint("Not assessed"));
  return make("div", "sw-score", figures, hint(reason));
}

/** A score beside its expected value, both on a scale, with a line on how to read it. */
export function scoreCard(/** @type {Payload.ScoreCard} */ score) {
  const { name, value, expected, chance, help, reason } = score;
  if (value == null) return blankCard(name, reason);
  const [low, high] = score.scale;
  const text = (/** @type {number} */ number) =>
    score.percent ? percent(number) : decimal(number, high > 2 ? 1 : 3);
  const end = (/** @type {number} */ number) => (score.percent ? percent(number) : String(number));
  const place = (/** @type {number} */ number) =>
    100 * Math.max(0, Math.min(1, (number - low) / (high - low)));
  const pin = (/** @type {number} */ number, /** @type {string} */ kind) => {
    const mark = make("span", kind);
    mark.style.left = `${place(number)}%`;
    return mark;
  };
  const band = make("span", "sw-band");
  if (chance) band.style.inset = `-3px ${100 - place(chance[1])}% -3px ${place(chance[0])}%`;
  const usual = chance?.map((each) => text(Number(each.toFixed(2)))).join(" to ");
  const title = make("b", {}, name);
  const figures = make(
    "span",
    {},
    make("strong", {}, text(value)),
    expected != null && make("span", "sw-expected", `expected ${usual ?? text(expected)}`),
  );
  const track = make(
    "span",
    "sw-track",
    chance && band,
    expected != null && pin(expected, "sw-notch"),
    pin(value, "sw-pin"),
  );
  const gauge = make("div", { class: "sw-gauge", "aria-hidden": "true" }, end(low), track, end(high));
  return make("div", "sw-score", make("div", "sw-figures", title, figures), gauge, hint(help));
}

/** A payload's scores in a row, over its notes on what was sampled. */
export function headlines(/** @type {Payload.Headline} */ { scores, notes }) {
  return [make("div", "sw-scores", scores.map(scoreCard)), ...notes.map((note) => hint(note))];
}
