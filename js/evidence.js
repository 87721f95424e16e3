// Following a finding to its evidence and back. Which finding is open is part of the state, so it survives a reload.

import { fetcher, Latest, orReason } from "./client.js";
import { exhibit, showBreakdown } from "./controls/exhibit.js";
import { button, fill, make } from "./dom.js";
import { canonical } from "./format.js";

/**
 * The parts of the state that show a finding's evidence.
 * @param {Payload.FindingCard} finding
 * @param {Payload.OpenEvidence} from
 * @returns {Partial<State>}
 */
function destination({ tab, where, by_entity, columns: [a, b] }, from) {
  return {
    tab: tab ?? "overview",
    where: { ...from.where, ...where },
    by: by_entity ? "entity" : from.by,
    ...(tab === "heatmap" && { pair: [a, b] }),
    ...(tab === "histories" && a != null && { history: a }),
  };
}

export class Evidence {
  /** @type {Payload.FindingCard | null} The finding whose sentence is on screen. */
  finding = null;
  /** The finding that was last looked up, and the table and the list that it was found in. */
  #known = { key: "", finding: /** @type {Payload.FindingCard | undefined} */ (undefined) };

  /**
   * @param {Context} context
   * @param {AbortSignal} lifetime
   */
  constructor(context, lifetime) {
    this.context = context;
    this.chart = context.chart(["boxes"]);
    this.latest = new Latest(lifetime);
    this.back = button("← Back to the findings", () => this.#leave());
    this.element = make("div", { class: "sw-evidence", hidden: true });
  }

  open(/** @type {Payload.FindingCard} */ finding) {
    const state = this.context.store.read();
    const evidence = { id: finding.id, where: state.where, by: state.by };
    this.#known = { key: this.#key({ ...state, evidence }), finding };
    const measure = finding.tab === "heatmap" && { measure: /** @type {const} */ ("fidelity") };
    this.context.store.write({ ...destination(finding, evidence), ...measure, evidence });
    this.#show(finding);
    this.back.focus({ preventScroll: true });
  }

  /** Any view but the one that a finding opens closes its sentence, which would no longer be true of the screen. */
  update(/** @type {State} */ state) {
    const { evidence } = state;
    const key = this.#key(state);
    if (!evidence || key !== this.#known.key) {
      this.#show(null);
      return evidence
        ? this.latest.run(key, (signal) => this.#find(state, evidence, signal))
        : this.latest.cancel();
    }
    const { finding } = this.#known;
    const holds = finding && canonical({ ...state, ...destination(finding, evidence) }) === canonical(state);
    this.#show(holds ? finding : null);
    if (!holds) this.context.store.write({ evidence: null });
  }

  #key(/** @type {State} */ { evidence, generator, targets }) {
    return canonical([evidence, generator ?? this.context.outline.generators[0] ?? null, targets]);
  }

  /**
   * @param {State} state
   * @param {Payload.OpenEvidence} evidence
   * @param {AbortSignal} signal
   */
  async #find(state, { id, where, by }, signal) {
    const fetchView = fetcher(this.context.source, { ...state, where, by }, signal);
    const { findings = [] } = await orReason(fetchView("verdict"));
    this.#known = { key: this.#key(state), finding: findings.find((each) => each.id === id) };
    this.context.refresh();
  }

  #show(/** @type {Payload.FindingCard | null} */ finding) {
    if (finding === this.finding) return;
    this.finding = finding;
    this.element.hidden = !finding;
    if (!finding) return;
    const figures = finding.exhibits.length > 0 && make("div", "sw-exhibits", finding.exhibits.map(exhibit));
    fill(
      this.element,
      make("p", {}, finding.message),
      this.back,
      figures,
      finding.breakdown && this.chart.element,
    );
    if (finding.breakdown) showBreakdown(this.chart, finding.breakdown);
  }

  #leave() {
    const { where, by } = this.context.store.read().evidence ?? this.context.store.read();
    this.context.store.write({ tab: "overview", where, by, evidence: null });
    this.context.focusTab("overview");
  }
}
