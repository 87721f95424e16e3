// A note that work is under way, with the seconds that it has taken.

import { make } from "../dom.js";

export const SILENT = "Waiting for the kernel. If it is not just busy, run the cell again.";

export class Progress {
  #timer = 0;

  constructor(/** @type {Source} */ source) {
    this.source = source;
    this.label = make("span", { role: "status" });
    this.clock = make("span", { "aria-hidden": "true" });
    this.element = make("div", { class: "sw-progress", hidden: true }, this.label, this.clock);
  }

  start(/** @type {string} */ work, /** @type {AbortSignal} */ signal) {
    clearInterval(this.#timer);
    let seconds = 0;
    this.label.textContent = `${work}…`;
    this.clock.textContent = "";
    this.element.hidden = false;
    this.#timer = setInterval(() => {
      if (signal.aborted) return this.stop();
      const text = this.source.silent ? SILENT : `${work}…`;
      if (text !== this.label.textContent) this.label.textContent = text;
      this.clock.textContent = this.source.silent ? "" : `${++seconds} s`;
    }, 1000);
  }

  stop() {
    clearInterval(this.#timer);
    this.element.hidden = true;
  }
}
