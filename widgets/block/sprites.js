/** Each look and pose is painted once at its size on screen, and then only copied. */

/** @import {Props} from "./types.d.ts" */

const [ACROSS, ABOVE, BELOW] = [0.6, 1.25, 0.4]; // around the feet of a figure that is 1 tall
const MOST_KEPT = 2000;

export class Sprites {
  /** @type {Map<string, OffscreenCanvas>} */
  #painted = new Map();
  #height = 0;

  /** @param {Props} props */
  constructor(props) {
    this.props = props;
    this.paths = props.shapes.map(([path]) => new Path2D(path));
  }

  /** @param {string} figure @param {number[]} look @param {boolean} isMirrored */
  #paint(figure, [haircut, shirt, skin, hair], isMirrored) {
    const [{ shapes, figures, colours }, height] = [this.props, this.#height];
    const [across, above] = [Math.ceil(ACROSS * height), Math.ceil(ABOVE * height)];
    const canvas = new OffscreenCanvas(2 * across, above + Math.ceil(BELOW * height));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const [[plain, sleeve], [face], [locks]] = [shirt, skin, hair].map((each) => colours[each]);
    /** @type {Record<string, string>} */
    const own = { shirt: plain, sleeve, skin: face, hair: locks };
    const size = figure.startsWith("badge") ? 0.85 * height : height;
    context.setTransform(isMirrored ? -size : size, 0, 0, size, across, above);
    for (const number of figures[`${figure} ${haircut}`]) {
      const [, colour, opacity] = shapes[number];
      [context.fillStyle, context.globalAlpha] = [own[colour] ?? colour, opacity];
      context.fill(this.paths[number]);
    }
    return canvas;
  }

  /**
   * @param {CanvasRenderingContext2D} context It counts in the canvas's own pixels.
   * @param {{figure: string, look: number[], isMirrored: boolean}} which
   * @param {number[]} feet @param {number} height
   */
  draw(context, { figure, look, isMirrored }, [x, y], height) {
    if (height !== this.#height || this.#painted.size > MOST_KEPT) this.#painted.clear();
    this.#height = height;
    const key = `${figure} ${look} ${isMirrored}`;
    const canvas = this.#painted.get(key) ?? this.#paint(figure, look, isMirrored);
    this.#painted.set(key, canvas);
    context.drawImage(canvas, Math.round(x - canvas.width / 2), Math.round(y - ABOVE * height));
  }
}
