// Disclosure: what the synthetic table tells about the original's members, beyond what it tells about anyone like them.

import {
  intervalKey,
  intervalMark,
  limitsText,
  rangeText,
  riskScale,
  riskText,
} from "../controls/interval.js";
import { badge, swatch, tone } from "../controls/marks.js";
import { fill, hint, make, named, row, section, table } from "../dom.js";
import { counted, percent } from "../format.js";
import { rocScene } from "../plots/roc.js";

// About as many as fit beside the curve. The rest are folded away.
const COLUMNS_IN_SIGHT = 8;
const LOWER_BOUND = "Every figure is a lower bound: another attacker may do better.";
const EXPOSED = " A Report’s disclosure.exposed(n) lists the members most at risk, who are never shown here.";

/** @returns {Tab} */
export function disclosureTab(/** @type {Context} */ context) {
  const verdict = make("p", { role: "status" });
  const answers = make("div", "sw-answers");
  const [method, columns] = [make("div", "sw-key"), make("div", "sw-stack")];
  const [guessing, basis] = [hint(), hint()];
  const chart = context.chart(["areas", "lines", "dots", "texts"]);
  const results = make(
    "div",
    "sw-column",
    make("div", "sw-stack", basis, answers, intervalKey()),
    make(
      "div",
      "sw-attacks",
      section(
        "Members picked out, against mistakes",
        "The height is the share of members picked out; above the diagonal, they are given away. At the left the attacker is nearly sure. Both axes are logarithmic.",
        chart.element,
        make("p", "sw-hint sw-axis", "Non-members wrongly picked"),
        method,
      ),
      section("Risk by column", null, guessing, columns),
    ),
    hint(LOWER_BOUND, context.source.live && EXPOSED),
  );
  const primer = section(
    "What this tab measures",
    null,
    make(
      "p",
      "sw-prose",
      "A good synthetic table tells something about everyone who is like the original’s people. It gives someone away only if it tells more about them because they were in the original. So each attack is run on members and on a holdout of real people whom the generator never saw, and the two are compared.",
    ),
  );
  const element = make("div", "sw-column", verdict, results, primer);

  async function update(/** @type {Task} */ task) {
    const { status, sentence, attacks } = await task.fetch("disclosure");
    verdict.className = `sw-verdict ${tone(status)}`;
    verdict.textContent = sentence;
    [results.hidden, primer.hidden] = [!attacks, Boolean(attacks)];
    if (!attacks) return;
    const { curve } = attacks;
    fill(answers, attacks.answers.map(answerCard));
    guessing.textContent = attacks.guessing;
    fill(columns, columnTable(attacks.columns, context.printing));
    const attack = make("span", "sw-swatch sw-synthetic", `Strongest attack: ${curve.method}`);
    attack.classList.toggle("sw-harmful", curve.point.low > curve.point.limit);
    fill(method, attack, swatch("original", "Guessing"));
    basis.textContent = attacks.basis;
    const description = `ROC curve of the membership attack. It picks out ${percent(curve.point.value)} of members at ${percent(curve.rate)} false positives.`;
    await chart.show(description, (theme) => rocScene(curve, theme));
  }

  return { element, update };
}

function answerCard(/** @type {Payload.RiskAnswer} */ { title, question, status, sentence, figures }) {
  return make(
    "section",
    { class: "sw-card sw-answer", "aria-label": title },
    make("div", {}, make("div", "sw-figures", make("h2", {}, title), badge(status)), hint(question)),
    make("p", {}, sentence),
    make("div", "sw-stack", figures.map(gauge)),
  );
}

function gauge(/** @type {Payload.RiskFigure} */ figure) {
  const numbers = make(
    "span",
    {},
    make("strong", {}, riskText(figure, figure.value)),
    make("span", "sw-expected", rangeText(figure)),
  );
  return make(
    "div",
    "sw-score",
    make("div", "sw-figures", make("b", {}, figure.name), numbers),
    intervalMark(figure),
    hint(`${figure.meaning} ${limitsText(figure)}`.trim()),
  );
}

function columnTable(/** @type {Payload.ColumnRisk[]} */ risks, /** @type {boolean} */ unfolded) {
  const scale = riskScale(risks.map(({ excess }) => excess));
  const rows = risks.map(({ members, holdout, excess }) =>
    row([
      named(excess.name),
      riskText(excess, members),
      riskText(excess, holdout),
      intervalMark(excess, scale),
      [
        make(excess.low > excess.limit ? "b" : "span", {}, riskText(excess, excess.value)),
        make("span", "sw-expected", rangeText(excess)),
      ],
    ]),
  );
  const headings = ["Column", "Right for members", "For non-members", "Excess risk", "With its interval"];
  const grid = table("Risk by column", headings, rows);
  grid.classList.add("sw-risks");
  const rest = unfolded ? [] : rows.slice(COLUMNS_IN_SIGHT);
  const more = make("summary", {}, counted(rest.length, "more column"));
  const fold = make("details", { ontoggle: () => show(fold.open) }, more);
  function show(/** @type {boolean} */ all) {
    for (const each of rest) each.hidden = !all;
  }
  show(false);
  return [grid, rest.length > 0 && fold];
}
