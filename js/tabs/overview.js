// Overview: the verdict, what to fix, the headline scores, and what was left out.

import { asReason, settle } from "../asking.js";
import { scoreCard, verdictTone } from "../controls/marks.js";
import { fill, hint, make, named, section } from "../dom.js";
import { capitalized } from "../format.js";

const CALM_MILLISECONDS = 600;
const NOTES_IN_SIGHT = 6;
const CHECKING = "Checking for copied rows, and whether a model can tell the tables apart…";
/** The answers that bring the slower scores, and what is said while each is awaited. */
const LATER = { verdict: "Reaching a verdict", clusters: "Finding clusters", utility: "Training models" };

/** @returns {Tab} */
export function overviewTab(/** @type {Context} */ context) {
  const verdict = make("p", { role: "status" });
  const findings = make("div", "sw-stack");
  const scores = make("div", "sw-scores");
  const notes = make("div");
  const element = make(
    "div",
    "sw-column",
    verdict,
    make(
      "div",
      "sw-overview",
      section("Findings", null, findings),
      section(
        "Scores",
        "“Expected” is what a fresh sample of real rows would score at these row counts.",
        scores,
      ),
      notes,
    ),
  );
  let first = true;

  function showFindings(/** @type {Finding[]} */ found, /** @type {string} */ otherwise) {
    const focused = [...findings.querySelectorAll("button")].find((each) =>
      each.matches(":focus"),
    )?.textContent;
    const items = found.map((finding) => make("li", {}, findingCard(finding, context)));
    fill(findings, items.length ? make("ol", "sw-findings", items) : make("p", "sw-empty", otherwise));
    [...findings.querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  }

  async function update(/** @type {Run} */ run) {
    const quick = await run.ask("overview");
    verdict.className = "sw-verdict sw-pending";
    verdict.textContent = CHECKING;
    showFindings([], "Searching for differences…");
    /** @type {string[]} */
    const remarks = [...quick.notes];
    fill(notes, notesSection(quick.left_out, remarks));
    const slots = Object.keys(LATER).map(() => make("div", "sw-slot", make("div", "sw-score sw-skeleton")));
    fill(scores, quick.scores.map(scoreCard), slots);
    run.reveal("Searching for differences");
    const pause = first ? 0 : CALM_MILLISECONDS;
    const calm = settle(context.outline, pause);
    first = false;
    await settle(context.outline, pause / 4);
    const { findings: differences = [] } = await run.ask("differences").catch(asReason);
    showFindings(differences, "Nothing so far.");
    await calm;

    for (const [index, [view, pending]] of Object.entries(LATER).entries()) {
      run.signal.throwIfAborted();
      run.reveal(pending);
      const answer = await run.ask(view).catch(asReason);
      const failed = { name: capitalized(view), value: null, scale: [0, 1], reason: answer.reason };
      fill(slots[index], (answer.scores ?? [failed]).map(scoreCard));
      remarks.push(...(answer.notes ?? []));
      fill(notes, notesSection(quick.left_out, remarks));
      if (view !== "verdict") continue;
      verdict.className = `sw-verdict ${verdictTone(answer)}`;
      verdict.textContent = answer.sentence ?? answer.reason;
      showFindings(answer.findings ?? differences, "Nothing was found that chance would not explain.");
      if (answer.copying === "found") scores.prepend(slots[index]);
    }
  }

  return { element, update };
}

function findingCard(/** @type {Finding} */ finding, /** @type {Context} */ context) {
  const words = [
    make(
      "span",
      `sw-kind ${finding.serious ? "sw-bad" : "sw-fair"}`,
      finding.kind,
      finding.serious ? " · serious" : " · small",
    ),
    make("span", {}, finding.message),
  ];
  if (!finding.tab) return make("div", "sw-finding", words);
  const onclick = () => context.openEvidence(finding);
  return make(
    "button",
    { type: "button", class: "sw-finding", onclick },
    words,
    make("span", "sw-go", "Evidence →"),
  );
}

function notesSection(/** @type {[string, string][]} */ leftOut, /** @type {string[]} */ remarks) {
  const items = [
    ...leftOut.map(([name, reason]) => make("li", {}, make("b", {}, named(name)), ` is left out: ${reason}`)),
    ...remarks.map((remark) => make("li", {}, remark)),
  ];
  const rest = items.splice(NOTES_IN_SIGHT);
  return section(
    "Left out, converted or sampled",
    null,
    items.length ? make("ul", "sw-notes", items) : hint("Every column is scored, as it was given."),
    rest.length > 0 &&
      make("details", {}, make("summary", {}, `${rest.length} more`), make("ul", "sw-notes", rest)),
  );
}
