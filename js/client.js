// Turning replies into payloads, or into a sentence that says why there is none.

import { canonical } from "./format.js";

/** A reply that has no payload, for a reason that is worded for the user. */
export class Unavailable extends Error {}

/**
 * @param {Source} source
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Task["fetch"]}
 */
export function fetcher(source, { generator, where, by, targets }, signal) {
  const unit = by === "entity" && { by };
  return async (view, extra = {}) => {
    const { data, error } = await source.fetch(
      { view, generator, where, targets, ...unit, ...extra },
      signal,
    );
    signal.throwIfAborted();
    const reason = error ?? /** @type {Partial<Payload.Reason>} */ (data).reason;
    if (reason) throw new Unavailable(reason);
    // JSON cannot be checked here. Its type is generated from the Python function that returned it.
    return /** @type {PayloadOf<typeof view>} */ (data);
  };
}

/**
 * A missing payload becomes `{reason}`, so that it costs one part of a tab and not all of it.
 * @template {object} Data
 * @param {Promise<Data>} payload
 * @returns {Promise<OrReason<Data>>}
 */
export async function orReason(payload) {
  try {
    return await payload;
  } catch (error) {
    if (error instanceof Unavailable) return /** @type {OrReason<Data>} */ ({ reason: error.message });
    throw error;
  }
}

/** Which comparison a state shows, as a key. */
export function subjectOf(/** @type {State} */ { generator, where, targets }) {
  return canonical([generator, where, targets]);
}

/** Wait a little, unless the payloads are at hand anyway. Slow work should not start for a passing filter. */
export async function debounce(/** @type {Payload.Outline} */ { pace }, /** @type {number} */ milliseconds) {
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
