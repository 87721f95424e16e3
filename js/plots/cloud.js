// Rows as points over two columns, or over three in a cube that turns.

import { shortened } from "./frame.js";

/** @import { Theme } from "../theme.js" */

/**
 * @typedef {object} Cloud
 * @property {{name: string, ticks: Tick[], named: boolean, places: number[]}[]} axes Places run from 0 to 1.
 * @property {string[]} colours
 * @property {(row: number) => Tip} tip
 */

const size = (/** @type {Cloud} */ cloud) => (cloud.colours.length > 400 ? 4.5 : 7);

/** @returns {Scene} */
export function flatScene(/** @type {Cloud} */ cloud, /** @type {number} */ width) {
  const [across, up] = cloud.axes;
  const dots = cloud.colours.map((fill_color, row) => ({
    x: across.places[row],
    y: up.places[row],
    size: size(cloud),
    fill_color,
    fill_alpha: 0.75,
  }));
  // Names need one unit each on an axis, so a named axis is stretched to their number.
  const stretch = across.named ? across.ticks.length : 1;
  const height = Math.min(340, Math.max(240, width * 0.7));
  const [halfWidth, halfHeight] = [(6 * stretch) / width, 5 / height];
  for (const dot of dots) dot.x *= stretch;
  return {
    height,
    dots,
    x: {
      range: [-0.02 * stretch, 1.02 * stretch],
      ticks: across.ticks.map(([place, label]) => [place * stretch, label]),
      named: across.named,
      grid: !across.named,
    },
    y: { range: [-0.02, 1.02], ticks: up.ticks, grid: !up.named },
    spots: dots.map(({ x, y }, row) => ({
      left: x - halfWidth,
      right: x + halfWidth,
      bottom: y - halfHeight,
      top: y + halfHeight,
      tip: () => cloud.tip(row),
    })),
  };
}

/**
 * @param {Cloud} cloud
 * @param {{yaw: number, pitch: number}} angles
 * @param {Theme} theme
 * @param {number} width
 * @returns {Scene}
 */
export function cubeScene(cloud, { yaw, pitch }, theme, width) {
  const project = (/** @type {number[]} */ place) => {
    const [x, y, z] = place.map((value) => value - 0.5);
    const away = x * Math.sin(yaw) + z * Math.cos(yaw);
    return {
      x: x * Math.cos(yaw) - z * Math.sin(yaw),
      y: y * Math.cos(pitch) + away * Math.sin(pitch),
      depth: away * Math.cos(pitch) - y * Math.sin(pitch),
    };
  };
  const dots = cloud.colours
    .map((fill_color, row) => ({ ...project(cloud.axes.map(({ places }) => places[row])), fill_color }))
    .sort((a, b) => b.depth - a.depth)
    .map((dot) => ({ ...dot, size: size(cloud) * (1 - 0.4 * dot.depth), fill_alpha: 0.8 }));
  const lines = [];
  const texts = [];
  for (const [axis, { name, ticks }] of cloud.axes.entries()) {
    const edges = [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ].map((others) => [0, 1].map((end) => project(others.toSpliced(axis, 0, end))));
    // The name goes by the edge that lies farthest out, below the cube or to its left.
    const outwards = (/** @type {typeof edges[0]} */ [from, to]) =>
      axis === 1 ? from.x + to.x : from.y + to.y;
    const outer = edges.reduce((best, edge) => (outwards(edge) < outwards(best) ? edge : best));
    for (const edge of edges) {
      const line_color = edge === outer ? theme.muted : theme.line;
      lines.push({ xs: edge.map(({ x }) => x), ys: edge.map(({ y }) => y), line_color, line_width: 1 });
    }
    const [from, to] = outer;
    const side = axis === 1 || from.x + to.x < 0 ? -1 : 1;
    const beside = (/** @type {number} */ place, /** @type {string} */ text) => ({
      x: from.x + (to.x - from.x) * place,
      y: from.y + (to.y - from.y) * place,
      text: shortened(text, Math.min(110, width / 5), theme.font),
      text_align: side < 0 ? "right" : "left",
      x_offset: 5 * side,
      y_offset: axis === 1 ? 0 : 10,
    });
    // An edge seen nearly end on has room for its name alone.
    const ends = Math.hypot(to.x - from.x, to.y - from.y) > 0.55 ? [ticks[0], ticks.at(-1)] : [];
    for (const tick of ends) if (tick) texts.push({ ...beside(...tick), text_color: theme.muted });
    const middle = beside(0.5, name);
    texts.push({ ...middle, text_color: theme.ink, y_offset: axis === 1 ? 0 : 24, x_offset: 8 * side });
  }
  const height = Math.min(420, width * 0.8);
  const reach = (0.95 * width) / height;
  return { height, dots, lines, texts, x: { range: [-reach, reach] }, y: { range: [-0.95, 0.95] } };
}
