/** What the pet puts in words: the activity strip, and markers for somebody who looked away. */

import { recall, remember } from "../shared/storage.js";

/** @import {Outcome, Snapshot} from "./types.d.ts" */

const [WORTH_A_MARKER_SECONDS, MOST_KNOWN] = [3, 100];
const ENDINGS = {
  finished: "finished in",
  failed: "failed after",
  stopped: "was stopped after",
  lost: "vanished after",
};

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const minutes = Math.floor(whole / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${whole % 60} s` : `${whole} s`;
}

/**
 * @param {Snapshot | null} snapshot
 * @param {number} now
 * @returns {{label: string, time: string}[]}
 */
export function stripOf(snapshot, now) {
  if (!snapshot || snapshot.mood === "idle") return [];
  const items = snapshot.activities ?? [{ label: snapshot.detail, since: snapshot.since }];
  return items.map(({ label, since }) => {
    const seconds = since ? (now - Date.parse(since)) / 1000 : 0;
    return { label, time: seconds >= 2 ? duration(Math.floor(seconds)) : "" };
  });
}

/** @param {Outcome} outcome */
export function wordsFor({ label, result, seconds }) {
  return `${label} ${ENDINGS[result]} ${duration(seconds)}`;
}

/** @param {Outcome} outcome */
const isBad = ({ result }) => result === "failed" || result === "lost";

/** @param {Outcome} outcome */
const slotOf = (outcome) => `${outcome.label} ${isBad(outcome)}`;

/**
 * The latest failure and the latest other ending of each kind of work, until dismissed.
 * The browser's tab keeps them, through a reload or a change of page.
 */
export class Markers {
  /** @type {Map<string, Outcome>} */
  kept;
  /** @type {Set<string>} */
  #known;

  /** @param {number} now What ended before the tab's first pet opened is not news. */
  constructor(now) {
    const {
      openedAt = now,
      kept = [],
      known = [],
    } = JSON.parse(recall("pet.markers", "tab") ?? "{}");
    this.openedAt = openedAt;
    this.kept = new Map(kept);
    this.#known = new Set(known);
    this.#store();
  }

  #store() {
    const [kept, known] = [[...this.kept], [...this.#known].slice(-MOST_KNOWN)];
    remember("pet.markers", JSON.stringify({ openedAt: this.openedAt, kept, known }), "tab");
  }

  /**
   * @param {Snapshot} snapshot
   * @param {boolean} isWatched
   * @returns {Outcome[]} Those that are newly kept.
   */
  take(snapshot, isWatched) {
    const known = this.#known.size;
    const fresh = (snapshot.outcomes ?? []).filter((outcome) => {
      const { id, at, seconds } = outcome;
      if (this.#known.has(id) || Date.parse(at) < this.openedAt) return false;
      this.#known.add(id);
      return seconds >= WORTH_A_MARKER_SECONDS || (isBad(outcome) && !isWatched);
    });
    for (const outcome of fresh) this.kept.set(slotOf(outcome), outcome);
    if (this.#known.size > known) this.#store();
    return fresh;
  }

  /** @param {Outcome} outcome */
  dismiss(outcome) {
    this.kept.delete(slotOf(outcome));
    this.#store();
  }
}
