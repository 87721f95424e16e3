// Histories: whether each entity's rows hang together as a real entity's do.

import { debounce, orReason, subjectOf } from "../client.js";
import { CourseView } from "../controls/course-view.js";
import { distributionCard, heightsInGrid } from "../controls/distribution-card.js";
import { ExampleView } from "../controls/example-view.js";
import { blankCard, gridKey, scoreCard, swatch, TABLES } from "../controls/marks.js";
import { Picker } from "../controls/picker.js";
import { rowsOnRequest } from "../controls/rows-on-request.js";
import { fill, hint, make, named, section } from "../dom.js";
import { capitalized, decimal, percent, rewording } from "../format.js";
import { describeGrids, gridsScene } from "../plots/grids.js";

// One line of cards. The Distributions tab, by entity, has all the summaries.
const SUMMARIES = 4;
// The scores wait this long for another filter, since their model holds the cores once begun.
const DEBOUNCE_MILLISECONDS = 600;

/** @returns {Tab} */
export function historiesTab(/** @type {Context} */ context) {
  const scores = make("div", "sw-scores sw-history-scores");
  const lengths = make("div", "sw-stack");
  const means = make("div", "sw-key");
  const notes = hint();
  const top = make(
    "div",
    "sw-halves",
    section(
      "Whole histories",
      "“Expected” is what as many fresh, real histories would score.",
      scores,
      notes,
    ),
    lengths,
  );

  const picker = new Picker("Column to follow", context.names, (history) => context.store.write({ history }));
  const chooser = make(
    "div",
    "sw-controls sw-chooser",
    make("b", {}, "Follow a column"),
    picker.element,
    hint("The worst are listed first."),
  );
  const absent = make("p", "sw-empty");
  const course = new CourseView(context);
  const steps = stepsView(context);
  const grid = make("div", "sw-summaries");
  const summaries = section(
    "Each history, summed up",
    "One figure for each entity, worst first. A score of 1 means the same shares; red is beyond chance.",
    grid,
  );
  const examples = context.outline.records ? new ExampleView(context) : null;
  const listing = rowsOnRequest(context, {
    view: "history_rows",
    title: "Rows of a few histories",
    explanation: "Every column of three histories from each table, in order.",
  });
  const element = make("div", "sw-column");
  /** @type {ReturnType<typeof distributionCard>[]} The lengths' card, then the summaries'. */
  let cards = [];
  let scored = "";

  /** What a finding speaks of comes first, right under its sentence. */
  function arrange() {
    const { evidence } = context;
    const cited = !evidence?.columns.length ? null : evidence.summary ? summaries : steps.element;
    const parts = [chooser, absent, cited, course.element, summaries, steps.element, examples?.element];
    steps.element.classList.toggle("sw-marked", cited === steps.element);
    const wanted = [...new Set([!cited && top, ...parts, top, listing.element])].filter(Boolean);
    if (wanted.some((part, index) => part !== element.children[index])) fill(element, wanted);
  }

  /**
   * @param {Payload.HistoriesView} data
   * @param {string[]} names
   * @param {OrReason<Payload.DistributionsView>} distributions
   */
  function showSummaries(data, names, { columns = [] }) {
    const cited = context.evidence?.summary;
    const find = (/** @type {string} */ name) => columns.find((each) => each.name === name) ?? [];
    const [length] = [data.length].flatMap(find);
    const shown = names
      .toSorted((a, b) => Number(b === cited) - Number(a === cited))
      .flatMap(find)
      .slice(0, SUMMARIES);
    const [lengthCard, ...others] = cards;
    const height = heightsInGrid(context, grid, shown);
    lengths.hidden = !length;
    summaries.hidden = !shown.length;
    grid.dataset.charts = String(shown.length);
    for (const [index, each] of others.entries()) each.element.hidden = index >= shown.length;
    fill(
      means,
      TABLES.map((table) => {
        const mean = data.mean_length[table];
        return swatch(
          table,
          `${capitalized(table)}${mean == null ? "" : `: ${decimal(mean, 1)} on average`}`,
        );
      }),
    );
    return Promise.all([
      length && lengthCard.show(length, () => 110, length.name === cited),
      ...shown.map((each, index) => others[index].show(each, () => height(index), each.name === cited)),
    ]);
  }

  async function showScores(/** @type {Task} */ task) {
    const subset = subjectOf(task.state);
    if (subset === scored) return;
    task.reveal("Telling synthetic histories from real ones");
    await debounce(context.outline, scored ? DEBOUNCE_MILLISECONDS : 0);
    const found = await orReason(task.fetch("history_scores"));
    fill(
      scores,
      found.reason === undefined ? found.scores.map(scoreCard) : blankCard("Scores", found.reason),
    );
    scored = subset;
  }

  async function update(/** @type {Task} */ task) {
    const [data, distributions, entities] = await Promise.all([
      task.fetch("histories"),
      orReason(task.fetch("distributions", { by: "entity" })),
      context.byEntity(),
    ]);
    const { name, summaries: names } =
      data.columns.find((column) => column.name === task.state.history) ?? data.columns[0];
    const [followed, example] = await Promise.all([
      orReason(task.fetch("course", { columns: [name] })),
      examples && orReason(task.fetch("example", { columns: [name] })),
    ]);
    if (!cards.length) {
      cards = Array.from({ length: SUMMARIES }, () => distributionCard(entities));
      fill(
        grid,
        cards.map((card) => card.element),
      );
      cards.unshift(distributionCard(entities, { title: "Rows per entity", upright: true }));
      fill(lengths, cards[0].element);
      cards[0].element.append(means);
      cards[0].element.hidden = false;
    }
    if (subjectOf(task.state) !== scored) {
      fill(scores, make("div", "sw-score sw-skeleton"), make("div", "sw-score sw-skeleton"));
      scored &&= "stale";
    }
    arrange();
    picker.names = data.columns.map((column) => column.name);
    picker.set(name);
    const zoned = context.outline.columns.some(({ zone }) => zone);
    const remarks = [
      ...data.notes,
      ...(zoned ? ["Times along the histories, and in their summaries, are in UTC."] : []),
    ];
    fill(notes, remarks.join(" ")).hidden = !remarks.length;
    fill(absent, followed.reason).hidden = !followed.reason;
    course.element.hidden = steps.element.hidden = Boolean(followed.reason);
    if (examples) examples.element.hidden = Boolean(example?.reason);
    await Promise.all([
      showSummaries(data, names, distributions),
      followed.reason === undefined && course.show(name, followed),
      followed.reason === undefined && steps.show(name, followed),
      example && example.reason === undefined && examples?.show(name, example),
    ]);
    await listing.update(task);
    await showScores(task);
  }

  return { element, update };
}

