/** The items. Each stands on the origin and is about 40 high. */

import { CREAM, INK, WOOD } from "./pen.js";

/** @import {Pen} from "./pen.js" */
/** @import {Item, Ware} from "./plan.d.ts" */

/** @type {(pen: Pen, colour: string) => void} */
function ball(pen, colour) {
  pen.oval(colour, 0, -16, 16);
  pen.shape("#00000022", "M16 -16A16 16 0 0 1 -13 -7Q10 -2 16 -16");
  pen.oval("#ffffff80", -6, -23, 4, 3);
}

/** @type {Record<string, (pen: Pen, colour: string) => void>} */
const SHAPES = {
  ball,
  striped(pen, colour) {
    ball(pen, colour);
    pen.line(CREAM, 3.5, "M-13 -21q13 7 26 0M-13 -12q13 7 26 0");
  },
  star(pen, colour) {
    ball(pen, colour);
    pen.sparkle(CREAM, 1, -15, 12);
  },
  orb(pen, colour) {
    pen.glow(colour, 0, -16, 32, 0.8);
    ball(pen, colour);
    pen.oval("#00000020", 5, -18, 4);
  },
  racket(pen, colour) {
    pen.line(WOOD.darkest, 6, "M-12 -3l8 -13");
    pen.moved({ x: 4, y: -29, turn: 0.55 }, () => {
      pen.oval(colour, 0, 0, 14, 17);
      pen.oval(CREAM, 0, 0, 10, 13);
      pen.line(colour, 1, "M-4 -12v24M4 -12v24M-10 -5h20M-10 4h20");
    });
  },
  boot(pen, colour) {
    pen.shape(colour, "M-15 -36H4V-19Q19 -17 19 -3H-15Z");
    pen.box("#d9b88a", -17, -38, 23, 8);
    pen.box(INK, -16, -4, 36, 4, 2);
    pen.line(CREAM, 1.5, "M-2 -25h6M-1 -20l6 -1");
    pen.oval("#4c4a26", 10, -7, 6, 4);
  },
  bell(pen, colour) {
    pen.line(WOOD.darkest, 5, "M0 -40v10");
    pen.oval(WOOD.darkest, 0, -4, 4);
    pen.shape(colour, "M-17 -5Q-11 -10 -11 -20A11 12 0 0 1 11 -20Q11 -10 17 -5Z");
    pen.line("#ffffff90", 2.5, "M-6 -14q-1 -9 3 -12");
  },
  cone(pen, colour) {
    pen.shape(colour, "M-4 -38H4L14 -4H-14Z");
    pen.shape(CREAM, "M-8 -25H8L10.5 -16H-10.5Z");
    pen.box(colour, -19, -5, 38, 5, 2);
  },
  lantern(pen, colour) {
    pen.glow(colour, 0, -18, 36, 0.8);
    pen.box(colour, -10, -30, 20, 27);
    pen.oval(CREAM, 0, -15, 3.5, 6);
    pen.line(INK, 3, "M-11 -2h22v-28h-22ZM-6 -31q6 -17 12 0");
  },
  plant(pen, colour) {
    pen.line(colour, 6, "M0 -16q-3 -14 -15 -16M0 -16v-24M0 -16q3 -14 15 -17");
    pen.shape("#b5573a", "M-13 -18h26l-4 18h-18Z");
  },
  tool(pen, colour) {
    pen.line(WOOD.dark, 6, "M-14 -4L10 -30");
    pen.line(colour, 9, "M-2 -38Q14 -36 20 -19");
  },
  loaf(pen, colour) {
    pen.box(colour, -20, -22, 40, 22, [16, 16, 5, 5]);
    pen.line(CREAM, 2.5, "M-11 -11l5 -6M-2 -11l5 -7M7 -11l5 -6");
  },
};

/**
 * @param {Pen} pen
 * @param {Ware} ware
 */
export function drawShape(pen, { shape, colour }) {
  SHAPES[shape](pen, colour);
}

/**
 * What has been destroyed lies on the tray as scraps. A level above the first is a badge.
 *
 * @param {Pen} pen
 * @param {Item} item
 */
export function drawItem(pen, item) {
  if (item.place === "tray" && item.task === "destroy") {
    pen.shape("#8d817b", "M-19 0Q0 -24 19 0Z");
    pen.shape(item.colour, "M-15 -3l4 -14l8 9ZM1 -8l7 -14l6 13ZM-4 -1l5 -8l8 7Z");
    return;
  }
  drawShape(pen, item);
  if (item.level > 1) {
    pen.oval(INK, 15, -5, 9.5);
    pen.oval("#ffd36b", 15, -5, 8);
    pen.text(INK, 15, -4.5, 11, String(item.level));
  }
}
