/** The pet's rules: from a snapshot and the time to a pose. It reads no clock and draws nothing. */

import { Cues } from "./cues.js";
import { lengthOf } from "./reel.js";
import { POSES, Tour } from "./tour.js";

/** @import {Conditions, Expression, Face, Pose, Sheet, Snapshot} from "./types.d.ts" */

const [SLEEPS_AFTER_MS, MAX_MINIS] = [90000, 6];
const ROUTINE_FACES = new Set(["working", "voice"]);
const WITH_OWN_EYES = /^work_/;

export class Director {
  #cues = new Cues();
  /** @type {Tour | null} */
  #tour = null;
  /** @type {{animation: string, ms: number} | null} Played once, over the tour. */
  #aside = null;
  /** @type {number | null} */
  #seenAt = null;
  #idleMs = 0;
  #spriteMs = 0;
  /** @type {{id: string, ms: number, isDropped: boolean}} */
  #said = { id: "", ms: 0, isDropped: false };
  /** @type {Expression | null} The expression that is to be shown now. */
  expression = null;

  /**
   * @param {Sheet} sheet
   * @param {number} seed
   */
  constructor(sheet, seed) {
    this.sheet = sheet;
    this.seed = seed;
  }

  /** Somebody has touched it. */
  rouse() {
    this.#aside = { animation: this.#idleMs >= SLEEPS_AFTER_MS ? "wake" : "happy", ms: 0 };
    this.#idleMs = 0;
  }

  /**
   * @param {Snapshot | null} snapshot Null while the lab cannot be reached.
   * @param {Conditions} conditions
   * @param {number} now By the lab's clock, in milliseconds.
   * @returns {Pose | null} Null while there is nothing to draw.
   */
  step(snapshot, conditions, now) {
    const ms = Math.max(0, now - (this.#seenAt ?? now));
    this.#seenAt = conditions.visible ? now : null;
    this.#spriteMs += ms;
    if (!conditions.visible || !snapshot) {
      this.#cues.forget();
      this.#aside = this.expression = null;
      const offlineMs = conditions.reducedMotion ? 0 : this.#spriteMs;
      const offline = { animation: "offline", ms: offlineMs, face: null, minis: 0 };
      return conditions.visible ? offline : null;
    }
    const isHushed = conditions.focus || Boolean(snapshot.quietHours?.isNow);
    const mayPlay = !(isHushed || conditions.reducedMotion || conditions.dragging);
    const tour = this.#advance(snapshot, ms);
    this.#express(snapshot.expression, ms, now, isHushed);
    const cue = this.#cues.notice(snapshot, ms, now, mayPlay && this.expression?.kind !== "emote");
    if (cue) this.#aside = { animation: cue, ms: 0 };
    if (conditions.dragging || conditions.reducedMotion) this.#aside = null;
    const { animation, ms: into, isActing } = this.#body(tour, conditions);
    return {
      animation,
      ms: conditions.reducedMotion ? 0 : into,
      face: overlay(snapshot.face, isActing || WITH_OWN_EYES.test(animation)),
      minis: Math.min(snapshot.activeSeats, MAX_MINIS),
    };
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} ms
   */
  #advance({ mood, face }, ms) {
    if (this.#aside) {
      this.#aside.ms += ms;
      if (this.#aside.ms >= lengthOf(this.sheet, this.#aside.animation)) this.#aside = null;
    }
    const wasAsleep = this.#idleMs >= SLEEPS_AFTER_MS;
    this.#idleMs = mood === "idle" && !face && !this.expression ? this.#idleMs + ms : 0;
    if (wasAsleep !== this.#idleMs >= SLEEPS_AFTER_MS) {
      this.#aside = { animation: wasAsleep ? "wake" : "fall_asleep", ms: 0 };
    }
    if (this.#tour?.mood !== mood) {
      this.seed += 7919;
      this.#tour = new Tour(mood, (name) => lengthOf(this.sheet, name), this.seed);
    } else if (!this.#aside) this.#tour.advance(ms);
    return this.#tour;
  }

  /**
   * @param {Expression | undefined} expression
   * @param {number} ms
   * @param {number} now
   * @param {boolean} isHushed
   */
  #express(expression, ms, now, isHushed) {
    const said = this.#said;
    if (expression?.id === said.id) said.ms += ms;
    else Object.assign(said, { id: expression?.id ?? "", ms: 0, isDropped: false });
    said.isDropped ||= isHushed;
    const lasts = expression && !said.isDropped && now < Date.parse(expression.expiresAt);
    this.expression = lasts ? expression : null;
  }

  /**
   * @param {Tour} tour
   * @param {Conditions} conditions
   * @returns {{animation: string, ms: number, isActing?: boolean}}
   */
  #body(tour, { dragging, heading, reducedMotion }) {
    if (dragging)
      return { animation: "hop", ms: lengthOf(this.sheet, "hop") * 0.4, isActing: true };
    if (heading) return { animation: heading < 0 ? "walk_left" : "walk_right", ms: this.#spriteMs };
    const emote = this.expression?.animation;
    if (emote) return { animation: emote, ms: this.#said.ms, isActing: true };
    if (this.#aside) return { ...this.#aside, isActing: true };
    if (this.#idleMs >= SLEEPS_AFTER_MS) return { animation: "sleep", ms: this.#spriteMs };
    return reducedMotion ? { animation: POSES[tour.mood][0], ms: 0 } : tour;
  }
}

/**
 * @param {Face | undefined} face
 * @param {boolean} keepsItsEyes Even then, a face that asks for attention is drawn.
 */
function overlay(face, keepsItsEyes) {
  return !face || (keepsItsEyes && ROUTINE_FACES.has(face)) ? null : face;
}
