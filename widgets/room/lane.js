/** Before the first visit: a door at night, with light under it and something green about. */

import { CREAM, WOOD } from "./pen.js";
import { HEIGHT, WIDTH } from "./space.js";

/**
 * @param {import("./pen.js").Pen} pen
 * @param {number} beat
 */
export function drawLane(pen, beat) {
  pen.box("#232a4d", 0, 0, WIDTH, HEIGHT, 0);
  for (let n = 0; n < 40; n++) {
    pen.sparkle(CREAM, (n * 277) % WIDTH, (n * n * 37) % 330, 3 + 1.5 * Math.sin(beat + n));
  }
  pen.oval("#fdf3cf", 870, 90, 34);
  pen.shape("#2f3a63", "M0 400Q150 320 330 390T700 380T1000 360V560H0Z");
  pen.box("#27323c", 0, 470, WIDTH, 90, 0);
  pen.box("#5b5566", 610, 70, 50, 140, 4);
  for (const n of [0, 1, 2]) {
    const age = (beat / 5 + n / 3) % 1;
    pen.moved({ alpha: 0.4 * (1 - age) }, () =>
      pen.oval(CREAM, 635 + 50 * age, 62 - 50 * age, 10 + 16 * age),
    );
  }
  pen.box("#7d6058", 270, 222, 460, 258, 0);
  pen.shape("#523338", "M220 225Q400 170 500 60Q600 170 780 225Q500 250 220 225");
  pen.box(WOOD.darkest, 432, 262, 136, 218, [68, 68, 0, 0]);
  pen.box("#35594f", 442, 272, 116, 204, [58, 58, 0, 0]);
  pen.line("#2a4740", 2, "M471 282V474M500 274V474M529 282V474");
  pen.oval("#e6b23c", 542, 388, 6);
  pen.shape("#ffd36b55", "M442 476H558L620 560H380Z");
  pen.box("#ffd36b", 442, 474, 116, 5, 0);
  for (const x of [345, 655]) {
    pen.glow("#ffb84a", x, 340, 90, 0.5);
    pen.oval(WOOD.darkest, x, 340, 44);
    pen.oval("#f7b955", x, 340, 37);
    if (x > 500)
      pen.glow("#00b450", x + 14 * Math.sin(beat), 344 + 10 * Math.sin(1.7 * beat), 24, 1);
    pen.line(WOOD.darkest, 4, `M${x} 303v74M${x - 37} 340h74`);
  }
}
