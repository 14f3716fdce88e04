/** Draw a pose on a canvas, one canvas pixel to each of the sheet's, and only when it changes. */

import { celAt, has } from "./reel.js";

/** @import {Cel, Pose, Sheet} from "./types.d.ts" */

const TINTS = ["#e8795a", "#5aa9e6", "#6fbf73", "#ffc933", "#b58ce0", "#4fc1b4"];
const [MINI_WIDTH, MINI_STAGGER_MS] = [10, 170];

export class Sprite {
  #drawn = "";
  #picture = new Image();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Sheet} sheet
   */
  constructor(canvas, sheet) {
    this.canvas = canvas;
    this.sheet = sheet;
    [canvas.width, canvas.height] = sheet.size;
    this.ready = new Promise((resolve) => this.#picture.addEventListener("load", resolve));
    this.#picture.src = sheet.picture;
  }

  /**
   * @param {Pose} pose
   * @returns {boolean} Whether the face, if there is one, has a place on this frame.
   */
  draw({ animation, ms, face }) {
    const body = celAt(this.sheet, animation, ms);
    const name = `face_${face}`;
    const mask = body.screen && has(this.sheet, name) ? celAt(this.sheet, name, ms) : null;
    const context = this.#blank(this.canvas.width, [body, mask]);
    if (context) {
      this.#put(context, body, 0);
      if (mask && body.screen) {
        const [x, y, width, height] = mask.screen ?? [0, 0, ...this.sheet.size];
        const [left, top] = [mask.source[0] - mask.offset[0], mask.source[1] - mask.offset[1]];
        context.drawImage(this.#picture, left + x, top + y, width, height, ...body.screen);
      }
    }
    return Boolean(mask);
  }

  /**
   * A row of workers, each in its own colour and out of step with the next.
   *
   * @param {number} count
   * @param {number} ms
   */
  drawMinis(count, ms) {
    const { sheet } = this;
    const step = has(sheet, "mini") ? (MINI_WIDTH * sheet.size[0]) / 32 : sheet.size[0];
    const times = Array.from({ length: count }, (_, n) => ms && ms + n * MINI_STAGGER_MS);
    const cels = times.map((time) => celAt(sheet, "mini", time));
    const context = this.#blank(Math.ceil(count * step), cels);
    if (!context) return;
    times.forEach((time, n) => {
      this.#put(context, cels[n], Math.round(n * step));
      if (!has(sheet, "mini_tint")) return;
      const tinted = new OffscreenCanvas(...sheet.size);
      const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (tinted.getContext("2d"));
      this.#put(brush, celAt(sheet, "mini_tint", time), 0);
      Object.assign(brush, {
        globalCompositeOperation: "source-in",
        fillStyle: TINTS[n % TINTS.length],
      });
      brush.fillRect(0, 0, ...sheet.size);
      context.drawImage(tinted, Math.round(n * step), 0);
    });
  }

  /**
   * Is this point of the page on the pet itself, rather than on the clear pixels around it?
   *
   * @param {{clientX: number, clientY: number}} point
   */
  covers({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (clientY - top) / height];
    if (!(x >= 0 && x < 1 && y >= 0 && y < 1)) return false;
    const pixel = this.#context.getImageData(x * this.canvas.width, y * this.canvas.height, 1, 1);
    return pixel.data[3] > 0;
  }

  get #context() {
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    return /** @type {CanvasRenderingContext2D} */ (context);
  }

  /**
   * @param {number} width
   * @param {(Cel | null)[]} cels
   * @returns {CanvasRenderingContext2D | null} Null if these are on the canvas already.
   */
  #blank(width, cels) {
    const key = JSON.stringify(cels);
    if (!this.#picture.complete || key === this.#drawn) return null;
    this.#drawn = key;
    this.canvas.width = width;
    return Object.assign(this.#context, { imageSmoothingEnabled: false });
  }

  /**
   * @param {CanvasDrawImage} context
   * @param {Cel} cel
   * @param {number} right
   */
  #put(context, { source, offset }, right) {
    context.drawImage(this.#picture, ...source, offset[0] + right, offset[1], source[2], source[3]);
  }
}

/**
 * CSS pixels to each of the sheet's: a whole number of the screen's own, so that it stays sharp.
 *
 * @param {Sheet} sheet
 * @param {number} height The room there is.
 * @param {number} pixelRatio
 */
export function scaleFor({ size }, height, pixelRatio) {
  const fits = (height * pixelRatio) / Math.max(size[1], size[0] / 1.5);
  return (fits >= 1 ? Math.floor(fits) : fits) / pixelRatio;
}
