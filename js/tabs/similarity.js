// Similarity: whether synthetic rows lie closer to real rows than real rows do to each other.

import { headlines, swatch } from "../controls/marks.js";
import { rowsOnRequest } from "../controls/rows-on-request.js";
import { fill, hint, make, section } from "../dom.js";
import { showHistogram } from "../plots/shares.js";

/** @returns {Tab} */
export function similarityTab(/** @type {Context} */ context) {
  const headline = make("div", "sw-stack");
  const copyTest = make("div", "sw-stack");
  const chart = context.chart(["areas"]);
  const closest = rowsOnRequest(context, {
    view: "closest",
    title: "Closest pairs of rows",
    explanation:
      "Each synthetic row above the original row that it is most like, copies first, with the cells that differ marked." +
      (context.source.live ? " A Report’s similarity.closest(n) gives more." : ""),
  });
  const key = make(
    "div",
    "sw-key",
    swatch("original", context.words("Original row to another original row")),
    swatch("synthetic", context.words("Synthetic row to an original row")),
  );
  const element = make(
    "div",
    "sw-column",
    headline,
    make(
      "div",
      "sw-halves",
      section("Copy test", null, copyTest),
      section(
        context.words("Similarity to the nearest real row"),
        context.words("1 means identical. Copies show as extra synthetic rows at the far right."),
        chart.element,
        key,
      ),
    ),
    closest.element,
  );

  async function update(/** @type {Task} */ task) {
    const data = await task.fetch("similarity");
    fill(headline, headlines(data));
    const facts = data.facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
    fill(
      copyTest,
      data.sentences.map(([sentence, bad]) =>
        make("p", {}, bad ? make("b", "sw-beyond", sentence) : sentence),
      ),
      make("dl", "sw-facts", facts),
      hint(
        context.words(
          "This test detects copied rows. It cannot show that a table protects the people in it.",
        ),
      ),
    );
    await Promise.all([showHistogram(chart, "Similarity", data.histogram), closest.update(task)]);
  }

  return { element, update };
}
