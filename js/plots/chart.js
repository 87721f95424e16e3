// A chart: a scene drawn to fit its box and the theme, with a text alternative.

import { make } from "../dom.js";
import { readTheme } from "../theme.js";
import { Canvas } from "./bokeh.js";
import { fitFrame } from "./frame.js";
import { Pointer } from "./pointer.js";

/** @import { Layer } from "./bokeh.js" */
/** @import { Theme } from "../theme.js" */
/** @import { Tooltip } from "./tooltip.js" */

/** @typedef {{root: HTMLElement, tooltip: Tooltip, bokeh: () => Promise<any>, signal: AbortSignal}} Stage */

// Several frames: a plot that is in sight has been painted by then.
const PAINT_MILLISECONDS = 250;

export class Chart {
  /** @type {((theme: Theme, width: number) => Scene) | null} */
  #compose = null;
  /** @type {Canvas | null} */
  #canvas = null;
  #drawing = Promise.resolve();
  #width = 0;
  #check = 0;

  /**
   * @param {Stage} stage
   * @param {Layer[]} layers The kinds of mark that its scenes use.
   * @param {Words} words For its text alternative and its tooltips.
   */
  constructor(stage, layers, words) {
    this.words = words;
    this.stage = stage;
    this.layers = layers;
    // Pointer and keys are handled on the outer element, the same way for every chart.
    this.surface = make("div", { class: "sw-surface", inert: true });
    this.element = make("div", { class: "sw-chart", role: "img", tabindex: 0, hidden: true }, this.surface);
    this.pointer = new Pointer(this.element, stage.tooltip, words);
    const resizes = new ResizeObserver(() => {
      // A frame later, since drawing changes the height that is being observed.
      if (this.element.clientWidth !== this.#width) requestAnimationFrame(() => this.redraw());
    });
    resizes.observe(this.element);
    stage.root.addEventListener("sw-theme", () => this.redraw());
    stage.signal.addEventListener("abort", () => {
      resizes.disconnect();
      this.#drawing.then(() => this.#canvas?.remove());
    });
  }

  /**
   * @param {string} description The text alternative.
   * @param {(theme: Theme, width: number) => Scene} compose
   */
  show(description, compose) {
    this.element.hidden = false;
    this.element.setAttribute("aria-label", this.words(description));
    this.#compose = compose;
    return this.redraw();
  }

  redraw() {
    this.element.setAttribute("aria-busy", "true");
    const drawn = this.#drawing.then(() => this.#draw());
    this.#drawing = drawn.then(
      () => this.#checkPainted(),
      () => {},
    );
    return drawn;
  }

  /** A host may hide the page for less than a frame, as Lab does to change themes. No observer tells of that. */
  #checkPainted() {
    const retry = () => {
      if (!this.element.ariaBusy || !this.element.clientWidth || !this.#compose) return;
      this.#canvas?.layOut();
      this.redraw();
    };
    clearTimeout(this.#check);
    this.#check = setTimeout(() => requestAnimationFrame(retry), PAINT_MILLISECONDS);
  }

  async #draw() {
    const Bokeh = await this.stage.bokeh();
    this.#width = this.element.clientWidth;
    if (!this.#width || !this.#compose || this.stage.signal.aborted) return;
    const theme = readTheme(this.stage.root);
    const scene = this.#compose(theme, this.#width);
    const frame = fitFrame(scene, this.#width, theme.font);
    this.element.style.height = `${frame.top + frame.height + frame.bottom}px`;
    this.pointer.follow(scene, frame);
    const canvas = this.#canvas ?? new Canvas(Bokeh, this.layers);
    canvas.draw(scene, frame, theme);
    if (this.#canvas) return;
    this.#canvas = canvas;
    await canvas.mount(this.surface, () => this.element.removeAttribute("aria-busy"));
  }
}
