/** A seeded round of a mood's poses, in whole loops, and never the same one twice running. */

/** @import {Mood} from "./types.d.ts" */

/** @type {Record<Mood, string[]>} The first is the still pose for reduced motion. */
export const POSES = {
  needs_you: ["alert", "wait", "beckon"],
  thinking: ["think", "work_type", "work_read", "work_hammer"],
  in_voice: ["talk", "work_listen", "sing"],
  playing: ["play", "work_juggle", "bounce"],
  leading: ["work_list", "work_signal", "think", "point", "nod"],
  idle: ["idle", "blink", "look_left", "look_right"],
};
const FIDGETS = new Set(["point", "nod", "blink", "look_left", "look_right"]);
const [WORK_MS, REST_MS] = [
  [8000, 14000],
  [2000, 5000],
];

export class Tour {
  /**
   * @param {Mood} mood
   * @param {(animation: string) => number} lengthOf
   * @param {number} seed
   */
  constructor(mood, lengthOf, seed) {
    this.mood = mood;
    this.lengthOf = lengthOf;
    this.seed = seed >>> 0;
    this.animation = POSES[mood][0];
    this.ms = 0;
    this.lasts = this.#hold();
  }

  /** @param {number} ms Of the sprite's own clock, which stops while it is hidden. */
  advance(ms) {
    this.ms += ms;
    while (this.ms >= this.lasts) {
      this.ms -= this.lasts;
      const returns = this.mood === "idle" && this.animation !== "idle";
      const others = returns ? ["idle"] : POSES[this.mood].filter((it) => it !== this.animation);
      this.animation = others[Math.floor(this.#draw() * others.length)];
      this.lasts = this.#hold();
    }
  }

  #hold() {
    const loop = this.lengthOf(this.animation);
    if (FIDGETS.has(this.animation)) return loop;
    const [least, most] = this.mood === "idle" ? REST_MS : WORK_MS;
    return Math.ceil((least + this.#draw() * (most - least)) / loop) * loop;
  }

  #draw() {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return this.seed / 2 ** 32;
  }
}
