// Overview: the three answers, the verdict, what to fix, the headline scores, and what was left out.

import { debounce, orReason } from "../client.js";
import { blankCard, leaks, scoreCard, verdictTone } from "../controls/marks.js";
import { fill, hint, make, named, section } from "../dom.js";
import { capitalized } from "../format.js";

// Slow work waits this long for another filter, since once begun it holds the cores.
const DEBOUNCE_MILLISECONDS = 600;
// A wide table can have a note for every column, so those past this many are folded away.
const NOTES_IN_SIGHT = 6;
const CHECKING = "Checking for copied rows, and whether a model can tell the tables apart…";

const QUESTIONS = ["Is it faithful?", "Will analyses hold?", "Is anyone given away?"];

/** @returns {Tab} */
export function overviewTab(/** @type {Context} */ context) {
  const verdict = make("p", { role: "status" });
  const caveats = make("div");
  const answers = make("div", "sw-questions");
  // Summaries of histories settle none of the questions, so they have only their verdict.
  answers.hidden = context.outline.noun !== "rows";
  const findings = make("div", "sw-stack");
  const scores = make("div", "sw-scores");
  const notes = make("div");
  const element = make(
    "div",
    "sw-column",
    make("div", "sw-stack", answers, make("div", "sw-stack sw-reasons", verdict, caveats)),
    make(
      "div",
      "sw-overview",
      section("Findings", null, findings),
      section(
        "Scores",
        context.words("“Expected” is what a fresh sample of real rows would score at these row counts."),
        scores,
      ),
      notes,
    ),
  );
  let first = true;

  function showFindings(/** @type {Payload.FindingCard[]} */ found, /** @type {string} */ otherwise) {
    const focused = [...findings.querySelectorAll("button")].find((each) =>
      each.matches(":focus"),
    )?.textContent;
    const items = found.map((finding) => make("li", {}, findingCard(finding, context)));
    fill(findings, items.length ? make("ol", "sw-findings", items) : make("p", "sw-empty", otherwise));
    [...findings.querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  }

  async function update(/** @type {Task} */ task) {
    const quick = await task.fetch("overview");
    verdict.className = "sw-verdict sw-pending";
    verdict.textContent = context.words(CHECKING);
    fill(caveats);
    fill(
      answers,
      QUESTIONS.map((question) => answerCard(question, "Checking…", context)),
    );
    showFindings([], "Searching for differences…");
    const remarks = [...quick.notes];
    fill(notes, notesSection(quick.left_out, remarks));
    const slot = () => make("div", "sw-slot", make("div", "sw-score sw-skeleton"));
    const [verdictSlot, laterSlots] = [slot(), quick.later.map(slot)];
    fill(scores, quick.scores.map(scoreCard), verdictSlot, laterSlots);
    task.reveal("Searching for differences");
    const delay = first ? 0 : DEBOUNCE_MILLISECONDS;
    const pause = debounce(context.outline, delay);
    first = false;
    await debounce(context.outline, delay / 4);
    const { findings: differences = [] } = await orReason(task.fetch("differences"));
    showFindings(differences, "Nothing so far.");
    await pause;

    /**
     * Fetch one more stage, and put its scores in their slot.
     * @template {ViewOf<Payload.Headline>} Name
     * @param {Name} view
     * @param {HTMLElement} place
     * @param {string} name What to call the scores if they cannot be had.
     * @param {string} working
     */
    async function stage(view, place, name, working) {
      task.signal.throwIfAborted();
      task.reveal(working);
      const payload = await orReason(task.fetch(view));
      const {
        scores: cards,
        notes: sampled = [],
        reason,
      } = /** @type {OrReason<Payload.Headline>} */ (payload);
      fill(place, reason === undefined ? cards.map(scoreCard) : blankCard(capitalized(name), reason));
      remarks.push(...sampled);
      fill(notes, notesSection(quick.left_out, remarks));
      return payload;
    }

    const reached = await stage("verdict", verdictSlot, "verdict", "Reaching a verdict");
    verdict.className = `sw-verdict ${reached.reason === undefined ? verdictTone(reached.words) : "sw-plain"}`;
    verdict.textContent = reached.reason ?? reached.sentence;
    fill(
      answers,
      QUESTIONS.map((question, index) =>
        answerCard(question, reached.answers?.[index] ?? "Cannot tell", context),
      ),
    );
    fill(caveats, reached.caveats?.length ? hint(reached.caveats.join(" ")) : null);
    showFindings(reached.findings ?? differences, "Nothing was found that chance would not explain.");
    if (reached.words && leaks(reached.words)) scores.prepend(verdictSlot);

    for (const [index, { view, metric, tab }] of quick.later.entries()) {
      const working = context.outline.tabs.find(({ name }) => name === tab)?.working ?? `Scoring ${metric}`;
      await stage(/** @type {ViewOf<Payload.Headline>} */ (view), laterSlots[index], metric, working);
    }
  }

  return { element, update };
}

/**
 * @param {string} question
 * @param {Payload.Answer | string} answer Or what to say for want of one.
 * @param {Context} context
 */
function answerCard(question, answer, context) {
  const asked = make("span", "sw-asked", question);
  if (typeof answer === "string")
    return make("div", "sw-question sw-pending", asked, make("strong", {}, answer));
  const { words, tone, text, tab } = answer;
  const onclick = () => {
    context.store.write({ tab });
    context.focusTab(tab);
  };
  return make(
    "button",
    { type: "button", class: `sw-question sw-${tone}`, onclick },
    asked,
    make("strong", {}, words),
    make("span", {}, text),
    make("span", "sw-go", `${capitalized(tab)} →`),
  );
}

function findingCard(/** @type {Payload.FindingCard} */ finding, /** @type {Context} */ context) {
  const words = [
    make(
      "span",
      `sw-kind ${finding.serious ? "sw-bad" : "sw-fair"}`,
      finding.kind,
      finding.serious ? " · serious" : " · small",
    ),
    make("span", {}, finding.message),
    make("span", "sw-fix", finding.fix),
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
