// Fitting a scene's labels into the width at hand, so that none is clipped and none overlaps.

import { FONT_SIZE } from "./bokeh.js";

const LINE = FONT_SIZE + 1;
// Pixels between labels, and between them and the plot.
const GAP = 8;
// Pixels. A longer slanted label is cut, since its height comes out of the plot's.
const LONGEST_SLANTED = 120;

// Pixels. Crowded names shrink to this before any is left off.
const SMALLEST_FONT = 8;

const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

export function textWidth(/** @type {string} */ text, /** @type {string} */ font) {
  ruler.font = `${FONT_SIZE}px ${font}`;
  return ruler.measureText(text).width;
}

/** Text on one line within a width. The middle goes, since names often differ only at their ends. */
export function shortened(
  /** @type {string} */ text,
  /** @type {number} */ width,
  /** @type {string} */ font,
) {
  // A range that does not fit keeps its start whole, since half a date says nothing.
  const whole = textWidth(text, font) > width ? text.replace(/^(-?\d.* –) -?\d.*/, "$1") : text;
  const letters = [...whole.replace(/\s+/g, " ")];
  let label = letters.join("");
  for (let kept = Math.min(letters.length - 2, 40); kept > 1 && textWidth(label, font) > width; kept--) {
    const tail = Math.floor(kept / 3);
    label = `${letters.slice(0, kept - tail).join("")}…${letters.slice(letters.length - tail).join("")}`;
  }
  return label;
}

/** Names without the start and the end that they all share, so that what tells them apart survives a cut. */
export function distinct(/** @type {string[]} */ names) {
  const parts = names.map((name) => name.split(/(?<=[\s_./-])|(?=[\s_./-])/));
  const shared = (/** @type {(index: number) => number} */ at, /** @type {number} */ most) => {
    let count = 0;
    while (count < most && parts.every((own) => own.at(at(count)) === parts[0].at(at(count)))) count++;
    return count;
  };
  const fewest = names.length > 1 ? Math.min(...parts.map((own) => own.length)) - 1 : 0;
  const start = shared((index) => index, fewest);
  const end = shared((index) => -1 - index, fewest - start);
  return parts.map(
    (own) => `${start ? "…" : ""}${own.slice(start, own.length - end).join("")}${end ? "…" : ""}`,
  );
}

/**
 * The ticks that remain when each needs some pixels to itself.
 * @param {Tick[]} ticks
 * @param {number} scale Pixels per unit.
 * @param {number} room
 * @param {number[]} kept Positions that are served first.
 */
function thinned(ticks, scale, room, kept = []) {
  /** @type {Tick[]} */
  const placed = [];
  for (const tick of [...ticks.filter(([position]) => kept.includes(position)), ...ticks]) {
    if (placed.every(([position]) => Math.abs(position - tick[0]) * scale >= room - 0.01)) placed.push(tick);
  }
  return ticks.filter((tick) => placed.includes(tick));
}

/** The size at which labels that lie a unit apart all fit, as far as they stay legible. */
function fontFor(/** @type {Tick[]} */ ticks, /** @type {number} */ scale) {
  const steps = ticks.slice(1).map(([position], index) => Math.abs(position - ticks[index][0]) * scale);
  return Math.max(SMALLEST_FONT, Math.min(FONT_SIZE, ...steps.map(Math.floor)));
}

/**
 * @param {Scene} scene
 * @param {number} width
 * @param {string} font
 * @returns {Frame}
 */
export function fitFrame(scene, width, font) {
  const cut = (/** @type {Tick[]} */ ticks, /** @type {number} */ longest) =>
    ticks.map(([position, label]) => /** @type {Tick} */ ([position, shortened(label, longest, font)]));
  const widest = (/** @type {Tick[]} */ ticks) =>
    Math.ceil(Math.max(0, ...ticks.map(([, label]) => textWidth(label, font))));
  const span = (/** @type {Axis} */ { range }) => Math.abs(range[1] - range[0]);

  const yLabels = cut(scene.y.ticks ?? [], Math.min(140, width * 0.36));
  let left = widest(yLabels) + GAP;
  let xTicks = scene.x.ticks ?? [];
  let right = scene.x.named ? 2 : Math.ceil(widest(xTicks) / 2) + 2;
  if (!scene.x.named) left = Math.max(left, right);
  const scale = () =>
    Math.min((width - left - right) / span(scene.x), scene.x.unit ?? Number.POSITIVE_INFINITY);

  let slant = 0;
  let bottom = xTicks.length ? LINE + GAP + 2 : GAP;
  if (scene.x.named && widest(xTicks) + 4 > scale()) {
    xTicks = cut(xTicks, LONGEST_SLANTED);
    slant = scale() >= 1.5 * LINE + 4 ? Math.PI / 4 : Math.PI / 2;
    bottom = Math.ceil(widest(xTicks) * Math.sin(slant) + LINE * Math.cos(slant)) + GAP + 2;
    const overhangs = xTicks.map(
      ([position, label]) =>
        textWidth(label, font) * Math.cos(slant) - (position - scene.x.range[0]) * scale(),
    );
    left = Math.max(left, Math.ceil(Math.max(...overhangs)) + GAP);
  }
  const across = slant ? fontFor(xTicks, scale()) : FONT_SIZE;
  xTicks = thinned(
    xTicks,
    scale(),
    slant ? across : widest(xTicks) + (scene.x.named ? 4 : GAP),
    scene.x.kept,
  );

  const inner = Math.max(20, Math.floor(scale() * span(scene.x)));
  const height = Math.round(scene.height ?? (inner * span(scene.y)) / span(scene.x));
  right = Math.max(0, Math.min(right, width - left - inner));
  const down = fontFor(yLabels, height / span(scene.y));
  const yTicks = thinned(yLabels, height / span(scene.y), down, scene.y.kept);
  return {
    left,
    right,
    top: GAP,
    bottom,
    width: inner,
    height,
    slant,
    xTicks,
    yTicks,
    fontSizes: [across, down],
  };
}

/**
 * Round positions between two numbers, with their labels.
 * @param {number} low
 * @param {number} high
 * @param {(value: number) => string} label
 * @returns {Tick[]}
 */
export function roundTicks(low, high, label, most = 5) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (factor * power) <= most) ?? 10);
  /** @type {Tick[]} */
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high + step * 1e-9; index++) {
    const value = Number((index * step).toPrecision(12));
    ticks.push([value, label(value)]);
  }
  return ticks;
}
