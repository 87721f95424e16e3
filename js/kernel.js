// The kernel's client. One message is under way at a time and lists everything still wanted, so bursts
// cannot be dropped and work that nobody waits for any more is never started.

import { canonical } from "./format.js";

// Enough to step back through a few filters on every tab, while memory stays flat.
const CACHED_REPLIES = 60;
// A result waits no longer than this to be seen. Polls slow down during long work, to leave it the kernel.
const POLL_MILLISECONDS = 80;
// A free kernel replies within its own timeout of half a second, so this much silence means it is busy or gone.
const SILENCE_MILLISECONDS = 3000;
const GONE =
  "The kernel has restarted or stopped, so this widget can work out nothing new. Run its cell again.";

/** @typedef {{request: Payload.Request, waiters: Set<(reply: Reply) => void>}} Wanted */

/** @implements {Source} */
export class Kernel {
  live = true;
  /** Whether the kernel has left the last message unanswered for long. */
  silent = false;
  /** @type {Map<string, Reply>} */
  #replies = new Map();
  /** @type {Map<string, Wanted>} */
  #wanted = new Map();
  /** @type {DataView<ArrayBuffer> | undefined} */
  #library;
  #underWay = false;
  #fresh = false;
  #polls = 0;
  #timer = 0;
  #gone = false;

  constructor(/** @type {Model} */ model) {
    this.model = model;
    model.on("msg:custom", (message, buffers) => this.#receive(message.replies, buffers));
    // A model's link is live before this module runs, so any news of it is that it has ended.
    for (const event of ["comm_live_update", "comm:close"]) {
      model.on(event, () => {
        this.#gone = true;
        this.#send();
      });
    }
  }

  /**
   * @param {Payload.Request} request
   * @param {AbortSignal} signal
   * @returns {Promise<Reply>}
   */
  fetch(request, signal) {
    const key = canonical(request);
    const known = this.#replies.get(key);
    if (known) return Promise.resolve(known);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const wanted = this.#wanted.get(key) ?? { request, waiters: new Set() };
      const abandon = () => {
        wanted.waiters.delete(deliver);
        if (!wanted.waiters.size) this.#wanted.delete(key);
        reject(signal.reason);
      };
      const deliver = (/** @type {Reply} */ reply) => {
        signal.removeEventListener("abort", abandon);
        resolve(reply);
      };
      signal.addEventListener("abort", abandon);
      wanted.waiters.add(deliver);
      this.#wanted.set(key, wanted);
      this.#fresh = true;
      this.#polls = 0;
      queueMicrotask(() => this.#underWay || this.#send());
    });
  }

  async library(/** @type {AbortSignal} */ signal) {
    if (!this.#library) await this.fetch({ view: "library" }, signal);
    return /** @type {DataView<ArrayBuffer>} */ (this.#library);
  }

  /** @returns {void} */
  #send(timeout = SILENCE_MILLISECONDS) {
    clearTimeout(this.#timer);
    this.#fresh = false;
    this.#underWay = this.#wanted.size > 0;
    if (!this.#underWay) return;
    if (this.#gone)
      return this.#receive([...this.#wanted.values()].map(({ request }) => ({ request, error: GONE })));
    // An interrupt can swallow a message. Sending it twice is harmless.
    this.#timer = setTimeout(() => {
      this.silent = true;
      this.#send(timeout * 2);
    }, timeout);
    this.model.send({ requests: [...this.#wanted.values()].map(({ request }) => request) });
  }

  #receive(/** @type {Reply[]} */ replies, /** @type {DataView<ArrayBuffer>[]} */ buffers = []) {
    for (const reply of replies) {
      const key = canonical(reply.request);
      if (reply.buffer != null) reply.bytes = buffers[reply.buffer];
      if (reply.request.view === "library") this.#library = reply.bytes;
      else if (reply.data) this.#remember(key, reply);
      for (const deliver of this.#wanted.get(key)?.waiters ?? []) deliver(reply);
      this.#wanted.delete(key);
    }
    this.silent = false;
    this.#underWay = false;
    clearTimeout(this.#timer);
    if (this.#fresh) this.#send();
    else
      this.#timer = setTimeout(() => this.#send(), POLL_MILLISECONDS * Math.min(1 + this.#polls++ / 15, 8));
  }

  #remember(/** @type {string} */ key, /** @type {Reply} */ reply) {
    this.#replies.set(key, reply);
    const [oldest] = this.#replies.keys();
    if (this.#replies.size > CACHED_REPLIES) this.#replies.delete(oldest);
  }
}
