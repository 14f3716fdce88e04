/** The wall, the floor and all that hangs there. It is painted once, not for every frame. */

import { drawShape } from "./items.js";
import { CREAM, WOOD } from "./pen.js";
import { HEIGHT, project, SHELVES, WIDTH } from "./space.js";

/** @import {Pen} from "./pen.js" */
/** @import {Plan, Point} from "./plan.d.ts" */

const SKIRTING = project([0, 0, -2]).y;

/** @param {Pen} pen */
function shell(pen) {
  pen.box("#b98660", 0, 0, WIDTH, SKIRTING, 0);
  for (let n = 0; n < 26; n++) {
    pen.box("#a9744f66", (n * 211) % WIDTH, 36 + ((n * 67) % 180), 30, 12, 4);
  }
  pen.box(WOOD.dark, 0, SKIRTING - 56, WIDTH, 56, 0);
  for (let x = 12; x < WIDTH; x += 34) pen.line("#5c3a25", 2, `M${x} ${SKIRTING - 52}v50`);
  pen.box(WOOD.middle, 0, SKIRTING - 60, WIDTH, 8, 0);
  for (let row = 0, y = SKIRTING; y < HEIGHT; y += 20 + 2 * row++) {
    pen.box(["#a87447", "#a06d42", "#ad7a4c"][row % 3], 0, y, WIDTH, 60, 0);
    pen.line("#7d5232", 1.5, `M0 ${y}H${WIDTH}`);
    for (let x = (row * 137) % 260; x < WIDTH; x += 260) {
      pen.line("#7d5232", 1.5, `M${x} ${y}l${(x - WIDTH / 2) / 90} ${20 + 2 * row}`);
    }
  }
  pen.box("#2a14102e", 0, SKIRTING, WIDTH, 9, 0);
  pen.box(WOOD.darkest, 0, 0, WIDTH, 22, 0);
  for (let x = 0; x < WIDTH; x += 200) {
    pen.line(WOOD.darkest, 1.5, `M${x} 22q100 44 200 0`);
    for (const [along, sag] of [
      [40, 14],
      [100, 22],
      [160, 14],
    ]) {
      pen.glow("#ffd98a", x + along, 27 + sag, 20, 0.7);
      pen.oval("#fff1bd", x + along, 27 + sag, 4, 5);
    }
  }
}

/** @param {Pen} pen */
function rug(pen) {
  ["#7c3a3a", "#d9a75a", "#96463f", "#7c3a3a", "#c98552", "#96463f"].forEach((colour, ring) => {
    pen.oval(colour, 0, 0, 185 - [0, 10, 15, 60, 100, 106][ring], 56 - [0, 4, 6, 20, 33, 36][ring]);
  });
}

/**
 * @param {Pen} pen
 * @param {Point[]} markers
 */
function court(pen, markers) {
  const [xs, zs] = [markers.map(([x]) => x), markers.map(([, , z]) => z)];
  const [left, right] = [Math.min(...xs) - 0.5, Math.max(...xs) + 0.5];
  const [back, front] = [Math.min(...zs) - 0.45, Math.max(...zs) + 0.45];
  /** @type {(x: number, z: number) => string} */
  const xy = (x, z) => `${project([x, 0, z]).x} ${project([x, 0, z]).y}`;
  const outline = `M${xy(left, back)}L${xy(right, back)}L${xy(right, front)}L${xy(left, front)}Z`;
  const middle = (left + right) / 2;
  pen.line("#3f6b57", 14, outline);
  pen.shape("#4f8268", outline);
  pen.line("#e9f0d8b0", 2, `${outline}M${xy(middle, back)}L${xy(middle, front)}`);
  for (const marker of markers) pen.at(marker, () => pen.oval("#e9f0d855", 0, 0, 22, 9));
  pen.at([middle, 0, front + 0.15], () => pen.sign(0, 0, "Court"));
}

/** @param {Pen} pen */
function door(pen) {
  pen.box(WOOD.darkest, -56, -212, 112, 212, [56, 56, 0, 0]);
  pen.box("#3f6b63", -47, -203, 94, 203, [47, 47, 0, 0]);
  pen.line("#31554f", 2, "M-24 -194V0M0 -202V0M24 -194V0");
  pen.box("#31554f", -47, -102, 94, 9, 0);
  pen.line("#2b2424", 5, "M-45 -150h26M-45 -40h26");
  pen.oval("#e6b23c", 33, -80, 6);
}

