/** A few rounded shapes. Inside `at`, the origin is on the floor and up is negative. */

import { project } from "./space.js";

/** @import {Point} from "./plan.d.ts" */

export const TAU = 2 * Math.PI;
export const INK = "#3d2f2a";
export const CREAM = "#fff4dc";
export const WOOD = { light: "#c48f58", middle: "#9c6a3e", dark: "#6e462b", darkest: "#4a2f22" };

const [GLOW_PIXELS, MOST_KEPT] = [96, 300];

/** @type {Map<string, HTMLCanvasElement>} */
const kept = new Map();

/**
 * A picture that is painted once, and then only copied.
 *
 * @param {string} key @param {number[]} size
 * @param {(context: CanvasRenderingContext2D) => void} paint
 */
function keep(key, [width, height], paint) {
  const known = kept.get(key);
  if (known) return known;
  if (kept.size > MOST_KEPT) kept.clear();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paint(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
  kept.set(key, canvas);
  return canvas;
}

export class Pen {
  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /**
   * @param {Point} point
   * @param {() => void} draw
   */
  at(point, draw) {
    const { x, y, scale } = project(point);
    this.moved({ x, y, scale }, draw);
  }

  /**
   * @param {{x?: number, y?: number, turn?: number, scale?: number, wide?: number, alpha?: number}} how
   * @param {() => void} draw
   */
  moved({ x = 0, y = 0, turn = 0, scale = 1, wide = 1, alpha = 1 }, draw) {
    const { context } = this;
    context.save();
    context.translate(x, y);
    context.rotate(turn);
    context.scale(scale * wide, scale);
    context.globalAlpha *= Math.min(1, Math.max(0, alpha));
    draw();
    context.restore();
  }

  /**
   * Draw something that does not change, and is neither turned nor squashed.
   *
   * @param {string} key The same for all that look the same.
   * @param {number[]} box Its left, top, right and bottom.
   * @param {(pen: Pen) => void} draw
   */
  still(key, [left, top, right, bottom], draw) {
    const { context } = this;
    const placing = context.getTransform();
    const { a: scale, e: x, f: y } = placing;
    const [across, down] = [Math.ceil(-left * scale), Math.ceil(-top * scale)];
    const size = [across + Math.ceil(right * scale), down + Math.ceil(bottom * scale)];
    const picture = keep(`${key} ${scale.toFixed(3)}`, size, (own) => {
      own.setTransform(scale, 0, 0, scale, across, down);
      draw(new Pen(own));
    });
    context.resetTransform();
    context.drawImage(picture, Math.round(x) - across, Math.round(y) - down);
    context.setTransform(placing);
  }

  /** @type {(colour: string, x: number, y: number, w: number, h: number, r?: number | number[]) => void} */
  box = (colour, x, y, width, height, radius = 3) => {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.#fill(colour);
  };

  /** @type {(colour: string, x: number, y: number, across: number, down?: number) => void} */
  oval = (colour, x, y, across, down = across) => {
    this.context.beginPath();
    this.context.ellipse(x, y, across, down, 0, 0, TAU);
    this.#fill(colour);
  };

  /** @type {(colour: string, path: string) => void} Fill an SVG path. */
  shape = (colour, path) => {
    this.context.fillStyle = colour;
    this.context.fill(new Path2D(path));
  };

  /** @type {(colour: string, width: number, path: string) => void} Stroke an SVG path. */
  line = (colour, width, path) => {
    const style = { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" };
    Object.assign(this.context, style).stroke(new Path2D(path));
  };

  /** @type {(colour: string, x: number, y: number, radius: number, alpha: number) => void} */
  glow = (colour, x, y, radius, alpha) => {
    const picture = keep(colour, [GLOW_PIXELS, GLOW_PIXELS], (context) => {
      const half = GLOW_PIXELS / 2;
      const fading = context.createRadialGradient(half, half, 0, half, half, half);
      fading.addColorStop(0, colour);
      fading.addColorStop(0.45, `${colour}60`);
      fading.addColorStop(1, `${colour}00`);
      context.fillStyle = fading;
      context.fillRect(0, 0, GLOW_PIXELS, GLOW_PIXELS);
    });
    this.moved({ x, y, alpha }, () => {
      this.context.drawImage(picture, -radius, -radius, 2 * radius, 2 * radius);
    });
  };

  /** @type {(colour: string, x: number, y: number, size: number) => void} */
  sparkle = (colour, x, y, size) => {
    const star = "M0 -10Q1 -1 10 0Q1 1 0 10Q-1 1 -10 0Q-1 -1 0 -10";
    this.moved({ x, y, scale: size / 10 }, () => this.shape(colour, star));
  };

  /** @type {(colour: string, x: number, y: number, size: number, text: string) => void} */
  text = (colour, x, y, size, text) => {
    const font = `700 ${size}px system-ui, sans-serif`;
    const style = { fillStyle: colour, font, textAlign: "center", textBaseline: "middle" };
    Object.assign(this.context, style).fillText(text, x, y);
  };

  /** @type {(across: number) => void} */
  shadow = (across) => this.oval("#2a14103c", 0, 1, across, across / 4.5);

  /** @type {(x: number, y: number, text: string) => void} */
  sign = (x, y, text) => {
    const width = 16 + 7.4 * text.length;
    this.box(WOOD.darkest, x - width / 2 - 2, y - 11, width + 4, 22, 6);
    this.box("#f0dcb0", x - width / 2, y - 9, width, 18, 5);
    this.text(INK, x, y + 0.5, 12, text);
  };

  /** @param {string} colour */
  #fill(colour) {
    this.context.fillStyle = colour;
    this.context.fill();
  }
}
