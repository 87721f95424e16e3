// The entry point in an exported file: the same app, on payloads that were worked out in advance.

import { mountApp } from "./app.js";
import { canonical } from "./format.js";
import { gunzip } from "./gzip.js";
import { loadBokeh } from "./plots/bokeh.js";
import { printEveryTab } from "./print.js";
import { historyStore } from "./stores.js";

function embedded(/** @type {string} */ id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/** The tabs that a file holds for a finding's subgroup. */
const EVIDENCE_TABS = ["heatmap", "distributions"];

/** Finds what a file holds for one table, filter and unit. */
function lookup(/** @type {Payload.Content} */ { subsets }) {
  const key = (/** @type {Partial<State>} */ { generator = null, where, by = "row" }) =>
    canonical([generator, where, by]);
  const byKey = new Map(subsets.map((subset) => [key(subset), subset]));
  return (/** @type {Partial<State>} */ wanted) => byKey.get(key(wanted));
}

/** A view of a subgroup that the file does not hold gives way to the same view of the subset that it came from. */
function heldBy(/** @type {Payload.Content} */ content) {
  const stored = lookup(content);
  return (/** @type {State} */ state) => {
    const own = stored(state);
    if (own && (!own.parent || EVIDENCE_TABS.includes(state.tab))) return state;
    const subgroup = own ?? content.subsets.find(({ where }) => canonical(where) === canonical(state.where));
    return { ...state, where: state.evidence?.where ?? subgroup?.parent ?? {}, evidence: null };
  };
}

/**
 * @param {Payload.Content} content
 * @returns {Source}
 */
function storedSource(content) {
  const { outline, outline_by_entity, left_out } = content;
  const subsetOf = lookup(content);
  const find = (/** @type {Payload.Request} */ { view, generator, where, by, columns }) => {
    const own = (by === "entity" && outline_by_entity) || outline;
    if (view === "outline") return own;
    const subset = subsetOf({ generator, where, by });
    if (!subset) return { reason: "This file does not hold that view." };
    const { payloads } = subset;
    const stored = /** @type {Record<string, unknown> | undefined} */ (columns && payloads[`${view}s`]);
    if (!columns || !stored) return payloads[view] ?? { reason: subset.absent };
    const positions = columns.map((name) => own.columns.findIndex((column) => column.name === name));
    return stored[positions.sort((a, b) => a - b).join()] ?? { reason: left_out[view] };
  };
  return {
    live: false,
    silent: false,
    fetch: async (request) => ({ request, data: find(request) }),
    library: async () => embedded("sw-library"),
  };
}

async function start() {
  /** @type {Payload.Content} */
  const content = JSON.parse(await gunzip(embedded("sw-content")));
  const held = heldBy(content);
  const store = historyStore(content.state, held);
  const source = storedSource(content);
  const host = /** @type {HTMLElement} */ (document.querySelector("main"));
  const { signal } = new AbortController();
  // Printing does not wait, so the library has to be there before anything can be printed.
  await loadBokeh(content.outline.bokeh, () => source.library(signal));
  // Paper has every tab, and so the subset that a finding's subgroup came from.
  const printed = () => {
    const state = store.read();
    return { ...held({ ...state, tab: "overview", by: state.evidence?.by ?? state.by }), evidence: null };
  };
  printEveryTab(printed, store, source, signal);
  await mountApp(host, store, source, signal);
}

start().catch((error) => {
  document.body.classList.add("sw-damaged");
  throw error;
});
