// Everything that touches BokehJS: loading it privately, and drawing a scene on one reusable plot.

import { gunzip } from "../gzip.js";

/** @import { Theme } from "../theme.js" */

export const FONT_SIZE = 11;

/**
 * BokehJS, evaluated once a page. Only arrived bytes fill the slot, so a widget whose kernel is gone
 * cannot keep the others waiting.
 * @param {string} version
 * @param {() => Promise<BlobPart>} fetchGzipped
 * @returns {Promise<any>}
 */
export async function loadBokeh(version, fetchGzipped) {
  const page = /** @type {any} */ (globalThis);
  const slot = Symbol.for(`synthwidget.bokeh.${version}`);
  if (!page[slot]) {
    const bytes = await fetchGzipped();
    page[slot] ??= gunzip(bytes).then((source) => {
      // The private `this` leaves the user's own window.Bokeh alone. Bokeh 3.9 keeps every plot alive
      // through a listener on visualViewport, unless it finds none.
      /** @type {{Bokeh?: any}} */
      const holder = {};
      new Function("visualViewport", "require", source).call(holder, null, undefined);
      // Bokeh looks for a CSS override of each colour on each paint. There are none, and it takes a fifth of the time.
      holder.Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => "";
      return holder.Bokeh;
    });
  }
  return page[slot];
}

/** Each layer's glyph, and the value of each of its fields for marks that give none. */
const LAYERS = {
  boxes: {
    glyph: "Quad",
    fields: { left: 0, right: 0, bottom: 0, top: 0, fill_color: null, line_color: null, line_width: 1 },
  },
  areas: {
    glyph: "Patches",
    fields: { xs: [], ys: [], fill_color: null, fill_alpha: 0.1, line_color: null, line_width: 1.75 },
  },
  lines: { glyph: "MultiLine", fields: { xs: [], ys: [], line_color: null, line_width: 2 } },
  dots: {
    glyph: "Scatter",
    fields: { x: 0, y: 0, size: 5, fill_color: null, fill_alpha: 1, line_color: null },
  },
  texts: {
    glyph: "Text",
    fields: { x: 0, y: 0, text: "", text_color: null, text_align: "center", x_offset: 0, y_offset: 0 },
  },
};

/** @typedef {keyof typeof LAYERS} Layer */

/** One Bokeh plot. It is built once; after that only its numbers change. */
export class Canvas {
  /**
   * @param {any} Bokeh
   * @param {Layer[]} layers From the bottom up.
   */
  constructor(Bokeh, layers) {
    const { Models } = Bokeh;
    this.Bokeh = Bokeh;
    this.plot = new Models.Plot({
      x_range: new Models.Range1d(),
      y_range: new Models.Range1d(),
      toolbar_location: null,
      title: null,
      context_menu: null,
      sizing_mode: "fixed",
      background_fill_color: null,
      border_fill_color: null,
      outline_line_color: null,
    });
    this.axes = ["below", "left"].map((side, dimension) => {
      const ticker = new Models.FixedTicker();
      // A formatter's output is always plain text, whereas label overrides are searched for TeX.
      const formatter = new Models.CustomJSTickFormatter({ code: "return labels.get(tick)" });
      const axis = new Models.LinearAxis({
        ticker,
        formatter,
        axis_line_color: null,
        major_tick_line_color: null,
        major_tick_out: 0,
        major_label_standoff: 5,
      });
      const grid = new Models.Grid({ ticker, dimension });
      this.plot.add_layout(axis, side);
      this.plot.add_layout(grid, "center");
      return { axis, grid };
    });
    this.layers = layers.map((name) => {
      const { glyph, fields } = LAYERS[name];
      const model = new Models[glyph](
        Object.fromEntries(Object.keys(fields).map((field) => [field, { field }])),
      );
      if (name === "texts") model.setv({ text_baseline: "middle", text_font_size: `${FONT_SIZE}px` });
      const source = new Models.ColumnDataSource();
      this.plot.add_glyph(model, source);
      return { name, model, source };
    });
    /** @type {any} */
    this.view = null;
  }

  /**
   * @param {Scene} scene
   * @param {Frame} frame
   * @param {Theme} theme
   */
  draw(scene, frame, theme) {
    // Each size would otherwise cost a layout and a paint of its own.
    this.plot.hold_render = true;
    const sizes = {
      width: frame.left + frame.width + frame.right,
      height: frame.top + frame.height + frame.bottom,
      min_border_left: frame.left,
      min_border_right: frame.right,
      min_border_top: frame.top,
      min_border_bottom: frame.bottom,
    };
    const resized = Object.entries(sizes).some(([name, size]) => this.plot[name] !== size);
    this.plot.setv(sizes, { silent: true });
    this.plot.x_range.setv({ start: scene.x.range[0], end: scene.x.range[1] });
    this.plot.y_range.setv({ start: scene.y.range[0], end: scene.y.range[1] });
    this.axes.forEach(({ axis, grid }, dimension) => {
      const ticks = dimension ? frame.yTicks : frame.xTicks;
      axis.formatter.args = { labels: new Map(ticks) };
      axis.ticker.ticks = ticks.map(([position]) => position);
      axis.setv({
        major_label_orientation: dimension ? 0 : frame.slant === Math.PI / 2 ? "vertical" : frame.slant,
        major_label_text_color: theme.muted,
        major_label_text_font_size: `${frame.fontSizes[dimension]}px`,
        major_label_text_font: theme.font,
      });
      grid.grid_line_color = (dimension ? scene.y : scene.x).grid ? theme.line : null;
    });
    for (const { name, model, source } of this.layers) {
      const marks = /** @type {Record<string, unknown>[]} */ (scene[name] ?? []);
      const columns = Object.entries(LAYERS[name].fields).map(([field, fallback]) => [
        field,
        marks.map((mark) => mark[field] ?? fallback),
      ]);
      source.setv({ data: Object.fromEntries(columns) }, { check_eq: false });
      if (name === "texts") model.text_font = { value: theme.font };
    }
    if (resized) this.layOut();
    this.plot.hold_render = false;
  }

  layOut() {
    this.view?.invalidate_layout();
  }

  /** Put the plot in the page, and report each time that it has painted. */
  async mount(/** @type {HTMLElement} */ element, /** @type {() => void} */ onPaint) {
    this.view = await this.Bokeh.require("core/build_views").build_view(this.plot);
    this.view.repainted.connect(onPaint);
    // Nothing is drawn on this layer, and Chromium prints its clearing as white over the plot.
    this.view.canvas_view.overlays.el.style.display = "none";
    this.view.build(element);
  }

  remove() {
    this.view?.remove();
  }
}
