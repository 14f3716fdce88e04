/** Which part of the town is seen. Until it is moved, it keeps the whole town in view. */

/** @import {Spot, View} from "./types.d.ts" */

const CLOSEST = 6; // pixels for a metre
const PADDING_PX = 34;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  #isFitted = true;
  #frame = [-100, -100, 100, 100];
  #limits = this.#frame;

  /** @param {number[]} frame What to fit. @param {number[]} limits Where its centre may go. */
  frame(frame, limits) {
    [this.#frame, this.#limits] = [frame, limits];
    this.fit();
  }

  /** @param {number[]} box */
  #scaleFor([left, top, right, bottom]) {
    const across = (this.width - 2 * PADDING_PX) / (right - left + 60);
    const down = (this.height - 2 * PADDING_PX) / (bottom - top + 60);
    return Math.max(1e-4, Math.min(across, down, CLOSEST / 3));
  }

  fit() {
    const [left, top, right, bottom] = this.#frame;
    [this.x, this.y] = [(left + right) / 2, (top + bottom) / 2];
    [this.scale, this.#isFitted] = [this.#scaleFor(this.#frame), true];
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    [this.width, this.height] = [width, height];
    if (this.#isFitted) this.fit();
  }

  /** @param {number} x @param {number} y */
  centre(x, y) {
    const [left, top, right, bottom] = this.#limits;
    this.x = Math.min(Math.max(x, left), right);
    this.y = Math.min(Math.max(y, top), bottom);
    this.#isFitted = false;
  }

  /** @param {number} right @param {number} down In pixels. */
  pan(right, down) {
    this.centre(this.x - right / this.scale, this.y - down / this.scale);
  }

  /** @param {number} factor @param {Spot} [about] The pixel that stays where it is. */
  zoom(factor, about = [this.width / 2, this.height / 2]) {
    const [x, y] = this.toWorld(about);
    const furthest = Math.min(this.#scaleFor(this.#limits), this.#scaleFor(this.#frame)) / 2;
    this.scale = Math.min(Math.max(this.scale * factor, furthest), CLOSEST);
    const [nowX, nowY] = this.toWorld(about);
    this.centre(this.x + x - nowX, this.y + y - nowY);
  }

  /** @param {Spot} spot @returns {Spot} */
  toScreen([x, y]) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  /** @param {Spot} pixel @returns {Spot} */
  toWorld([x, y]) {
    return [
      this.x + (x - this.width / 2) / this.scale,
      this.y + (y - this.height / 2) / this.scale,
    ];
  }

  /** @param {Spot} pixel */
  sees([x, y], margin = 0) {
    return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
  }

  /** @param {number} margin In pixels, on every side. @returns {View} */
  view(margin) {
    const [left, top] = this.toWorld([-margin, -margin]);
    const [right, bottom] = this.toWorld([this.width + margin, this.height + margin]);
    return { left, top, right, bottom, scale: this.scale };
  }
}
