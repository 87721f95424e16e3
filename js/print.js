// Printing uses a second copy of the app, with every tab open, drawn out of sight at the width of paper.

import { mountApp } from "./app.js";
import { Latest } from "./client.js";
import { make } from "./dom.js";
import { canonical } from "./format.js";
import { memoryStore } from "./stores.js";

// Only Chromium lets promises settle between `beforeprint` and the printing. Elsewhere the copy is made ahead.
const MADE_AHEAD = !/Chrome\//.test(navigator.userAgent);
// Long enough for the screen to be drawn first, and shorter than it takes to ask for a print.
const AHEAD_MILLISECONDS = 500;

/**
 * @param {() => State} printed
 * @param {Store} store
 * @param {Source} source
 * @param {AbortSignal} lifetime
 */
export function printEveryTab(printed, store, source, lifetime) {
  const latest = new Latest(lifetime);
  const prepare = () =>
    latest.run(canonical(printed()), async (signal) => {
      if (MADE_AHEAD) await new Promise((resolve) => setTimeout(resolve, AHEAD_MILLISECONDS));
      signal.throwIfAborted();
      const paper = make("div", "sw-paper");
      document.querySelector("body > footer")?.before(paper);
      signal.addEventListener("abort", () => paper.remove());
      await mountApp(paper, memoryStore(printed()), source, signal, true);
    });
  if (MADE_AHEAD) {
    prepare();
    store.watch(prepare, lifetime);
  } else {
    addEventListener("beforeprint", prepare);
    addEventListener("afterprint", () => latest.cancel());
  }
}
