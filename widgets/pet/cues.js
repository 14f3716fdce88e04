/** The brief reactions. Each event is used once or dropped: nothing queues, and nothing replays. */

/** @import {Snapshot} from "./types.d.ts" */

const [GAP_MS, WILTS_AFTER_MS, SEATS_TO_CONDUCT] = [5000, 30000, 4];
const FOR_BEAT = { hire: "hop", worker_report: "catch" };
const REMEMBERED = 200;

export class Cues {
  /** @type {Snapshot | null} Null until there is a baseline. */
  #last = null;
  /** @type {Set<string>} */
  #used = new Set();
  #playedAt = -Infinity;
  #thinkingMs = 0;

  /** What is seen next is only a baseline. */
  forget() {
    this.#last = null;
    this.#thinkingMs = 0;
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} ms Since the last call.
   * @param {number} now
   * @param {boolean} mayPlay
   * @returns {string | null} The animation to play once.
   */
  notice(snapshot, ms, now, mayPlay) {
    const [last, found] = [this.#last, /** @type {string[]} */ ([])];
    this.#last = snapshot;
    const question = snapshot.pendingOwnerItem;
    if (question && this.#isNew(question.questionId)) found.push("wait");
    if (last && last.activeSeats < SEATS_TO_CONDUCT && snapshot.activeSeats >= SEATS_TO_CONDUCT) {
      found.push("conduct");
    }
    const before = this.#thinkingMs;
    const goesOn = snapshot.mood === "thinking" && last?.mood === "thinking";
    this.#thinkingMs = goesOn ? before + ms : 0;
    if (before < WILTS_AFTER_MS && this.#thinkingMs >= WILTS_AFTER_MS) found.push("wilt");
    for (const beat of snapshot.beats ?? []) {
      if (this.#isNew(beat.id)) found.push(FOR_BEAT[beat.kind]);
    }
    if (!last || !mayPlay || !found.length || now - this.#playedAt < GAP_MS) return null;
    this.#playedAt = now;
    return found[0];
  }

  /** @param {string} id */
  #isNew(id) {
    const isNew = !this.#used.delete(id);
    this.#used.add(id); // at the end, so that only what has long gone is let go
    if (this.#used.size > REMEMBERED) this.#used.delete([...this.#used][0]);
    return isNew;
  }
}
