/** What stands on the floor, so that people pass behind it, and the parts of the wall that move. */

import { CREAM, INK, TAU, WOOD } from "./pen.js";
import { BENCH_TOP, DESK_TOP } from "./space.js";

/** @import {Pen} from "./pen.js" */
/** @import {Moment} from "./plan.d.ts" */
/** @typedef {(pen: Pen, moment: Moment) => void} Drawing */

/** @type {(pen: Pen, half: number, height: number) => void} */
function table(pen, half, height) {
  pen.shadow(half + 12);
  for (const x of [-half + 8, half - 22]) pen.box(WOOD.dark, x, -height, 14, height + 2);
  pen.box(WOOD.light, -half, -height - 14, 2 * half, 24, 5);
  pen.box(WOOD.middle, -half, -height + 6, 2 * half, 10);
}

/** @type {(pen: Pen, x: number, y: number, turn?: number) => void} */
function scroll(pen, x, y, turn = 0) {
  pen.moved({ x, y, turn }, () => {
    pen.box(CREAM, -20, -5, 40, 10, 5);
    pen.oval("#d9bf92", 17, 0, 3, 4.5);
    pen.box("#b4492d", -5, -5, 5, 10, 0);
  });
}

/** @param {Pen} pen */
function bareBench(pen) {
  const top = 100 * BENCH_TOP;
  table(pen, 108, top);
  pen.box(WOOD.dark, -96, -22, 192, 8);
  pen.box("#b4492d", -70, -40, 48, 18);
  pen.line(INK, 2.5, "M-55 -40v-5h18v5");
  pen.sign(-46, 12, "Tools");
  pen.box("#7fb5a8", 74, -top - 26, 20, 25, 5);
  pen.line(WOOD.darkest, 3, `M80 ${-top - 26}l-4 -14M88 ${-top - 26}l3 -18`);
  pen.box("#69707c", -104, -top - 20, 24, 20);
  pen.line("#a7adb7", 3, `M-104 ${-top - 10}h-10m0 -8v16`);
}

/** @type {Drawing} */
export function bench(pen, { things, work, now }) {
  const top = 100 * BENCH_TOP;
  pen.still("bench", [-124, -114, 124, 30], bareBench);
  if (things.items.some(({ place }) => place === "queue")) {
    const done = Math.min(1, work.done + work.rate * (now - work.at));
    pen.box(WOOD.darkest, -6, -top + 7, 68, 8, 4);
    pen.box("#ffd36b", -4, -top + 9, 4 + 60 * done, 4, 2);
  }
}

/** @type {Drawing} */
export const basket = (pen) => pen.still("basket", [-56, -84, 56, 28], wicker);

/** @param {Pen} pen */
function wicker(pen) {
  pen.shadow(52);
  pen.line("#b98a4a", 5, "M-36 -42Q0 -112 36 -42");
  pen.shape("#d3a35c", "M-46 -44H46L36 0H-36Z");
  pen.line("#a9793c", 2, "M-42 -30H42M-39 -15H39M-24 -44l4 44M0 -44V0M24 -44l-4 44");
  pen.box("#e6bd78", -50, -49, 100, 11, 6);
  pen.sign(0, 14, "Drop off");
}

/** @type {Drawing} The tray pulses while anything lies unclaimed on it. */
export function tray(pen, { things, beat }) {
  pen.shadow(68);
  for (const x of [-52, 42]) pen.box(WOOD.dark, x, -36, 10, 38);
  if (things.items.some(({ place }) => place === "tray")) {
    const pulse = Math.sin((beat * TAU) / 1.8);
    pen.glow("#ffe27a", 0, -50, 96 + 12 * pulse, 0.7 + 0.25 * pulse);
    for (const n of [0, 1, 2]) {
      const rise = (beat / 2 + n / 3) % 1;
      pen.sparkle(CREAM, 46 * (n - 1), -62 - 40 * rise, 8 * Math.sin(Math.PI * rise));
    }
  }
  pen.still("tray", [-74, -58, 74, 28], dish);
}

/** @param {Pen} pen */
function dish(pen) {
  pen.oval("#a97c22", 0, -36, 72, 17);
  pen.oval("#e6b23c", 0, -40, 72, 16);
  pen.oval("#7c3a3a", 0, -40, 63, 11.5);
  pen.sign(0, 14, "Done");
}

