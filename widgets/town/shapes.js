/** Lines and rings, read straight from the buffers that Python sent. */

import { aligned } from "../shared/traits.js";

/** @import {SentShapes, View} from "./types.d.ts" */

/**
 * The left, top, right and bottom of some points.
 *
 * @param {ArrayLike<number>} points
 */
export function boundsOf(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < points.length; at++) {
    box[at % 2] = Math.min(box[at % 2], points[at]);
    box[2 + (at % 2)] = Math.max(box[2 + (at % 2)], points[at]);
  }
  return box;
}

export class Shape {
  /** @param {Float32Array} points @param {number} kind @param {string} name */
  constructor(points, kind, name) {
    this.points = points;
    this.kind = kind;
    this.name = name;
    const [left, top, right, bottom] = boundsOf(points);
    this.left = left;
    this.top = top;
    this.right = right;
    this.bottom = bottom;
  }

  /** @param {View} view @param {number} [margin] */
  isIn(view, margin = 10) {
    const isAcross = this.right > view.left - margin && this.left < view.right + margin;
    return isAcross && this.bottom > view.top - margin && this.top < view.bottom + margin;
  }

  /** Add it to the path. @param {CanvasRenderingContext2D} context */
  trace(context, shift = 0) {
    const { points } = this;
    context.moveTo(points[0] + shift, points[1] + shift);
    for (let at = 2; at < points.length; at += 2) {
      context.lineTo(points[at] + shift, points[at + 1] + shift);
    }
  }

  /** Whether a point is inside, by the even-odd rule. @param {number} x @param {number} y */
  holds(x, y) {
    const { points } = this;
    let isInside = false;
    for (let at = 0, last = points.length - 2; at < points.length; last = at, at += 2) {
      if (points[at + 1] > y === points[last + 1] > y) continue;
      const share = (y - points[at + 1]) / (points[last + 1] - points[at + 1]);
      if (x < points[at] + share * (points[last] - points[at])) isInside = !isInside;
    }
    return isInside;
  }
}

/** @param {SentShapes} sent */
export function readShapes(sent) {
  const points = new Float32Array(aligned(sent.points));
  const starts = new Uint32Array(aligned(sent.starts));
  return Array.from(new Uint8Array(aligned(sent.kinds)), (kind, at) => {
    const own = points.subarray(2 * starts[at], 2 * starts[at + 1]);
    return new Shape(own, kind, sent.names[at] ?? "");
  });
}
