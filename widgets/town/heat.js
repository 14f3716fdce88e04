/** The candidates of a site search, blended into one soft picture of how much each would save. */

import { aligned } from "../shared/traits.js";
import { boundsOf } from "./shapes.js";

/** @import {SentHeat} from "./types.d.ts" */

const CELLS = 200; // along the longer side
const [LEAST, MOST] = [
  [255, 236, 170],
  [123, 44, 130],
];
export const HEAT_RAMP = `linear-gradient(90deg, rgb(${LEAST}), rgb(${MOST}))`;

/** The usual distance from a candidate to its nearest neighbour. @param {Float32Array} spots */
function spacingOf(spots) {
  const nearest = [];
  for (let one = 0; one < spots.length; one += 2) {
    let metres = Infinity;
    for (let other = 0; other < spots.length; other += 2) {
      const distance = Math.hypot(spots[one] - spots[other], spots[one + 1] - spots[other + 1]);
      if (other !== one) metres = Math.min(metres, distance);
    }
    nearest.push(metres);
  }
  return nearest.sort((one, other) => one - other)[nearest.length >> 1];
}

export class Heat {
  /** @param {SentHeat} sent */
  constructor(sent) {
    const [spots, shares] = [sent.spots, sent.shares].map((e) => new Float32Array(aligned(e)));
    const [blur, box] = [0.55 * spacingOf(spots), boundsOf(spots)];
    this.left = box[0] - 3 * blur;
    this.top = box[1] - 3 * blur;
    const [across, down] = [box[2] + 3 * blur - this.left, box[3] + 3 * blur - this.top];
    const cell = Math.max(across, down) / CELLS;
    const image = new ImageData(Math.ceil(across / cell), Math.ceil(down / cell));
    const [weights, sums] = [0, 0].map(() => new Float32Array(image.width * image.height));
    const reach = Math.ceil((3 * blur) / cell);
    shares.forEach((share, at) => {
      const [x, y] = [(spots[2 * at] - this.left) / cell, (spots[2 * at + 1] - this.top) / cell];
      const [lastRow, lastColumn] = [
        Math.min(y + reach, image.height),
        Math.min(x + reach, image.width),
      ];
      for (let row = Math.max(0, Math.floor(y - reach)); row < lastRow; row++) {
        for (let column = Math.max(0, Math.floor(x - reach)); column < lastColumn; column++) {
          const weight = Math.exp(-(((Math.hypot(column - x, row - y) * cell) / blur) ** 2) / 2);
          weights[row * image.width + column] += weight;
          sums[row * image.width + column] += weight * share;
        }
      }
    });
    weights.forEach((weight, at) => {
      const share = sums[at] / (weight || 1);
      const colour = LEAST.map((least, part) => least + share * (MOST[part] - least));
      const opacity = Math.min(1, Math.max(0, 2.5 * weight - 0.1)) * (0.4 + 0.3 * share);
      image.data.set([...colour, 255 * opacity], 4 * at);
    });
    this.cell = cell;
    this.picture = new OffscreenCanvas(image.width, image.height);
    this.picture.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** The context is in metres. @param {CanvasRenderingContext2D} context */
  paint(context) {
    const { picture, cell } = this;
    const corner = /** @type {const} */ ([this.left - cell / 2, this.top - cell / 2]);
    context.drawImage(picture, ...corner, picture.width * cell, picture.height * cell);
  }
}