/** The grids of each row's value against the next row's. */
function stepsView(/** @type {Context} */ context) {
  const chart = context.chart(["boxes", "texts"], rewording("steps", context.names));
  const explanation = hint();
  const key = make("div", "sw-key", gridKey("steps"));
  const title = make("h2");
  const element = make("section", "sw-section", title, explanation, chart.element, key);

  function show(/** @type {string} */ name, /** @type {Payload.CourseView} */ { steps, unchanged }) {
    fill(title, named(name), " from one row to the next");
    chart.element.hidden = key.hidden = "reason" in steps;
    if ("reason" in steps) return fill(explanation, steps.reason);
    const column = context.column(name);
    const kept = column.levels.some(({ where }) => where?.constructor === Object)
      ? "in its range"
      : "the same";
    fill(
      explanation,
      `On the diagonal the value stays ${kept}: `,
      make("b", {}, percent(unchanged?.original ?? null)),
      " of original steps and ",
      make("b", {}, percent(unchanged?.synthetic ?? null)),
      " of synthetic ones.",
    );
    const columns = ["previous", "next"].map((side) => ({ ...column, name: `${side} ${name}` }));
    return chart.show(
      describeGrids(steps, columns),
      gridsScene(steps, columns, (side) => context.marks(side)),
    );
  }

  return { element, show };
}
