// Distributions: one small chart a column, worst first.

import { distributionCard, heightsInGrid } from "../controls/distribution-card.js";
import { tableKey } from "../controls/marks.js";
import { matches } from "../controls/picker.js";
import { button, hint, make } from "../dom.js";

// Charts are reused from page to page, since each new Bokeh plot takes some 30 ms.
const PAGE = 8;
// Paper has no page buttons, so it gets three pages' worth.
const PRINTED = 24;

/** @returns {Tab} */
export function distributionsTab(/** @type {Context} */ context) {
  const size = context.printing ? PRINTED : PAGE;
  let page = 0;
  let subject = "";
  const turn = (/** @type {number} */ to) => {
    page = to;
    context.refresh();
  };
  const search = make("input", {
    type: "search",
    placeholder: "Search columns",
    "aria-label": "Search columns",
    oninput: () => turn(0),
  });
  const previous = button("‹", () => turn(page - 1), { "aria-label": "Previous page" });
  const next = button("›", () => turn(page + 1), { "aria-label": "Next page" });
  const place = make("span", { class: "sw-hint", role: "status" });
  const cards = Array.from({ length: Math.min(size, context.outline.columns.length) }, () =>
    distributionCard(context),
  );
  const grid = make(
    "div",
    "sw-multiples",
    cards.map(({ element }) => element),
  );
  const element = make(
    "div",
    "sw-stack",
    make("div", "sw-controls", search, tableKey(), make("div", "sw-controls sw-end", place, previous, next)),
    hint(
      "Worst first. Each score is the column’s fidelity: 1 when both tables have the same shares.",
      context.filter && " Click a bar, or drag over a curve, to filter every tab.",
    ),
    grid,
  );

  async function update(/** @type {Task} */ task) {
    const { columns } = await task.fetch("distributions");
    const focus = context.evidence?.columns ?? [];
    const now = JSON.stringify([task.state.where, focus]);
    if (now !== subject) page = 0;
    if (now !== subject && focus.length) search.value = "";
    subject = now;
    const byName = new Map(columns.map((column) => [column.name, column]));
    const found = matches([...new Set([...focus, ...byName.keys()])], search.value).flatMap(
      (name) => byName.get(name) ?? [],
    );
    page = Math.max(0, Math.min(page, Math.ceil(found.length / size) - 1));
    const shown = found.slice(page * size, (page + 1) * size);
    place.textContent = found.length
      ? `${page * size + 1}–${page * size + shown.length} of ${found.length}`
      : "No such column";
    previous.ariaDisabled = String(page === 0);
    next.ariaDisabled = String((page + 1) * size >= found.length);

    const height = heightsInGrid(context, grid, shown);
    for (const [index, each] of cards.entries()) each.element.hidden = index >= shown.length;
    await Promise.all(
      shown.map((data, index) => cards[index].show(data, () => height(index), focus.includes(data.name))),
    );
  }

  return { element, update };
}
