/** From scene units to the picture, which is 1000 by 560 whatever its size on screen. */

/** @import {Item, Plan, Point} from "./plan.d.ts" */

export const WIDTH = 1000;
export const HEIGHT = 560;
export const BENCH_TOP = 0.66;
export const DESK_TOP = 0.72;
export const SHELVES = [1.55, 0.95];

/**
 * Nearer things are lower and a little larger. At `scale` 1, a scene unit is 100 across.
 *
 * @param {Point} point
 */
export function project([x, y, z]) {
  const unit = 100 + 4 * z;
  return { x: WIDTH / 2 + x * unit, y: 410 + z * 58 - y * unit, scale: unit / 100 };
}

/**
 * @param {Point} point
 * @param {Point} by
 * @returns {Point}
 */
export function shifted([x, y, z], [dx, dy, dz]) {
  return [x + dx, y + dy, z + dz];
}

/**
 * One of several places spread evenly about zero, squeezed together if they would not fit.
 *
 * @param {number} index
 * @param {number} count
 * @param {number} width
 */
function spread(index, count, width) {
  return (index - (count - 1) / 2) * Math.min(0.5, width / count);
}

/**
 * Where each item stands. The head of the queue is on the bench, and the rest wait in the basket.
 *
 * @param {Item[]} items
 * @param {Plan["room"]} room
 * @returns {Map<Item, Point>}
 */
export function arrange(items, { places, markers }) {
  /**
   * @param {Item} item
   * @returns {Point}
   */
  function pointOf(item) {
    const fellows = items.filter(({ place }) => place === item.place);
    const [index, count] = [fellows.indexOf(item), fellows.length];
    if (item.place === "court") return markers[item.marker ?? 0];
    if (item.place === "tray") return shifted(places.tray, [spread(index, count, 1.3), 0.4, 0.01]);
    if (item.place === "queue") {
      if (index === 0) return shifted(places.bench, [0.28, BENCH_TOP, 0.01]);
      return shifted(places.basket, [spread(index - 1, count - 1, 0.75), 0.36, -0.01]);
    }
    const perShelf = Math.max(3, Math.ceil(count / 2));
    const across = spread(index % perShelf, perShelf, 1.4);
    return shifted(places[item.place], [across, SHELVES[Math.floor(index / perShelf)], 0.01]);
  }

  return new Map(items.map((item) => [item, pointOf(item)]));
}
