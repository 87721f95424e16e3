// The row of tabs, with the keys that ARIA gives to one.

import { make } from "../dom.js";

/** @import { Panel } from "../panel.js" */

export class TabList {
  /**
   * @param {Panel[]} panels
   * @param {(name: string) => void} onSelect
   */
  constructor(panels, onSelect) {
    this.names = panels.map((panel) => panel.name);
    this.buttons = panels.map(({ name, title, element }, index) => {
      const onkeydown = (/** @type {KeyboardEvent} */ event) => {
        const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % panels.length, Home: 0, End: -1 }[
          event.key
        ];
        if (target === undefined) return;
        event.preventDefault();
        const next = /** @type {string} */ (this.names.at(target));
        onSelect(next);
        this.focus(next);
      };
      const onclick = () => onSelect(name);
      return make(
        "button",
        { type: "button", role: "tab", "aria-controls": element.id, onclick, onkeydown },
        title,
      );
    });
    this.element = make("div", { class: "sw-tabs", role: "tablist", "aria-label": "Views" }, this.buttons);
  }

  select(/** @type {string} */ name) {
    this.buttons.forEach((button, index) => {
      const selected = this.names[index] === name;
      button.setAttribute("aria-selected", String(selected));
      button.tabIndex = selected ? 0 : -1;
    });
  }

  focus(/** @type {string} */ name) {
    this.buttons[this.names.indexOf(name)].focus();
  }
}
