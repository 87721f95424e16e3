// The shell: header, filter bar and tabs, kept in step with the state.

import { Unavailable } from "./client.js";
import { FilterBar } from "./controls/filter-bar.js";
import { Header } from "./controls/header.js";
import { Progress } from "./controls/progress.js";
import { TabList } from "./controls/tab-list.js";
import { bringIntoView, fill, make } from "./dom.js";
import { Evidence } from "./evidence.js";
import { Panel } from "./panel.js";
import { loadBokeh } from "./plots/bokeh.js";
import { Tooltip } from "./plots/tooltip.js";
import { Scope } from "./scope.js";
import { followTheme } from "./theme.js";

// Long enough for the first tab to be painted, and over before most users open a second.
const PRELOAD_MILLISECONDS = 300;

/**
 * Draw the app in an element until the signal aborts. Resolves to whether it found its data.
 * @param {HTMLElement} host
 * @param {Store} store
 * @param {Source} source
 * @param {AbortSignal} signal
 */
export async function mountApp(host, store, source, signal, printing = false) {
  const root = make("div", { class: "sw", onkeydown: keepPlainKeys });
  host.append(root);
  signal.addEventListener("abort", () => root.remove());
  followTheme(root, host, () => root.dispatchEvent(new Event("sw-theme")), signal);

  const opening = new Progress(source);
  fill(root, make("div", "sw-opening", opening.element));
  opening.start("Loading", signal);
  const reply = await source.fetch({ view: "outline" }, signal).catch((error) => ({ data: null, error }));
  opening.stop();
  if (!reply.data) {
    fill(root, make("p", "sw-notice", String(reply.error)));
    return false;
  }
  const outline = /** @type {Payload.Outline} */ (reply.data);
  new App(root, outline, store, source, signal, printing).update();
  return true;
}

/** Notebooks bind bare keys to commands such as deleting a cell, which must not fire from in here. */
function keepPlainKeys(/** @type {KeyboardEvent} */ event) {
  if (!event.ctrlKey && !event.metaKey && !(event.shiftKey && event.key === "Enter")) event.stopPropagation();
}

/** @implements {Shell} */
class App {
  /** Whether a finding has just been clicked, and its evidence is still to be scrolled to. */
  #arriving = false;
  /** @type {Promise<Context> | undefined} */
  #byEntity;
  #scheduled = false;
  /** @type {Promise<any> | undefined} */
  #bokeh;

  /**
   * @param {HTMLElement} root
   * @param {Payload.Outline} outline
   * @param {Store} store
   * @param {Source} source
   * @param {AbortSignal} signal
   * @param {boolean} printing
   */
  constructor(root, outline, store, source, signal, printing) {
    this.outline = outline;
    this.store = store;
    this.source = source;
    this.printing = printing;
    this.columns = new Map(outline.columns.map((column) => [column.name, column]));
    const bokeh = () => (this.#bokeh ??= loadBokeh(outline.bokeh, () => source.library(signal)));
    this.stage = { root, tooltip: new Tooltip(root), bokeh, signal };
    // The first tab needs no plots, so the library is evaluated after it has been painted.
    setTimeout(() => bokeh().catch(() => {}), PRELOAD_MILLISECONDS);

    if (source.live) this.filter = (/** @type {Where} */ where) => this.filterBar.add(where);
    const scope = new Scope(this, outline, this.stage);
    this.header = new Header(scope, signal);
    /** @type {FilterBar} */
    this.filterBar = new FilterBar(scope, signal);
    this.panels = outline.tabs.map((tab) => new Panel(tab, scope, signal));
    this.tabList = new TabList(this.panels, (tab) => store.write({ tab }));
    /** @type {Evidence} */
    this.banner = new Evidence(scope, signal);
    const showsRows = outline.records && !source.live;
    fill(
      root,
      showsRows &&
        make(
          "p",
          "sw-records",
          "This file contains real rows. Share it only as you would the original table.",
        ),
      this.header.element,
      this.filterBar.element,
      !printing && this.tabList.element,
      this.banner.element,
      this.panels.map((panel) => panel.element),
      this.stage.tooltip.element,
    );
    store.watch(() => this.#schedule(), signal);
  }

  column(/** @type {string} */ name) {
    return /** @type {Column} */ (this.columns.get(name));
  }

  /** Summing up the histories takes a while, so it is asked for only when something needs it. */
  byEntity() {
    this.#byEntity ??= this.source
      .fetch({ view: "outline", by: "entity" }, this.stage.signal)
      .then((reply) => {
        if (!reply.data) {
          this.#byEntity = undefined;
          throw new Unavailable(reply.error);
        }
        const { columns, noun } = /** @type {Payload.Outline} */ (reply.data);
        // A static column has the same name and levels in both.
        for (const column of columns) this.columns.set(column.name, column);
        return new Scope(this, { ...this.outline, columns, noun }, this.stage);
      });
    return this.#byEntity;
  }

  get evidence() {
    return this.banner.finding;
  }

  openEvidence(/** @type {Payload.FindingCard} */ finding) {
    this.#arriving = true;
    this.banner.open(finding);
  }

  focusTab(/** @type {string} */ name) {
    this.tabList.focus(name);
  }

  /** The sentence and what it cites are shown together, however far down the list the finding was. */
  #arrive(/** @type {Panel} */ panel) {
    if (!this.#arriving || !this.evidence) return;
    this.#arriving = false;
    const cited = panel.element.querySelector(".sw-marked:not([hidden]), [aria-current]");
    bringIntoView(this.banner.element, cited ?? panel.element);
  }

  refresh() {
    for (const panel of this.panels) panel.forget();
    this.#schedule();
  }

  /** Several traits often change together, and should cost one update. */
  #schedule() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.update();
    });
  }

  update() {
    const state = this.store.read();
    state.generator ??= this.outline.generators[0] ?? null;
    const before = this.evidence;
    this.banner.update(state);
    if (this.evidence !== before) for (const panel of this.panels) panel.forget();
    this.tabList.select(state.tab);
    this.header.update(state);
    this.filterBar.update(state);
    for (const panel of this.panels) {
      if (this.printing || panel.name === state.tab) panel.open(state, () => this.#arrive(panel));
      else panel.close();
    }
  }
}
