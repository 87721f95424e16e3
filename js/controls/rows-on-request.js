// A table of single rows, which travel only after the user has asked for them.

import { orReason } from "../client.js";
import { button, fill, hint, make, named, row, section, table } from "../dom.js";

export const WITHHELD = "Single rows are left out of this file, since they could identify someone.";

/** Rows under their headings, with some cells marked. */
export function rowTable(/** @type {string} */ label, /** @type {Payload.RowTable} */ { columns, lines }) {
  const rows = lines.map((line) =>
    row(
      [
        make("span", `sw-swatch sw-${line.table}`, line.heading),
        ...line.cells.map((cell, index) =>
          line.marked[index] ? make("mark", {}, named(cell)) : named(cell),
        ),
      ],
      line.starts ? "" : "sw-continued",
    ),
  );
  return table(label, ["Position in its table, from 0", ...columns.map(named)], rows);
}

/**
 * @param {Context} context
 * @param {{view: ViewOf<Payload.RowTable>, title: string, explanation: string}} what
 */
export function rowsOnRequest(context, { view, title, explanation }) {
  const { words } = context;
  let wanted = false;
  const holder = make("div");
  const label = () => `${wanted ? "Hide" : "Show"} the ${words(title).toLowerCase()}`;
  const toggle = button(label(), () => {
    wanted = !wanted;
    toggle.textContent = label();
    context.refresh();
  });
  const control = context.outline.records ? make("div", {}, toggle) : hint(words(WITHHELD));

  async function update(/** @type {Task} */ task) {
    fill(holder);
    if (!wanted) return;
    task.reveal(words("Fetching rows"));
    const rows = await orReason(task.fetch(view));
    if (rows.reason !== undefined) return fill(holder, hint(rows.reason));
    fill(holder, rowTable(words(title), rows)).className = "sw-rows";
  }

  const element = section(words(title), words(explanation), control, holder);
  element.hidden = context.printing;
  return { element, update };
}
