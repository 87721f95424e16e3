// The frame around one tab: it builds the tab when first opened, and shows progress and errors.

import { fetcher, Latest, Unavailable } from "./client.js";
import { Progress } from "./controls/progress.js";
import { button, fill, make, uniqueId } from "./dom.js";
import { canonical, capitalized } from "./format.js";
import { TABS } from "./tabs/index.js";

const BY_ENTITY =
  "By entity, each history counts once, and its columns sum it up. The badges above judge rows and histories together.";

export class Panel {
  /** @type {Map<Context, Tab>} By row and by entity it is built apart, so that each keeps its own choices. */
  #tabs = new Map();

  /**
   * @param {Payload.TabOutline} outline
   * @param {Context} context
   * @param {AbortSignal} lifetime
   */
  constructor({ name, working, switches }, context, lifetime) {
    this.switches = switches;
    this.working = working;
    this.name = name;
    this.title = capitalized(name);
    this.context = context;
    this.latest = new Latest(lifetime);
    this.progress = new Progress(context.source);
    this.notice = make("div", { class: "sw-notice", role: "status", hidden: true });
    this.content = make("div", { class: "sw-content", hidden: true });
    this.element = make(
      "div",
      { class: "sw-panel", id: uniqueId(), role: "tabpanel", "aria-label": this.title, hidden: true },
      context.printing && make("h1", {}, this.title),
      this.progress.element,
      this.notice,
      this.content,
    );
  }

  open(/** @type {State} */ state, /** @type {() => void} */ onDrawn) {
    this.element.hidden = false;
    /** @type {State} */
    const own = this.switches ? state : { ...state, by: "row" };
    this.latest.run(canonical(own), (signal) => this.#update(own, signal, onDrawn));
  }

  close() {
    this.element.hidden = true;
    this.forget();
  }

  /** Stop waiting for payloads, and update in full when next opened. */
  forget() {
    this.latest.cancel();
  }

  /**
   * @param {State} state
   * @param {AbortSignal} signal
   * @param {() => void} onDrawn
   */
  async #update(state, signal, onDrawn) {
    this.element.setAttribute("aria-busy", "true");
    this.element.classList.add("sw-stale");
    this.progress.start(this.working, signal);
    const fetchView = fetcher(this.context.source, state, signal);
    /** @type {Task} */
    const task = {
      state,
      signal,
      // Charts measure their box, so the content has to be in the layout by the time a payload is drawn.
      fetch: (view, extra) =>
        fetchView(view, extra).finally(() => signal.aborted || this.#show(this.content)),
      reveal: (pending) => {
        this.element.classList.remove("sw-stale");
        this.progress.start(pending, signal);
        onDrawn();
      },
    };
    try {
      const context = state.by === "entity" ? await this.context.byEntity() : this.context;
      signal.throwIfAborted();
      await this.#tab(context).update(task);
      if (!signal.aborted) onDrawn();
    } catch (error) {
      signal.throwIfAborted();
      this.#explain(error, state);
      if (!(error instanceof Unavailable)) throw error;
    } finally {
      if (!signal.aborted) {
        this.progress.stop();
        this.element.classList.remove("sw-stale");
        this.element.removeAttribute("aria-busy");
      }
    }
  }

  #tab(/** @type {Context} */ context) {
    const tab = this.#tabs.get(context) ?? TABS[this.name](context);
    this.#tabs.set(context, tab);
    if (!tab.element.isConnected) {
      const lead = context !== this.context && make("p", "sw-hint sw-unit", BY_ENTITY);
      fill(this.content, lead, tab.element);
    }
    return tab;
  }

  #show(/** @type {HTMLElement} */ shown) {
    for (const part of [this.notice, this.content]) part.hidden = part !== shown;
  }

  #explain(/** @type {unknown} */ error, /** @type {State} */ state) {
    const reason = error instanceof Unavailable ? error.message : `This tab could not be drawn: ${error}`;
    const filtered = Object.keys(state.where).length > 0;
    const clear = button("Show all rows", () => this.context.store.write({ where: {} }));
    this.#show(fill(this.notice, make("p", {}, reason), filtered && clear));
  }
}
