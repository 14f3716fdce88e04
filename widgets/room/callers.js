/** Who calls at the workshop: visitors, and the goose who keeps the tinkerer talking. */

import { CREAM, INK, WOOD } from "./pen.js";

/** @import {Drawing} from "./furniture.js" */

/** @type {Drawing} It looks in over the lower half of the door. */
export function goose(pen, { beat }) {
  pen.box("#28325e", -47, -203, 94, 101, [47, 47, 0, 0]);
  pen.sparkle(CREAM, -24, -172, 4);
  const honk = Math.sin(beat * 1.6) < 0 ? Math.abs(Math.sin(beat * 9)) : 0;
  pen.line(CREAM, 19, `M-14 -110q-8 -24 8 ${-42 - 3 * honk}`);
  pen.moved({ x: -2, y: -155 - 3 * honk }, () => {
    pen.oval(CREAM, 0, 0, 15, 13);
    pen.shape("#f08a2e", `M11 -5L33 ${-1 - 4 * honk}L12 3ZM12 1L29 ${1 + 7 * honk}L10 7Z`);
    pen.oval(INK, 4, -3, 2.2);
  });
  pen.line("#b4492d", 6, "M-25 -128l18 3");
  pen.box(WOOD.light, -51, -105, 102, 9);
}

/** @type {Drawing} A friend in a bobble hat, or a stranger in a hood. */
export function visitor(pen, { stir, beat, now }) {
  const known = stir.visitor === "known";
  pen.shadow(36);
  pen.moved({ y: Math.sin(beat * 1.9) }, () => {
    pen.line(INK, 13, "M-11 -20v14h4M12 -20v14h5");
    pen.shape(known ? "#d9a03c" : "#3a3550", "M-18 -100H18Q34 -60 33 -16H-33Q-34 -60 -18 -100");
    if (known) {
      pen.oval(WOOD.darkest, -3, -116, 27, 26);
      pen.oval("#b97a52", 3, -116, 22, 21);
      pen.shape("#4f8268", "M-27 -124A26 25 0 0 1 25 -126Z");
      pen.oval(CREAM, -2, -152, 7);
      pen.line("#b4492d", 10, "M-17 -95H17M-10 -95l-4 28");
      pen.line(INK, 2, "M5 -106q5 4 10 0");
      pen.line("#c78e2e", 12, `M20 -84l20 -10l${4 + 6 * Math.sin(beat * 5)} -16`);
    } else {
      pen.shape("#474163", "M-28 -98Q-34 -140 -14 -162Q32 -146 29 -98Q0 -84 -28 -98");
      pen.oval("#1c1826", 6, -117, 17, 19);
    }
    for (const x of [2, 16]) pen.oval(known ? INK : "#ffd36b", x, -116, 2.5, 3);
  });
  if (stir.spokeAt !== null && now - stir.spokeAt < 4000) {
    pen.box(CREAM, 22, -190, 62, 32, [14, 14, 14, 2]);
    for (const n of [0, 1, 2]) pen.oval(INK, 39 + 14 * n, -174 + 2 * Math.sin(beat * 8 - n), 3.5);
  }
}
