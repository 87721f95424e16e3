// Clusters: whether each natural group of rows holds the same share of both tables.

import { bar, headlines, swatch, TABLES, tableKey } from "../controls/marks.js";
import { button, fill, hint, make, row, section, table } from "../dom.js";
import { decimal, percent, rowsOf } from "../format.js";
import { roundTicks } from "../plots/frame.js";
import { blend } from "../theme.js";

/** @import { Theme } from "../theme.js" */

/** @returns {Tab} */
export function clustersTab(/** @type {Context} */ context) {
  const headline = make("div", "sw-stack");
  const listing = make("div");
  const elbow = context.chart(["lines", "dots"]);
  const maps = TABLES.map(() => context.chart(["boxes", "dots", "texts"]));
  /** @type {number | null} */
  let chosen = null;
  /** @type {unknown} The payload that the table was built from. */
  let listed;
  const cards = TABLES.map((name, side) => make("div", "sw-card", swatch(name), maps[side].element));
  const element = make(
    "div",
    "sw-halves",
    make(
      "div",
      "sw-column",
      headline,
      section("Share of each table in each cluster", "Choose a cluster to see it on the map.", listing),
    ),
    make(
      "div",
      "sw-column",
      section(
        "Map",
        context.words("Rows flattened so that alike ones lie close. The two maps should look the same."),
        make("div", "sw-side-by-side", cards),
      ),
      section(
        "Number of clusters",
        "The spread left inside the clusters as more are added. The bend decides.",
        elbow.element,
      ),
    ),
  );

  function choose(/** @type {number} */ index) {
    context.store.write({ cluster: index === chosen ? null : index + 1 });
  }

  async function update(/** @type {Task} */ task) {
    const data = await task.fetch("clusters");
    const points = context.outline.records ? await task.fetch("cluster_points") : null;
    const { clusters } = data;
    const { cluster } = task.state;
    chosen = cluster && cluster <= clusters.length ? cluster - 1 : null;
    fill(headline, headlines(data));
    const largest = Math.max(...clusters.flatMap(({ shares }) => Object.values(shares)));
    const rows = clusters.map(({ words, shares, ratio, beyond }, index) => {
      const name = button(`${index + 1}`, () => {}, {
        "aria-pressed": "false",
        "aria-label": `Cluster ${index + 1}`,
      });
      const bars = TABLES.map((each) => bar(shares[each] / largest, each, percent(shares[each])));
      return row(
        [
          name,
          words,
          bars,
          [
            make(beyond ? "b" : "span", beyond ? "sw-name sw-beyond" : "sw-name", ratio),
            hint(beyond ? "beyond\u00a0chance" : "within\u00a0chance"),
          ],
        ],
        {
          class: "sw-pickable",
          onclick: () => choose(index),
        },
      );
    });
    // Built again, the table would lose the focus.
    if (listed !== data)
      fill(listing, table("Clusters", ["Cluster", "What marks it", tableKey(), "Ratio"], rows));
    listed = data;
    for (const [index, each] of [...listing.querySelectorAll("button")].entries()) {
      each.ariaPressed = String(index === chosen);
    }
    const shown = TABLES.map((name, side) =>
      maps[side].show(
        `Map of the ${name} rows in ${clusters.length} clusters, whose shares the table gives.`,
        (theme, width) =>
          mapScene({ name, clusters, chosen, choose, density: data.density, points }, theme, width),
      ),
    );
    const description = `Elbow curve, which bends at ${clusters.length} clusters.`;
    await Promise.all([
      ...shown,
      elbow.show(description, (theme) => elbowScene(data.elbow, clusters.length, theme)),
    ]);
  }

  return { element, update };
}

/** @returns {Scene} */
function elbowScene(/** @type {Point[]} */ curve, /** @type {number} */ k, /** @type {Theme} */ theme) {
  const [xs, ys] = [curve.map(([x]) => x), curve.map(([, y]) => y)];
  const low = Math.min(0.9, Math.min(...ys) - 0.08);
  return {
    height: 95,
    x: { range: [xs[0] - 0.5, Math.max(...xs) + 0.5], ticks: xs.map((x) => [x, String(x)]) },
    y: { range: [low, 1.06], ticks: roundTicks(Math.max(0, low), 1, percent, 3), grid: true },
    lines: [{ xs, ys, line_color: theme.muted }],
    dots: curve.map(([x, y]) => ({
      x,
      y,
      size: x === k ? 11 : 5,
      fill_color: x === k ? theme.ink : theme.muted,
    })),
    spots: curve.map(([x, y]) => ({
      left: x - 0.5,
      right: x + 0.5,
      bottom: low,
      top: 1.06,
      tip: () => ({ titles: [`k = ${x}`], facts: [["Share of the spread left", decimal(y)]] }),
    })),
  };
}

/**
 * One table's map: its points where rows may be shown, and otherwise their density.
 * @param {{name: TableName, clusters: Payload.Cluster[], chosen: number | null, choose: (cluster: number) => void,
 *   density: Payload.MapDensity, points: PayloadOf<"cluster_points"> | null}} map
 * @param {Theme} theme
 * @param {number} width
 * @returns {Scene}
 */
function mapScene({ name, clusters, chosen, choose, density, points }, theme, width) {
  const colour = (/** @type {number} */ cluster) =>
    chosen == null || cluster === chosen ? theme[name] : blend(theme.page, theme.muted, 0.3);
  const fullest = Math.max(
    ...TABLES.flatMap((each) => density.cells[each].map((cell) => cell[2] / density.rows[each])),
  );
  const cells = density.cells[name].map(([x, y, rows, cluster]) => ({
    left: x / density.side,
    right: (x + 1) / density.side,
    bottom: y / density.side,
    top: (y + 1) / density.side,
    fill_color: blend(theme.page, colour(cluster), 0.08 + Math.sqrt(rows / density.rows[name] / fullest)),
    pick: () => choose(cluster),
    /** @returns {Tip} */
    tip: () => ({
      titles: [`Mostly cluster ${cluster + 1}`, clusters[cluster].words],
      facts: [["Here", rowsOf(rows, density.rows[name])]],
    }),
  }));
  const rows = (points?.[name] ?? []).toSorted((a, b) => Number(a[2] === chosen) - Number(b[2] === chosen));
  const labels = clusters.flatMap(({ centre }, index) =>
    centre ? { x: centre[0], y: centre[1], index } : [],
  );
  const height = Math.min(320, width * 0.9);
  // A number that would lie on another is left off, unless its cluster is the chosen one.
  const clear = labels
    .toSorted((a, b) => Number(b.index === chosen) - Number(a.index === chosen))
    .filter(({ x, y }, place, all) =>
      all.slice(0, place).every((other) => Math.hypot((x - other.x) * width, (y - other.y) * height) > 19),
    );
  return {
    height,
    x: { range: [-0.03, 1.03] },
    y: { range: [-0.04, 1.04] },
    boxes: points ? [] : cells,
    spots: cells,
    dots: [
      ...rows.map(([x, y, cluster]) => ({ x, y, size: 4.5, fill_color: colour(cluster), fill_alpha: 0.55 })),
      ...clear.map(({ x, y }) => ({ x, y, size: 18, fill_color: theme.page, line_color: theme.muted })),
    ],
    texts: clear.map(({ x, y, index }) => ({ x, y, text: String(index + 1), text_color: theme.ink })),
  };
}
