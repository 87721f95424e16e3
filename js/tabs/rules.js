// Rules: what always holds in the original, and the synthetic rows that break it.

import { orReason } from "../client.js";
import { bar } from "../controls/marks.js";
import { rowTable, WITHHELD } from "../controls/rows-on-request.js";
import { button, fill, hint, make, row, section, table } from "../dom.js";
import { count, counted, percent } from "../format.js";

// Past this many, the rules that hold are folded away.
const KEPT_IN_SIGHT = 12;
const DECLARE = 'To add your own, pass rules=["total == price * quantity"], or --rule on the command line.';

/** @returns {Tab} */
export function rulesTab(/** @type {Context} */ context) {
  const status = make("p", { role: "status" });
  const lists = make("div", "sw-column");
  /** @type {Set<string>} The rules whose rows are on screen. */
  const opened = new Set();
  /** @type {string | null} The rule whose button had the focus before the tab was drawn again. */
  let pressed = null;

  const isCited = (/** @type {Payload.RuleLine} */ { text }) =>
    Boolean(context.evidence?.lines.includes(text));

  function toggle(/** @type {Payload.RuleLine} */ { text }) {
    const onclick = () => {
      if (!opened.delete(text)) opened.add(text);
      pressed = text;
      context.refresh();
    };
    const label = opened.has(text) ? "Hide rows" : "Show rows";
    return button(label, onclick, {
      class: "sw-link",
      "aria-label": `${label} that break: ${text}`,
      "aria-expanded": String(opened.has(text)),
      "data-pressed": text === pressed,
    });
  }

  /** A rule's line, and under it the rows that break it if they were asked for. */
  function lines(/** @type {Payload.RuleLine} */ rule, /** @type {Payload.RowTable | undefined} */ rows) {
    const offered = rule.listed && context.outline.records && !context.printing;
    const cited = isCited(rule);
    const own = row(
      [
        [make("bdi", "sw-rule", rule.text), hint(rule.kind, remark(rule))],
        breaks(rule, "original"),
        breaks(rule, "synthetic"),
        expected(rule),
        offered && toggle(rule),
      ],
      { "aria-current": cited && "true" },
    );
    if (!rows || !opened.has(rule.text)) return [own];
    const { synthetic } = rule.breaks;
    const more = `${rows.lines.length} of ${count(synthetic)} rows.${context.source.live ? " A Report’s rules.violations(rule) gives them all." : ""}`;
    const cell = make(
      "td",
      { colspan: 5 },
      make("div", "sw-rows", rowTable(`Rows that break: ${rule.text}`, rows)),
      synthetic > rows.lines.length && hint(more),
    );
    return [own, make("tr", "sw-continued", cell)];
  }

  async function update(/** @type {Task} */ task) {
    const { rules, problems, note } = await task.fetch("rules");
    const wanted = rules.some((rule) => rule.listed && opened.has(rule.text));
    const { tables = {}, reason } = wanted ? await orReason(task.fetch("violations")) : { reason: undefined };
    const list = (/** @type {string} */ label, /** @type {Payload.RuleLine[]} */ some) =>
      make(
        "div",
        "sw-rules",
        table(
          label,
          ["Rule", "Original rows", "Synthetic rows", "Expected", "Rows"],
          some.flatMap((rule) => lines(rule, tables[rules.indexOf(rule)])),
        ),
      );
    const broken = rules
      .filter((rule) => rule.broken)
      .sort((a, b) => Number(isCited(b)) - Number(isCited(a)));
    const kept = rules.filter((rule) => !rule.broken);
    const folded = kept.splice(context.printing ? kept.length : KEPT_IN_SIGHT);
    const unfolded = folded.some((rule) => opened.has(rule.text) || rule.text === pressed);
    status.className = `sw-verdict sw-${broken.length ? "bad" : problems.length ? "fair" : rules.length ? "good" : "plain"}`;
    status.textContent = summary(rules.length, broken.length, problems.length);
    fill(
      lists,
      problems.length > 0 &&
        section(
          "Not checked",
          null,
          make(
            "ul",
            "sw-notes",
            problems.map((each) => make("li", {}, each)),
          ),
        ),
      broken.length > 0 &&
        section(
          "Broken",
          "The rows of each table that break a rule. “Expected” is how many would in a fresh real sample of this size.",
          list("Broken rules", broken),
          !context.outline.records && hint(WITHHELD),
        ),
      kept.length > 0 &&
        section(
          "Kept",
          "No more synthetic rows break these than slips in real data would explain.",
          list("Kept rules", kept),
          folded.length > 0 &&
            make(
              "details",
              { open: unfolded },
              make("summary", {}, `${counted(folded.length, "more rule")}`),
              list("More kept rules", folded),
            ),
        ),
      hint([reason, note, context.source.live && DECLARE].filter(Boolean).join(" ")),
    );
    /** @type {HTMLElement | null} */ (lists.querySelector("[data-pressed]"))?.focus();
    pressed = null;
  }

  return { element: make("div", "sw-column", status, lists), update };
}

function summary(/** @type {number} */ rules, /** @type {number} */ broken, /** @type {number} */ unchecked) {
  const rest = unchecked ? ` ${count(unchecked)} of your rules could not be checked.` : "";
  if (!rules) return `No rule was found in the original, such as a total that always adds up.${rest}`;
  if (rules === 1) return `The synthetic table ${broken ? "breaks" : "keeps"} the one rule.${rest}`;
  const which = broken ? `breaks ${count(broken)} of the` : "keeps all";
  return `The synthetic table ${which} ${count(rules)} rules.${rest}`;
}

function remark(/** @type {Payload.RuleLine} */ { declared, broken, breaks }) {
  if (declared) return breaks.original > 0 && ` · the original breaks it${broken ? " too" : ""}`;
  return !broken && breaks.synthetic > 0 && " · too few breaks to tell from chance";
}

function breaks(/** @type {Payload.RuleLine} */ rule, /** @type {TableName} */ name) {
  const [rows, share] = [rule.breaks[name], rule.breaks[name] / rule.rows[name]];
  if (!rows) return make("span", "sw-none", "None");
  const label = `${count(rows)} (${percent(share)})`;
  return name === "synthetic" && rule.broken ? bar(share, "synthetic", label) : label;
}

function expected(/** @type {Payload.RuleLine} */ { expected }) {
  if (!expected) return make("span", "sw-none", "0");
  return count(expected < 10 ? expected : Math.round(expected));
}
