// Turning replies into data, or into a sentence that says why there is none.

/** An answer that has no data, for a reason that is worded for the user. */
export class Unavailable extends Error {}

/**
 * @param {Source} source
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Run["ask"]}
 */
export function asker(source, { generator, where }, signal) {
  return async (view, extra = {}) => {
    const { data, error } = await source.ask({ view, generator, where, ...extra }, signal);
    signal.throwIfAborted();
    if (error || data.reason) throw new Unavailable(error ?? data.reason);
    return data;
  };
}

/** For `catch`: a missing answer becomes `{reason}`, so that it costs one part of a tab and not all of it. */
export function asReason(/** @type {unknown} */ error) {
  if (error instanceof Unavailable) return { reason: error.message };
  throw error;
}

/** Wait a little, unless the answers are at hand anyway. Slow work should not start for a passing filter. */
export async function settle(/** @type {Outline} */ { pace }, /** @type {number} */ milliseconds) {
  if (pace) await new Promise((resolve) => setTimeout(resolve, pace * milliseconds));
}

/** Work that is redone when its key changes, abandoning the attempt before it. */
export class Latest {
  #key = "";
  #attempt = new AbortController();

  constructor(/** @type {AbortSignal} */ lifetime) {
    lifetime.addEventListener("abort", () => this.cancel());
  }

  /**
   * @param {string} key
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  run(key, work) {
    if (key === this.#key) return;
    this.cancel();
    this.#key = key;
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    work(signal).catch((error) => signal.aborted || console.error(error));
  }

  cancel() {
    this.#key = "";
    this.#attempt.abort();
  }
}
