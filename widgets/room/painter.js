/** Two canvases: the backdrop, and over it all that moves, from the farthest to the nearest. */

import { drawBackdrop } from "./backdrop.js";
import { goose, visitor } from "./callers.js";
import { basket, bench, crystalBall, desk, fire, stars, tray } from "./furniture.js";
import { drawItem } from "./items.js";
import { Pen } from "./pen.js";
import { Pip } from "./pip.js";
import { arrange, HEIGHT, WIDTH } from "./space.js";
import { drawTinkerer, poseOf } from "./tinkerer.js";

/** @import {Drawing} from "./furniture.js" */
/** @import {Item, Moment, Point} from "./plan.d.ts" */
/** @typedef {{item: Item, x: number, y: number}} Dragged */

const ITEM_BOX = [-38, -56, 38, 20];

/**
 * A pen on a cleared canvas of this many device pixels across.
 *
 * @param {HTMLCanvasElement} canvas
 * @param {number} pixels
 */
export function freshPen(canvas, pixels) {
  if (canvas.width !== pixels) {
    canvas.width = pixels;
    canvas.height = Math.round((pixels * HEIGHT) / WIDTH);
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(pixels / WIDTH, 0, 0, pixels / WIDTH, 0, 0);
  context.clearRect(0, 0, WIDTH, HEIGHT + 1);
  return new Pen(context);
}

export class Painter {
  #pip = new Pip();
  #painted = "";
  /** @type {Moment["plan"] | null} */
  #plan = null;

  /**
   * @param {HTMLCanvasElement} back
   * @param {HTMLCanvasElement} front
   */
  constructor(back, front) {
    this.back = back;
    this.front = front;
  }

  /**
   * @param {Moment} moment
   * @param {number} pixels
   * @param {Dragged | null} dragged
   */
  paint(moment, pixels, dragged) {
    const { plan } = moment;
    if (plan !== this.#plan || pixels !== this.back.width) {
      const wanted = JSON.stringify([pixels, plan.room, plan.wares]);
      if (wanted !== this.#painted) drawBackdrop(freshPen(this.back, pixels), plan);
      [this.#plan, this.#painted] = [plan, wanted];
    }
    const pen = freshPen(this.front, pixels);
    this.#pip.update(moment);
    const layers = placed(moment, dragged?.item.id).map(([point, draw]) => ({
      depth: point[2],
      draw: () => pen.at(point, () => draw(pen, moment)),
    }));
    layers.push({ depth: moment.pipAt[2], draw: () => this.#pip.draw(pen, moment) });
    for (const { draw } of layers.sort((a, b) => a.depth - b.depth)) draw();
    if (dragged) {
      pen.moved({ x: dragged.x, y: dragged.y + 20, scale: 1.25 }, () =>
        drawItem(pen, dragged.item),
      );
    }
  }
}

/**
 * @param {Moment} moment
 * @param {string | undefined} inHand
 */
function placed(moment, inHand) {
  const { places } = moment.plan.room;
  /** @type {[Point, Drawing][]} */
  const things = [
    [places.window, stars],
    [places.fireplace, fire],
    [places.bench, bench],
    [places.basket, basket],
    [places.tray, tray],
    [places.desk, desk],
    [places.crystal_ball, crystalBall],
    [moment.tinkererAt, drawTinkerer],
  ];
  const isAtDoor = Math.abs(moment.tinkererAt[0] - places.door[0]) < 1.5;
  if (poseOf(moment) === "chat" && isAtDoor) things.push([places.door, goose]);
  if (moment.stir.visitor) things.push([places.visitor, visitor]);
  for (const [item, point] of arrange(moment.things.items, moment.plan.room)) {
    const isBouncing = item.place === "court" && item.rack === "ball_rack";
    const bounce = isBouncing ? Math.abs(Math.sin(3.4 * moment.beat + (item.marker ?? 0))) : 0;
    const how = {
      y: -Math.min(60, 14 + 8 * item.level) * bounce,
      alpha: item.id === inHand ? 0.3 : 1,
    };
    const key = [item.shape, item.colour, item.level, item.place === "tray" && item.task].join();
    const still = (/** @type {Pen} */ pen) =>
      pen.still(key, ITEM_BOX, (own) => drawItem(own, item));
    things.push([point, (pen) => pen.moved(how, () => still(pen))]);
  }
  return things;
}
