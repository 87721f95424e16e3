// Utility: whether regressions reach the same conclusions, and a model trained on synthetic rows works on real ones.

import { orReason } from "../client.js";
import { forestPlot } from "../controls/forest.js";
import { bar, headlines } from "../controls/marks.js";
import { button, fill, hint, make, named, row, section, table } from "../dom.js";
import { decimal } from "../format.js";

const HEADINGS = [
  "Column to predict",
  "Guessing",
  "Trained on original, tested on original",
  "Trained on synthetic, tested on original",
  "Trained on original, tested on synthetic",
];

function scoreBar(/** @type {number | null} */ score, /** @type {string} */ colour) {
  return bar(score, colour, decimal(score));
}

function targetRow(/** @type {Payload.Target} */ target, /** @type {Words} */ words) {
  const name = [named(target.target), hint(words(target.remark ?? target.task))];
  return row([
    name,
    decimal(target.baseline),
    scoreBar(target.original, "original"),
    scoreBar(target.trained_on_synthetic, "synthetic"),
    scoreBar(target.synthetic, "muted"),
  ]);
}

/** @returns {Tab} */
export function utilityTab(/** @type {Context} */ context) {
  const headline = make("div", "sw-stack");
  const forest = make("div", "sw-stack");
  const targets = make("div", { tabindex: -1 });
  const candidates = make("div");
  const element = make(
    "div",
    "sw-column",
    headline,
    section(
      "Effects",
      "Would you reach the same conclusion? Each model is fitted to both tables. A dot is a term’s effect with the other terms held fixed, and its whisker is the 95% interval. The two of a line should overlap; each line has its own scale.",
      forest,
    ),
    section(
      "Predictions",
      `The three bars of a line should be about as long. Scores are on ${context.outline.noun} that the model was not trained on; 1 is perfect.`,
      targets,
    ),
    section(
      "Every candidate",
      "How well the other columns predict each column in the original table.",
      candidates,
    ),
  );

  /** A target changes the scores and the verdict just as `target=` does. Histories' summaries cannot be one. */
  function action(/** @type {Payload.Candidate} */ { target, original }, /** @type {State} */ state) {
    const chosen = state.by === "row" && state.targets.includes(target);
    if (!context.source.live || state.by !== "row") return chosen && hint("Target");
    const label = chosen ? "Remove as target" : "Use as target";
    const toggle = () => {
      const others = context.store.read().targets.filter((each) => each !== target);
      context.store.write({ targets: chosen ? others : [...others, target] });
      targets.focus();
    };
    return (
      (chosen || original != null) &&
      button(label, toggle, { class: "sw-link", "aria-label": `${label}: ${target}` })
    );
  }

  async function update(/** @type {Task} */ task) {
    const effects = await orReason(task.fetch("effects"));
    const { models = [], problems = [], scores = [], notes = [] } = effects;
    // The user's own analysis is shown even where no column can be predicted.
    /** @type {OrReason<Payload.UtilityView> | (Payload.UtilityView & { reason?: undefined })} */
    const data = await (models.length ? orReason(task.fetch("utility")) : task.fetch("utility"));
    const cited = context.evidence?.lines ?? [];
    const [outcome] = cited;
    fill(
      forest,
      problems.map((problem) => make("p", "sw-problem", problem)),
      models
        .toSorted((a, b) => Number(b.outcome === outcome) - Number(a.outcome === outcome))
        .map((model) => forestPlot(model, context.printing, model.outcome === outcome && cited)),
      effects.reason !== undefined && make("p", "sw-empty", effects.reason),
    );
    const candidateRow = (/** @type {Payload.Candidate} */ each) =>
      row([
        [named(each.target), each.remark && hint(context.words(each.remark))],
        each.task,
        decimal(each.baseline),
        scoreBar(each.original, "original"),
        action(each, task.state),
      ]);
    fill(
      headline,
      headlines({ scores: [...scores, ...(data.scores ?? [])], notes: [...notes, ...(data.notes ?? [])] }),
    );
    const lines = (data.targets ?? []).map((each) => targetRow(each, context.words));
    fill(
      targets,
      data.reason !== undefined && make("p", "sw-empty", data.reason),
      table("Targets", HEADINGS, lines),
    );
    const headings = ["Column", "Task", "Guessing", "Score", "Use"];
    fill(candidates, table("Candidates", headings, (data.candidates ?? []).map(candidateRow)));
  }

  return { element, update };
}
