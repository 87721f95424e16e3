// The one tooltip of a widget. It is plain HTML, so labels are never read as Bokeh field syntax.

import { rareNote } from "../controls/marks.js";
import { fill, hint, make } from "../dom.js";

export class Tooltip {
  constructor(/** @type {HTMLElement} */ root) {
    this.root = root;
    this.element = make("div", { class: "sw-tooltip", role: "tooltip", "aria-live": "polite", hidden: true });
  }

  /**
   * @param {Tip} tip
   * @param {HTMLElement} anchor
   * @param {Words} words For all but the titles, which hold the user's labels.
   */
  show({ titles, facts, action }, anchor, words) {
    fill(
      this.element,
      titles.map((title) => make("strong", { dir: "auto" }, title)),
      make(
        "dl",
        {},
        facts.flatMap(([name, value]) => [make("dt", {}, words(name)), make("dd", {}, words(value))]),
      ),
      rareNote(titles) && hint(rareNote(titles)),
      action && hint(words(action)),
    );
    this.element.hidden = false;
    // Notebooks clip what leaves an output, so the tooltip stays inside the widget.
    const bounds = this.root.getBoundingClientRect();
    const spot = anchor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.element;
    const after = spot.right - bounds.left + 8;
    const left = after + width < bounds.width ? after : spot.left - bounds.left - width - 8;
    const top = Math.min(
      spot.top - bounds.top + (left < 0 ? spot.height + 8 : 0),
      bounds.height - height - 4,
      innerHeight - bounds.top - height - 4,
    );
    this.element.style.translate = `${Math.max(4, left)}px ${Math.max(4, top)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
