/** A dot for each household. Those at one address form a disc, so that none hides another. */

import { disc } from "./ground.js";

/** @import {Spot, View} from "./types.d.ts" */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const REACH_PX = 14;

/** In metres. @param {number} scale */
function radiusAt(scale) {
  return Math.min(Math.max(5 * scale ** 0.65, 1.1), 7) / scale;
}

export class Homes {
  /** @param {Float32Array} points */
  constructor(points) {
    this.points = points;
    this.count = points.length / 2;
    this.offsets = new Float32Array(points.length); // in radii
    /** @type {Map<string, number>} */
    const housed = new Map();
    for (let at = 0; at < points.length; at += 2) {
      const address = `${points[at]} ${points[at + 1]}`;
      const earlier = housed.get(address) ?? 0;
      const [reach, angle] = [earlier && 1.2 * Math.sqrt(earlier + 1), earlier * GOLDEN_ANGLE];
      housed.set(address, earlier + 1);
      this.offsets.set([reach * Math.cos(angle), reach * Math.sin(angle)], at);
    }
  }

  /** @param {number} row @param {number} scale @returns {Spot} */
  spotOf(row, scale) {
    const [at, radius] = [2 * row, radiusAt(scale)];
    const { points, offsets } = this;
    return [points[at] + offsets[at] * radius, points[at + 1] + offsets[at + 1] * radius];
  }

  /** The nearest that a finger could have meant, or -1. @param {Spot} spot @param {number} scale */
  at([x, y], scale) {
    let [nearest, metres] = [-1, REACH_PX / scale];
    for (let row = 0; row < this.count; row++) {
      const [homeX, homeY] = this.spotOf(row, scale);
      const distance = Math.hypot(homeX - x, homeY - y);
      if (distance < metres) [nearest, metres] = [row, distance];
    }
    return nearest;
  }

  /**
   * The context is in metres. Later classes lie on top.
   *
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   * @param {Uint8Array} classes
   * @param {string[]} colours
   */
  paint(context, view, classes, colours) {
    const radius = radiusAt(view.scale);
    [context.strokeStyle, context.lineWidth] = [
      "#3d2f2a70",
      Math.min(0.8 / view.scale, radius / 4),
    ];
    for (const [shade, colour] of colours.entries()) {
      for (let row = 0; row < this.count; row++) {
        if (classes[row] !== shade) continue;
        const [x, y] = this.spotOf(row, view.scale);
        if (x < view.left || x > view.right || y < view.top || y > view.bottom) continue;
        disc(context, x, y, radius, colour);
        if (radius * view.scale > 1.9) context.stroke();
      }
    }
  }
}
