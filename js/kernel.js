// Asking the kernel. One message is under way at a time and lists everything still wanted, so bursts
// cannot be dropped and work that nobody waits for any more is never started.

import { canonical } from "./format.js";

const REMEMBERED_ANSWERS = 60;
const POLL_MILLISECONDS = 80;
const SILENCE_MILLISECONDS = 3000;

/** @typedef {{request: Question, waiters: Set<(reply: Reply) => void>}} Wanted */

/** @implements {Source} */
export class Kernel {
  live = true;
  /** Whether the kernel has left the last message unanswered for long. */
  silent = false;
  /** @type {Map<string, Reply>} */
  #answers = new Map();
  /** @type {Map<string, Wanted>} */
  #wanted = new Map();
  /** @type {DataView<ArrayBuffer> | undefined} */
  #library;
  #underWay = false;
  #fresh = false;
  #polls = 0;
  #timer = 0;

  constructor(/** @type {Model} */ model) {
    this.model = model;
    model.on("msg:custom", (message, buffers) => this.#receive(message.replies, buffers));
  }

  /**
   * @param {Question} request
   * @param {AbortSignal} signal
   * @returns {Promise<Reply>}
   */
  ask(request, signal) {
    const key = canonical(request);
    const known = this.#answers.get(key);
    if (known) return Promise.resolve(known);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const wanted = this.#wanted.get(key) ?? { request, waiters: new Set() };
      const abandon = () => {
        wanted.waiters.delete(settle);
        if (!wanted.waiters.size) this.#wanted.delete(key);
        reject(signal.reason);
      };
      const settle = (/** @type {Reply} */ reply) => {
        signal.removeEventListener("abort", abandon);
        resolve(reply);
      };
      signal.addEventListener("abort", abandon);
      wanted.waiters.add(settle);
      this.#wanted.set(key, wanted);
      this.#fresh = true;
      this.#polls = 0;
      queueMicrotask(() => this.#underWay || this.#send());
    });
  }

  async library(/** @type {AbortSignal} */ signal) {
    if (!this.#library) await this.ask({ view: "library" }, signal);
    return /** @type {DataView<ArrayBuffer>} */ (this.#library);
  }

  #send(patience = SILENCE_MILLISECONDS) {
    clearTimeout(this.#timer);
    this.#fresh = false;
    this.#underWay = this.#wanted.size > 0;
    if (!this.#underWay) return;
    // An interrupt can swallow a message. Asking twice is harmless.
    this.#timer = setTimeout(() => {
      this.silent = true;
      this.#send(patience * 2);
    }, patience);
    this.model.send({ requests: [...this.#wanted.values()].map(({ request }) => request) });
  }

  #receive(/** @type {Reply[]} */ replies, /** @type {DataView<ArrayBuffer>[]} */ buffers = []) {
    for (const reply of replies) {
      const key = canonical(reply.request);
      if (reply.buffer != null) reply.bytes = buffers[reply.buffer];
      if (reply.request.view === "library") this.#library = reply.bytes;
      else if (reply.data) this.#remember(key, reply);
      for (const settle of this.#wanted.get(key)?.waiters ?? []) settle(reply);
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
    this.#answers.set(key, reply);
    const [oldest] = this.#answers.keys();
    if (this.#answers.size > REMEMBERED_ANSWERS) this.#answers.delete(oldest);
  }
}
