/** Pip: a glowing core with eyes, and a trail of gold. */

import { CREAM, INK, TAU } from "./pen.js";
import { project } from "./space.js";

/** @import {Pen} from "./pen.js" */
/** @import {Moment, Point} from "./plan.d.ts" */

/** @type {Record<string, number>} */
const BRIGHTNESS = { sleeping: 0.55, bored: 0.7, hiding: 0.3, investigating: 1.25, playful: 1.2 };
/** @type {Record<string, number>} How quickly it bobs, by the mood that it mirrors. */
const TEMPO = { calm: 2.2, amused: 4, excited: 9, uncertain: 14, grumpy: 1.2 };

/** @type {Record<string, string>} */
const SIGNS = { amused: "♪", excited: "!", uncertain: "?", grumpy: "…" };

/** Remembers a little from frame to frame, so that size and brightness ease and the trail trails. */
export class Pip {
  #size = 1;
  #light = 1;
  #phase = 0;
  #gaze = 0;
  #seconds = 0;
  /** @type {{seconds: number, at: Point}[]} */
  #past = [];

  /** @param {Moment} moment */
  update({ plan, pip, mind, pipAt, seconds, still }) {
    const { look } = plan.familiar;
    const passed = seconds - this.#seconds;
    const ease = still ? 1 : 1 - Math.exp(-4 * passed);
    const isSleepy = pip.state === "sleeping";
    const size = pip.state === "alert" ? look.alert_size : isSleepy ? look.sleepy_size : 1;
    const light = (BRIGHTNESS[pip.state] ?? 1) * (mind.mirror === "excited" ? 1.25 : 1);
    const drift = pipAt[0] - (this.#past[0]?.at[0] ?? pipAt[0]);
    this.#size += ease * (size - this.#size);
    this.#light += ease * (light - this.#light);
    this.#gaze += ease * (Math.tanh(8 * drift) - this.#gaze);
    this.#phase += still ? 0 : passed * (isSleepy ? 1.6 : TEMPO[mind.mirror]);
    this.#seconds = seconds;
    this.#past.push({ seconds, at: pipAt });
    while (this.#past[1]?.seconds < seconds - look.trail_seconds) this.#past.shift();
  }

  /**
   * @param {Pen} pen
   * @param {Moment} moment
   */
  draw(pen, moment) {
    const { plan, pip, pipAt, beat, now, mind } = moment;
    const { look } = plan.familiar;
    const radius = 100 * look.radius * this.#size;
    const pulse = 0.5 + 0.5 * Math.sin((TAU * beat) / look.pulse_seconds);
    const stretch =
      pip.state === "waking" ? Math.sin(Math.min(1, (now - pip.since) / 2000) * Math.PI) : 0;
    const bob = (mind.mirror === "uncertain" ? 1 : 3) * Math.sin(this.#phase);

    pen.at([pipAt[0], 0, pipAt[2]], () => {
      pen.moved({ scale: 0.3, wide: 3.3 }, () => pen.glow("#5cff9d", 0, 0, 40, 0.4 * this.#light));
    });
    pen.at(pipAt, () => {
      const squash = { y: bob - radius, scale: 1 + 0.3 * stretch, wide: 1 - 0.38 * stretch };
      pen.moved(squash, () => {
        pen.glow("#4dff9a", 0, 0, radius * (2.7 + 0.7 * pulse), this.#light * (0.5 + 0.25 * pulse));
        if (pip.state === "alert") bristles(pen, look.core, radius, beat);
        pen.oval(look.core, 0, 0, radius);
        pen.glow("#9dffb8", 0, 0.15 * radius, radius, 0.2 * this.#light + 0.55 * pulse);
        pen.moved({ alpha: 0.75 - this.#light }, () => pen.oval("#06281a", 0, 0, radius));
        if (pip.state !== "sleeping") {
          pen.moved({ x: 4 * this.#gaze, scale: radius / 15 }, () => eyes(pen, moment));
        }
      });
      if (pip.state === "sleeping") snore(pen, beat);
      if (mind.mirror in SIGNS) thought(pen, SIGNS[mind.mirror], bob - 2 * radius);
    });
    if (!moment.still) this.#trail(pen, moment, radius);
  }

  /**
   * Each particle is shed where Pip was, drifts off, and fades over the trail's time.
   *
   * @param {Pen} pen
   * @param {Moment} moment
   * @param {number} radius
   */
  #trail(pen, { plan, pip, seconds }, radius) {
    const { particles, trail_seconds: life, trail, alert_trail } = plan.familiar.look;
    const vigour = ["investigating", "alert"].includes(pip.state) ? 1.6 : Math.min(1, this.#light);
    for (let n = 0; n < particles; n++) {
      const lives = seconds / life + n / particles;
      const age = lives % 1;
      const born = seconds - age * life;
      const { at } = this.#past.find((each) => each.seconds >= born) ?? this.#past[0];
      const { x, y } = project(at);
      const angle = 2.4 * (n + 7 * Math.floor(lives));
      const out = radius * (1.15 + 0.9 * vigour * age);
      const colour = pip.state === "alert" && n % 3 ? alert_trail : trail;
      pen.moved({ alpha: 1.3 * (1 - age) }, () => {
        const fall = 16 * vigour * age * age - radius;
        const size = (2.5 + (n % 3)) * (0.4 + 0.7 * vigour);
        pen.sparkle(colour, x + out * Math.cos(angle), y + out * Math.sin(angle) + fall, size);
      });
    }
  }
}

/** @type {(pen: Pen, colour: string, radius: number, beat: number) => void} */
function bristles(pen, colour, radius, beat) {
  for (let n = 0; n < 12; n++) {
    const tip = radius * (1.45 + 0.12 * Math.sin(beat * 18 + 3 * n));
    pen.moved({ turn: (n * TAU) / 12 }, () => {
      pen.shape(colour, `M${radius - 2} -4.5L${tip} 0L${radius - 2} 4.5`);
    });
  }
}

/** @type {(pen: Pen, moment: Moment) => void} */
function eyes(pen, { pip: { state }, mind: { mirror }, beat }) {
  const isGlad = state === "playful" || mirror === "amused";
  const isLidded = state === "bored" || mirror === "grumpy" || beat % 3.7 < 0.12;
  const size = state === "alert" || state === "investigating" || mirror === "excited" ? 1.25 : 1;
  for (const x of [-5.5, 5.5]) {
    if (isGlad) pen.line("#ffffff", 2.2, `M${x - 2.8} -1q2.8 -5.5 5.6 0`);
    else pen.oval("#ffffff", x, -2.5, 2.4 * size, isLidded ? 1.3 : 3.3 * size);
  }
}

/** @type {(pen: Pen, beat: number) => void} */
function snore(pen, beat) {
  for (const n of [0, 1]) {
    const age = (beat / 3 + n / 2) % 1;
    pen.moved({ alpha: Math.sin(Math.PI * age) }, () => {
      pen.text(CREAM, -14 - 16 * age, -32 - 30 * age, 10 + 8 * age, "z");
    });
  }
}

/** @type {(pen: Pen, sign: string, top: number) => void} */
function thought(pen, sign, top) {
  pen.oval(CREAM, 13, top - 2, 3);
  pen.oval(CREAM, 26, top - 17, 14, 13);
  pen.text(INK, 26, top - 16, 19, sign);
}
