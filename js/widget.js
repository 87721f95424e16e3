// The entry point in a notebook. Nothing here waits, because anywidget drops a module that is slow to start.

import { mountApp } from "./app.js";
import { make } from "./dom.js";
import { Kernel } from "./kernel.js";

/** The trait that holds each part of the state. */
const TRAITS = {
  tab: "tab",
  pair: "pair",
  where: "where",
  generator: "generator",
  by: "by",
  history: "history",
  targets: "targets",
  measure: "measure",
  cluster: "cluster",
  evidence: "_evidence",
};

/** @returns {Store} */
function traitStore(/** @type {Model} */ model) {
  return {
    read: () =>
      /** @type {State} */ (
        Object.fromEntries(Object.entries(TRAITS).map(([part, name]) => [part, model.get(name)]))
      ),
    write(changes) {
      for (const [part, value] of Object.entries(changes))
        model.set(TRAITS[/** @type {keyof State} */ (part)], value);
      model.save_changes();
    },
    watch(listener, signal) {
      for (const name of Object.values(TRAITS)) {
        model.on(`change:${name}`, listener);
        signal.addEventListener("abort", () => model.off(`change:${name}`, listener));
      }
    },
  };
}

export default () => {
  /** @type {Kernel} */
  let kernel;
  return {
    initialize(/** @type {{model: Model}} */ { model }) {
      // Listening starts here, since the first replies are pushed before any view exists.
      kernel = new Kernel(model);
    },
    render(/** @type {{model: Model, el: HTMLElement}} */ { model, el }) {
      const lifetime = new AbortController();
      mountApp(el, traitStore(model), kernel, lifetime.signal).then((mounted) => {
        // The plain summary under the widget is for readers without a kernel.
        if (mounted) el.append(make("style", {}, `.${model.get("_summary_class")} { display: none }`));
      });
      return () => lifetime.abort();
    },
  };
};