/** @param {Pen} pen */
function nightWindow(pen) {
  pen.box(WOOD.darkest, -70, -262, 140, 168, [70, 70, 4, 4]);
  pen.box("#28325e", -61, -253, 122, 151, [61, 61, 0, 0]);
  pen.glow("#aebcff", 26, -208, 36, 0.6);
  pen.oval("#fdf3cf", 26, -208, 15);
  pen.oval("#ebdcae", 21, -211, 3.5);
  pen.oval("#ebdcae", 31, -202, 2.5);
  pen.shape("#3c4b78", "M-61 -138q30 -26 62 -4t60 -10V-102H-61Z");
  pen.shape("#1f2a4a", "M-61 -118q44 -18 122 0V-102H-61ZM22 -118v-16l10 -9l10 9v18Z");
  pen.box("#ffd36b", 29, -131, 6, 6, 1);
  pen.line(WOOD.darkest, 5, "M0 -253V-102M-61 -176H61");
  pen.box(WOOD.light, -80, -102, 160, 11);
  pen.shape("#b5573a", "M48 -122h24l-4 20h-16Z");
  pen.line("#5d9a55", 5, "M60 -123q-2 -14 -11 -19M60 -123v-24M60 -123q3 -12 11 -16");
}

/**
 * @param {Pen} pen
 * @param {string} label
 */
function rack(pen, label) {
  pen.box(WOOD.darkest, -80, -214, 160, 132, 8);
  pen.box("#80563a", -74, -208, 148, 120, 5);
  for (const height of SHELVES) pen.box(WOOD.light, -84, -100 * height, 168, 9);
  pen.sign(0, -220, label);
}

/** @param {Pen} pen */
function fireplace(pen) {
  pen.box("#7f7470", -66, -296, 132, 150, 0);
  pen.box("#8d817b", -92, -156, 184, 156, 4);
  for (let n = 0; n < 44; n++) {
    const row = Math.floor(n / 4);
    const width = row < 6 ? 42 : 29;
    const x = (n % 4) * (width + 2) - 2 * (width + 2) + (row % 2) * 4;
    pen.box(
      ["#9d918a", "#776c68", "#a69a90"][(n * 5 + row) % 3],
      x,
      -25 - 26.5 * row,
      width - 3,
      21,
      7,
    );
  }
  pen.box("#2a1a19", -58, -116, 116, 116, [58, 58, 0, 0]);
  pen.box(WOOD.dark, -104, -166, 208, 15);
  pen.box("#6f6561", -102, -4, 204, 16, 5);
  pen.oval(WOOD.darkest, 0, -226, 27);
  pen.oval(CREAM, 0, -226, 21);
  pen.line(WOOD.darkest, 2.5, "M0 -241v15l-10 -5");
  pen.box("#7fb5a8", -88, -192, 20, 26, 7);
  pen.box(WOOD.light, -83, -198, 10, 7);
  pen.box("#b5573a", 58, -198, 10, 32, 2);
  pen.box("#d9a75a", 69, -194, 9, 28, 2);
  pen.box("#4f6d8f", 79, -201, 11, 35, 2);
}

/**
 * @param {Pen} pen
 * @param {Plan["wares"]} wares
 */
function shop(pen, wares) {
  pen.box(WOOD.darkest, -62, -215, 124, 217, 4);
  pen.box("#5c3a25", -55, -210, 110, 150, 2);
  for (let shelf = 0; shelf < 3; shelf++) pen.box(WOOD.light, -58, -156 + 46 * shelf, 116, 7);
  wares.slice(-9).forEach((ware, n) => {
    const place = { x: 35 * ((n % 3) - 1), y: -156 + 46 * Math.floor(n / 3), scale: 0.68 };
    pen.moved(place, () => drawShape(pen, ware));
  });
  pen.box(WOOD.middle, -55, -52, 110, 48);
  for (let n = 0; n < 6; n++) {
    pen.box(n % 2 ? CREAM : "#b4492d", -69 + 23 * n, -232, 23, 36, [0, 0, 12, 12]);
  }
  pen.sign(0, -242, "Shop");
}

/** @param {Pen} pen */
function nest(pen) {
  pen.shadow(38);
  pen.oval("#6b3f6e", 0, -1, 33, 12);
  pen.oval("#915a92", 0, -5, 29, 9);
  for (const side of [-1, 1]) pen.oval("#e6b23c", 33 * side, 0, 3.5);
}

/**
 * @param {Pen} pen
 * @param {Plan} plan
 */
export function drawBackdrop(pen, { room: { places, markers }, wares }) {
  shell(pen);
  pen.at([0, 0, 0.25], () => rug(pen));
  court(pen, markers);
  pen.at(places.door, () => door(pen));
  pen.at(places.window, () => nightWindow(pen));
  pen.at(places.ball_rack, () => rack(pen, "Balls"));
  pen.at(places.gear_rack, () => rack(pen, "Gear"));
  pen.at(places.fireplace, () => fireplace(pen));
  pen.at(places.shop, () => shop(pen, wares));
  pen.at(places.nest, () => nest(pen));
  pen.at(places.fireplace, () => pen.glow("#ffa83c", 0, -20, 330, 0.42));

  const dusk = pen.context.createRadialGradient(560, 280, 260, 560, 280, 720);
  dusk.addColorStop(0, "#24122000");
  dusk.addColorStop(1, "#24122088");
  pen.context.fillStyle = dusk;
  pen.context.fillRect(0, 0, WIDTH, HEIGHT);
}
