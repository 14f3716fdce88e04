/**
 * The way to the lab: long polls through the page's own server, or else widget messages.
 * Silence on an open connection changes nothing. A refused or closed one is unreachable.
 */

import { listen } from "../shared/traits.js";

/** @import {PetModel, Snapshot} from "./types.d.ts" */

const READ = { includeBeats: true, includeActivities: true, includeFace: true, includePet: true };
const [WAIT_MS, SWEEP_GAP_MS, SHORT_POLL_MS, LONGEST_RETRY_MS] = [25000, 200, 1000, 30000];
// A browser keeps six connections to a server for all its tabs, and the notebooks need some too.
const MAX_LONG_POLLS = 3;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {PetModel} model */
function addressFor(model) {
  if (model.get("route")) return new URL(model.get("route"), location.href).href;
  const config = document.getElementById("jupyter-config-data")?.textContent;
  const base = config ? JSON.parse(config).baseUrl : document.body.dataset.baseUrl;
  return base ? `${base}proxy/${model.get("port")}/everywhere/operator` : null;
}

/**
 * @template Result
 * @param {(mayWait: boolean) => Promise<Result>} poll
 * @returns {Promise<Result>}
 */
async function inTurn(poll, slot = 0) {
  if (!navigator.locks || slot === MAX_LONG_POLLS) return poll(!navigator.locks);
  return navigator.locks.request(`labkit.poll.${slot}`, { ifAvailable: true }, (lock) =>
    lock ? poll(true) : inTurn(poll, slot + 1),
  );
}

export class Line {
  /** @type {string | null} */
  #address;
  #hasAnswered = false;
  #aheadMs = 0;
  /** @type {Snapshot | null} Null while the lab cannot be reached. */
  snapshot;

  /**
   * @param {PetModel} model
   * @param {() => void} onChange
   * @param {AbortSignal} signal
   */
  constructor(model, onChange, signal) {
    this.model = model;
    this.onChange = onChange;
    this.signal = signal;
    this.snapshot = model.get("snapshot");
    this.#address = addressFor(model);
    const pushed = () => this.#hasAnswered || this.#show(model.get("snapshot"));
    /** @type {(sender: unknown, status: string) => void} */
    const onStatus = (_, status) => {
      if (!/dead|restarting/.test(status)) return;
      this.#address = null; // the next kernel will have another
      this.#hasAnswered = true;
      this.#show(null);
    };
    const status = model.widget_manager?.kernel?.statusChanged;
    listen(model, "snapshot", pushed, signal);
    status?.connect(onStatus);
    signal.addEventListener("abort", () => status?.disconnect(onStatus));
    this.#follow();
  }

  /** The lab's time, which on another computer is not the browser's. */
  get now() {
    return Date.now() + this.#aheadMs;
  }

  /**
   * @param {{op: string} & Record<string, unknown>} request
   * @returns {Promise<string>} Why it was refused, or nothing.
   */
  async send(request) {
    if (!this.#address) {
      this.model.send({ ...request, schemaVersion: 1 });
      return "";
    }
    try {
      const response = await this.#post(request);
      return response.ok ? "" : (await response.json()).error;
    } catch {
      return "The lab cannot be reached.";
    }
  }

  /** @param {object} request */
  #post(request) {
    const xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1];
    return fetch(String(this.#address), {
      method: "POST",
      body: JSON.stringify({ ...request, schemaVersion: 1 }),
      headers: {
        Authorization: `Bearer ${this.model.get("token")}`,
        ...(xsrf && { "X-XSRFToken": xsrf }),
      },
      signal: this.signal,
    });
  }

  /** @param {Snapshot | null} snapshot */
  #show(snapshot) {
    this.snapshot = snapshot;
    if (!this.signal.aborted) this.onChange();
  }

  async #follow() {
    let failures = 0;
    while (this.#address && !this.signal.aborted) {
      try {
        const gap = await inTurn((mayWait) => this.#poll(mayWait));
        failures = 0;
        if (gap) await pause(gap); // not even a zero timer otherwise: hidden tabs slow them down
      } catch {
        if (this.#hasAnswered || this.model.get("route")) {
          this.#show(null);
          await pause(Math.min(1000 * 2 ** failures++, LONGEST_RETRY_MS));
        } else this.#address = null; // there is no proxy, or the kernel is on another computer
      }
    }
  }

  /**
   * @param {boolean} mayWait
   * @returns {Promise<number>} How long to leave before the next.
   */
  async #poll(mayWait) {
    const cursor = this.#hasAnswered ? this.snapshot?.cursor : undefined;
    const waitMs = mayWait ? WAIT_MS : 0;
    const response = await this.#post({ op: "presence", ...READ, cursor, waitMs });
    if (!response.ok) throw new Error(response.statusText);
    /** @type {{snapshot: Snapshot}} */
    const { snapshot } = await response.json();
    const ahead = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
    this.#aheadMs = Math.abs(ahead) > 3000 ? ahead : 0;
    this.#hasAnswered = true;
    if (this.#address) this.#show(snapshot);
    return mayWait ? (snapshot.activeSeats ? SWEEP_GAP_MS : 0) : SHORT_POLL_MS;
  }
}
