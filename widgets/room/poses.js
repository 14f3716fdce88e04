/** What the tinkerer does with his hands, his eyes and his props. He faces right. */

import { CREAM, INK, TAU, WOOD } from "./pen.js";

/** @import {Pen} from "./pen.js" */

/**
 * @typedef {object} Pose
 * @property {number[]} hands Where the left and the right one are: x, y, x, y.
 * @property {number} [lean]
 * @property {number} [nod]
 * @property {"shut" | "down"} [eyes]
 * @property {number} [mouth] How far it is open, from 0 to 1.
 * @property {boolean} [turnedAway]
 * @property {(pen: Pen) => void} [prop]
 */

export const STROKE_SECONDS = 0.8;

/** @type {(value: number) => number} */
const clamped = (value) => Math.min(1, Math.max(0, value));

/** @type {(pen: Pen, colour: string, x: number, y: number, beat: number) => void} */
function puffs(pen, colour, x, y, beat) {
  for (const n of [0, 1, 2]) {
    const age = (beat + n / 3) % 1;
    pen.moved({ alpha: 0.7 * (1 - age) }, () => {
      pen.oval(colour, x + 6 * Math.sin(6 * age + 2 * n), y - 26 * age, 3 + 4 * age);
    });
  }
}

/** @type {Record<string, (beat: number) => Pose>} */
export const POSES = {
  walk(beat) {
    const swing = 12 * Math.sin(beat * 9);
    return { hands: [-28 - swing, -54, 28 + swing, -54], lean: 0.05 };
  },

  tea(beat) {
    const sip = clamped(3 * Math.sin((beat * TAU) / 6) - 1.2);
    const [x, y] = [38 - 16 * sip, -82 - 26 * sip];
    return {
      hands: [16, -68, x + 12, y + 2],
      nod: -0.16 * sip,
      eyes: sip > 0.5 ? "shut" : undefined,
      prop(pen) {
        pen.oval("#dfe9ee", 30, -72, 17, 4);
        pen.moved({ x, y, turn: -0.5 * sip }, () => {
          pen.box("#7fb5c8", -10, -9, 20, 18, [2, 2, 9, 9]);
          pen.line(CREAM, 3, "M-8 -2H8");
        });
        if (!sip) puffs(pen, "#ffffff", x + 4, y - 12, beat / 2);
      },
    };
  },

  stare: (beat) => ({ hands: [-6, -52, 6, -52], turnedAway: true, nod: 0.1 * Math.sin(beat / 2) }),

  read(beat) {
    const page = Math.cos(Math.PI * clamped((beat % 5) - 4));
    return {
      hands: [-16, -74, 42, -74],
      nod: 0.1 + 0.03 * Math.sin(beat * 2),
      eyes: "down",
      prop(pen) {
        pen.shape(CREAM, `M13 -92L-12 -102V-90H38V-102ZM13 -92l${24 * page} -16v14Z`);
        pen.shape("#96463f", "M13 -90L-15 -98V-66L13 -58L41 -66V-98Z");
        pen.line("#e6b23c", 2, "M13 -89V-60M21 -83l12 -3M21 -77l12 -3");
      },
    };
  },

  tidy(beat) {
    const sweep = Math.sin(beat * 4);
    return {
      hands: [16 + 3 * sweep, -82, 31 + 9 * sweep, -58],
      lean: 0.07,
      eyes: "down",
      prop(pen) {
        pen.line(WOOD.light, 5, `M8 -98L${50 + 16 * sweep} -24`);
        pen.moved({ x: 50 + 16 * sweep, y: -26, turn: -0.4 - 0.25 * sweep }, () => {
          pen.shape("#e6c25c", "M-7 0H7L18 28H-18Z");
          pen.line("#b4492d", 3, "M-8 5H8");
        });
        puffs(pen, "#e6d5ba", 88, -2, beat);
      },
    };
  },

  chat(beat) {
    const speaks = Math.sin(beat * 1.6) > 0;
    const wave = speaks ? Math.sin(beat * 6) : -0.6;
    return {
      hands: [-26, -60, 48, -92 - 12 * wave],
      nod: speaks ? 0 : 0.07 * Math.sin(beat * 7),
      mouth: speaks ? Math.abs(Math.sin(beat * 11)) : 0,
    };
  },

  hammer(beat) {
    const phase = (beat / STROKE_SECONDS) % 1;
    const lift = phase < 0.8 ? Math.sin(((phase / 0.8) * Math.PI) / 2) : (1 - phase) / 0.2;
    const [x, y] = [38 - 2 * lift, -88 - 26 * lift];
    return {
      hands: [22, -62, x, y],
      lean: 0.08 - 0.08 * lift,
      eyes: "down",
      prop(pen) {
        pen.moved({ x, y, turn: -0.15 - 1.1 * lift }, () => {
          pen.line(WOOD.light, 5, "M-5 0H34");
          pen.box("#69707c", 26, -13, 15, 26);
        });
        for (let n = 0; n < 5 && phase < 0.3; n++) {
          const [out, angle] = [10 + 110 * phase, -0.3 - 0.6 * n];
          const size = 22 * (0.3 - phase);
          pen.sparkle("#ffe27a", 66 + out * Math.cos(angle), -84 + out * Math.sin(angle), size);
        }
      },
    };
  },

  sand(beat) {
    const x = 46 + 12 * Math.sin((2 * TAU * beat) / STROKE_SECONDS);
    return {
      hands: [x - 14, -70, x, -72],
      lean: 0.12,
      eyes: "down",
      prop(pen) {
        pen.box("#e9d29a", x - 18, -70, 34, 11);
        puffs(pen, "#f3e3bd", 72, -66, beat * 1.4);
      },
    };
  },

  knead(beat) {
    const press = Math.sin(beat * 5);
    return {
      hands: [8, -72 + 5 * press, 30, -72 - 5 * press],
      lean: 0.06,
      eyes: "down",
      prop(pen) {
        pen.oval("#f6e7c4", 19, -60, 24 + 2 * press, 11 - press);
        puffs(pen, "#ffffff", 44, -64, beat);
      },
    };
  },

  doze: (beat) => ({
    hands: [-6, -62, 12, -62],
    nod: 0.22 + 0.05 * Math.sin(beat * 1.5),
    eyes: "shut",
    prop: (pen) => pen.text(INK, 50, -150 - 20 * ((beat / 2) % 1), 18, "z"),
  }),

  wave: (beat) => ({
    hands: [-28, -56, 48 + 5 * Math.sin(beat * 8), -108],
    mouth: Math.abs(Math.sin(beat * 9)),
  }),

  startled: () => ({ hands: [-46, -112, 48, -112], mouth: 1, lean: -0.08 }),
};
