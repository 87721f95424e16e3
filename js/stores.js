// Where an exported file keeps its state.

import { canonical } from "./format.js";

/** @returns {Store} */
export function memoryStore(/** @type {State} */ state) {
  const changes = new EventTarget();
  return {
    read: () => ({ ...state }),
    write(changed) {
      Object.assign(state, changed);
      changes.dispatchEvent(new Event("change"));
    },
    watch: (listener, signal) => changes.addEventListener("change", listener, { signal }),
  };
}

/**
 * A store in the browser's history, so that Back, Forward and a reload move within the report.
 * @param {State} first
 * @param {(state: State) => State} held The nearest state that the file can show.
 * @returns {Store}
 */
export function historyStore(first, held) {
  // The file may have been written again since a state was saved, with other columns.
  const file = document.getElementById("sw-content")?.textContent?.slice(-16);
  const saved = () => held(history.state?.file === file ? history.state.state : first);
  const store = memoryStore({ ...saved() });
  const page = (/** @type {State} */ { tab, where, generator, by }) => canonical([tab, where, generator, by]);
  addEventListener("popstate", () => store.write(saved()));
  return {
    ...store,
    write(changed) {
      const before = store.read();
      const state = held({ ...before, ...changed });
      store.write(state);
      history[page(state) === page(before) ? "replaceState" : "pushState"]({ file, state }, "");
    },
  };
}
