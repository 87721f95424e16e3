// Hovering, clicking, brushing and arrow keys on a chart's spots.

import { make } from "../dom.js";

/** @import { Tooltip } from "./tooltip.js" */

// A hand moves a little during a click, which should not count as a drag.
const DRAG_PIXELS = 5;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Show a box between two corners. */
function place(/** @type {HTMLElement} */ box, /** @type {Point} */ [x0, y0], /** @type {Point} */ [x1, y1]) {
  box.hidden = false;
  Object.assign(box.style, {
    left: `${Math.min(x0, x1)}px`,
    top: `${Math.min(y0, y1)}px`,
    width: `${Math.abs(x1 - x0)}px`,
    height: `${Math.abs(y1 - y0)}px`,
  });
}

export class Pointer {
  /** @type {Scene} */
  #scene = { x: { range: [0, 1] }, y: { range: [0, 1] } };
  #frame = { left: 0, top: 0, width: 1, height: 1 };
  /** @type {Spot | undefined} */
  #spot;
  /** @type {{start: Point, last: Point, moved: boolean, repeated?: boolean} | null} */
  #press = null;

  /**
   * @param {HTMLElement} element
   * @param {Tooltip} tooltip
   * @param {Words} words
   */
  constructor(element, tooltip, words) {
    this.words = words;
    this.element = element;
    this.tooltip = tooltip;
    this.marker = make("div", { class: "sw-marker", hidden: true });
    this.choice = make("div", { class: "sw-choice", hidden: true });
    this.cited = make("div");
    element.append(this.cited, this.choice, this.marker);
    // The first click of two may move the charts, and the second would then land on something else.
    element.addEventListener("mousedown", ({ detail }) => {
      if (this.#press) this.#press.repeated = detail > 1;
    });
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("keydown", (event) => this.#key(event));
    for (const type of ["pointerleave", "pointercancel", "blur"]) {
      element.addEventListener(type, (event) => {
        // A finger leaves as soon as it has tapped, and the figures should stay.
        if (type === "pointerleave" && /** @type {PointerEvent} */ (event).pointerType === "touch") return;
        this.#press = null;
        this.#point(undefined);
      });
    }
  }

  /** Take up a newly drawn scene. A keyboard user keeps their place in it. */
  follow(/** @type {Scene} */ scene, /** @type {Frame} */ frame) {
    const before = this.#spot && this.#centre(this.#spot);
    this.#scene = scene;
    this.#frame = frame;
    this.element.classList.toggle("sw-turnable", Boolean(scene.turn));
    this.markChoice();
    const frames = (scene.cited ?? []).map((box) => {
      const element = make("div", "sw-cited");
      place(element, ...this.#corners(box));
      return element;
    });
    this.cited.replaceChildren(...frames);
    if (before) this.#point(this.element.matches(":focus-visible") ? this.#spotAt(before) : undefined);
  }

  /** Frame the chosen spot. This is not part of the plot, so a new choice costs no repaint. */
  markChoice() {
    const spot = this.#scene.spots?.find((each) => each.chosen?.());
    this.choice.hidden = !spot;
    if (spot) place(this.choice, ...this.#corners(spot));
  }

  /** @returns {[Point, Point]} */
  #corners(/** @type {Box} */ spot) {
    return [this.#pixels(spot.left, spot.top), this.#pixels(spot.right, spot.bottom)];
  }

  /** @returns {Point} */
  #pixels(/** @type {number} */ x, /** @type {number} */ y) {
    const { left, top, width, height } = this.#frame;
    const share = (/** @type {number} */ value, /** @type {Axis} */ { range: [start, end] }) =>
      (value - start) / (end - start);
    return [left + width * share(x, this.#scene.x), top + height * (1 - share(y, this.#scene.y))];
  }

  /** @returns {Point} */
  #position(/** @type {Point} */ [x, y]) {
    const { left, top, width, height } = this.#frame;
    const value = (/** @type {number} */ share, /** @type {Axis} */ { range: [start, end] }) =>
      start + (end - start) * share;
    return [value((x - left) / width, this.#scene.x), value(1 - (y - top) / height, this.#scene.y)];
  }

  #centre(/** @type {Spot} */ spot) {
    return this.#pixels((spot.left + spot.right) / 2, (spot.top + spot.bottom) / 2);
  }

  /** @returns {Point} */
  #at(/** @type {PointerEvent} */ event) {
    const box = this.element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  #spotAt(/** @type {Point} */ point) {
    const [x, y] = this.#position(point);
    return this.#scene.spots?.find(
      (spot) => (x - spot.left) * (x - spot.right) <= 0 && (y - spot.top) * (y - spot.bottom) <= 0,
    );
  }

  #point(/** @type {Spot | undefined} */ spot, touched = false) {
    if (spot && spot === this.#spot) return;
    this.#spot = spot;
    this.element.classList.toggle("sw-pickable", Boolean(spot?.pick));
    if (spot) {
      place(this.marker, ...this.#corners(spot));
      const tip = spot.tip();
      if (touched && tip.action) tip.action = tip.action.replace("Click", "Tap again");
      this.tooltip.show(tip, this.marker, this.words);
    } else {
      this.marker.hidden = true;
      this.tooltip.hide();
    }
  }

  #down(/** @type {PointerEvent} */ event) {
    if (event.button !== 0) return;
    this.#press = { start: this.#at(event), last: this.#at(event), moved: false };
    this.element.setPointerCapture(event.pointerId);
  }

  #move(/** @type {PointerEvent} */ event) {
    const [x, y] = this.#at(event);
    const press = this.#press;
    const { brush, zoom, turn } = this.#scene;
    if (press && (brush || zoom || turn)) {
      press.moved ||= Math.hypot(x - press.start[0], y - press.start[1]) > DRAG_PIXELS;
    }
    if (!press?.moved) return event.pointerType === "touch" || this.#point(this.#spotAt([x, y]));
    this.#point(undefined);
    const { top, height } = this.#frame;
    if (turn) turn(x - press.last[0], y - press.last[1]);
    else if (zoom) place(this.marker, press.start, [x, y]);
    else place(this.marker, [press.start[0], top], [x, top + height]);
    press.last = [x, y];
  }

  #up(/** @type {PointerEvent} */ event) {
    const press = this.#press;
    this.#press = null;
    if (!press) return;
    if (!press.moved) {
      const spot = this.#spotAt(this.#at(event));
      // A finger cannot hover, so its first tap shows the figures.
      if (event.pointerType === "touch" && spot !== this.#spot) return this.#point(spot, true);
      return press.repeated || spot?.pick?.();
    }
    this.#point(undefined);
    const [from, to] = [this.#position(press.start), this.#position(this.#at(event))];
    this.#scene.brush?.(Math.min(from[0], to[0]), Math.max(from[0], to[0]));
    this.#scene.zoom?.(from, to);
  }

  #key(/** @type {KeyboardEvent} */ event) {
    const arrow = ARROWS[event.key];
    if (arrow && this.#scene.turn) this.#scene.turn(arrow[0] * 15, arrow[1] * 15);
    else if (arrow) this.#point(this.#neighbour(arrow));
    else if (event.key === "Enter" || event.key === " ") this.#spot?.pick?.();
    else if (event.key === "Escape") this.#point(undefined);
    else return;
    event.preventDefault();
  }

  /** The nearest spot in a direction, preferring one in line with the present spot. */
  #neighbour(/** @type {Point} */ [right, down]) {
    const spots = this.#scene.spots ?? [];
    if (!this.#spot) return spots[0];
    const [x, y] = this.#centre(this.#spot);
    let best = { spot: this.#spot, cost: Number.POSITIVE_INFINITY };
    for (const spot of spots) {
      const [otherX, otherY] = this.#centre(spot);
      const ahead = (otherX - x) * right + (otherY - y) * down;
      const cost = ahead + 3 * Math.abs((otherX - x) * down + (otherY - y) * right);
      if (ahead > 0.5 && cost < best.cost) best = { spot, cost };
    }
    return best.spot;
  }
}
