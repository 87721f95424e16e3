// What the tabs work in: one outline's columns and its noun, on the state and the plots that the whole app shares.

import { rewording } from "./format.js";
import { Chart } from "./plots/chart.js";

/** @import { Stage } from "./plots/chart.js" */

/** @implements {Context} */
export class Scope {
  /**
   * @param {Shell} shell
   * @param {Payload.Outline} outline
   * @param {Stage} stage
   */
  constructor(shell, outline, stage) {
    this.shell = shell;
    this.outline = outline;
    this.stage = stage;
    this.store = shell.store;
    this.source = shell.source;
    this.printing = shell.printing;
    this.filter = shell.filter;
    this.names = outline.columns.map(({ name }) => name);
    this.words = rewording(outline.noun, this.names);
  }

  get evidence() {
    return this.shell.evidence;
  }

  marks(/** @type {string} */ name) {
    return this.evidence?.marks.filter(({ column }) => column === name) ?? [];
  }

  column(/** @type {string} */ name) {
    return this.shell.column(name);
  }

  chart(/** @type {Parameters<Context["chart"]>[0]} */ layers, words = this.words) {
    return new Chart(this.stage, layers, words);
  }

  byEntity() {
    return this.shell.byEntity();
  }

  openEvidence(/** @type {Payload.FindingCard} */ finding) {
    this.shell.openEvidence(finding);
  }

  focusTab(/** @type {string} */ name) {
    this.shell.focusTab(name);
  }

  refresh() {
    this.shell.refresh();
  }
}