/** @param {Pen} pen */
function bareDesk(pen) {
  const top = 100 * DESK_TOP;
  pen.box(WOOD.dark, -78, -top, 156, top - 6);
  table(pen, 88, top);
  for (const x of [-58, 4]) {
    pen.box(WOOD.middle, x, -48, 54, 32);
    pen.oval("#e6b23c", x + 27, -32, 3.5);
  }
  scroll(pen, -58, -top - 1);
  scroll(pen, -52, -top - 10, 0.08);
  pen.box(CREAM, -6, -top - 26, 9, 24, 2);
  pen.glow("#ffd36b", -1.5, -top - 33, 20, 0.7);
}

/** @type {Drawing} */
export function desk(pen, { stir, now, beat }) {
  const top = 100 * DESK_TOP;
  pen.still("desk", [-102, -128, 102, 26], bareDesk);
  pen.oval("#ffe9a8", -1.5 + Math.sin(beat * 7), -top - 33, 3, 6);
  if (stir.scrollFellAt === null) {
    scroll(pen, -62, -top - 19, -0.1);
    return;
  }
  const age = (now - stir.scrollFellAt) / 1000;
  const fall = Math.min(1, age / 0.6);
  scroll(pen, -62 - 56 * fall, (top + 33) * fall * fall - top - 19, -3.4 * fall);
  for (let n = 0; n < 9 && age < 1.8; n++) {
    const [out, angle] = [20 + 44 * Math.sqrt(age), (n * TAU) / 9];
    const y = -top - 14 + 0.6 * out * Math.sin(angle) + 26 * age * age;
    pen.sparkle(n % 2 ? CREAM : "#ffd700", -74 + out * Math.cos(angle), y, 4.5 * (1.8 - age));
  }
}

/** @type {Drawing} Its origin is the middle of the ball. */
export function crystalBall(pen, { beat }) {
  pen.shape("#c99a34", "M-13 14H13L20 28H-20Z");
  pen.glow("#b9a3ff", 0, -2, 46, 0.55 + 0.15 * Math.sin(beat));
  pen.oval("#8f7bdc", 0, -2, 22);
  pen.moved({ y: -2, turn: beat * 0.6 }, () => {
    pen.line("#d9ccffb0", 3, "M0 0q7 -3 5 5q-5 9 -14 -1q-5 -15 12 -17");
  });
  pen.oval("#ffffffb0", -9, -13, 5, 3);
}

/** @type {Drawing} */
export function fire(pen, { beat }) {
  pen.glow("#ff8a2a", 0, -36, 78, 0.55 + 0.1 * Math.sin(beat * 9) * Math.sin(beat * 3.7));
  ["#e4572e", "#f79c2e", "#ffe08a"].forEach((colour, layer) => {
    for (const n of [-1, 1, 0]) {
      const half = 20 - 5.5 * layer;
      const height =
        (78 - 22 * Math.abs(n)) * (1 - 0.27 * layer) + 7 * Math.sin(beat * 6 + 2 * n + layer);
      const lean = 6 * Math.sin(beat * 4.3 + 1.7 * n);
      const tongue = `M${-half} 0Q${-half - 5} ${-height / 2} ${lean} ${-height}Q${half + 5} ${-height / 2} ${half} 0`;
      pen.moved({ x: 22 * n, y: -12 }, () => pen.shape(colour, tongue));
    }
  });
  pen.line(WOOD.darkest, 12, "M-38 -8L30 -16M38 -8L-26 -15");
  for (const n of [0, 1, 2]) {
    const rise = (beat / 1.7 + n / 3) % 1;
    pen.oval("#ffd36b", 18 * Math.sin(5 * rise + 2 * n), -56 - 52 * rise, 2 * (1 - rise));
  }
}

/** @type {Drawing} */
export function stars(pen, { beat }) {
  [
    [-38, -206],
    [-18, -232],
    [-44, -160],
    [-16, -190],
    [44, -164],
    [16, -158],
  ].forEach(([x, y], n) => {
    pen.sparkle(CREAM, x, y, 3.4 + 1.6 * Math.sin(beat * 1.3 + 2.2 * n));
  });
  const streak = (beat % 23) / 0.7 - 9;
  if (streak > 0 && streak < 1) {
    pen.line("#ffffffc0", 1.5, `M${-44 + 60 * streak} ${-222 + 46 * streak}l12 9`);
  }
}
