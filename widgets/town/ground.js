/** Land, water, trees, streets and roofs. The context is in metres. */

/** @import {Shape} from "./shapes.js" */
/** @import {View} from "./types.d.ts" */

export const LAND = "#dfe3b8";
export const [PARK, WOOD, WATER, RIVER] = [1, 2, 3, 4];
const SCENERY = ["#e2dcc6", "#c2d79a", "#a9c47f", "#a9d3de", "#a9d3de"];
const SHORE = "#f3f0d6";
const SHADOW = "#4a355030";
const LEAVES = ["#6f9e5c", "#5d8f58", "#88ab55"];
const TREE_METRES = 16;

// Paths, steps, service roads, streets and main roads: metres wide, the least pixels, and colour.
/** @type {[number, number, string][]} */
const STREETS = [
  [1.6, 0.9, "#b39a72"],
  [3, 2.4, "#a17c5b"],
  [4, 0.9, "#f7efdb"],
  [8, 2, "#fffaf0"],
  [12, 3.4, "#ffe9b8"],
];
const KERB = "#c9b78f";

// Of other buildings, houses and flats.
const ROOFS = [
  ["#d9cfc0", "#d2c8bb"],
  ["#e3b08d", "#e8bf9c", "#dba583"],
  ["#d9b79f", "#d3ae98"],
];

/** A steady share from 0 to 1 for a pair of numbers. @param {number} x @param {number} y */
function scatter(x, y) {
  const value = Math.sin(x * 12.9898 + y * 78.233) * 43758.5453;
  return value - Math.floor(value);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x @param {number} y @param {number} radius @param {string} colour
 */
export function disc(context, x, y, radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * On a grid that grows coarser as the view widens, so that there are never many.
 *
 * @param {CanvasRenderingContext2D} context @param {Shape} green @param {View} view
 */
function plantTrees(context, green, view) {
  const step = TREE_METRES * 2 ** Math.max(0, Math.ceil(Math.log2(0.5 / view.scale)));
  const first = (/** @type {number} */ metres) => Math.floor(metres / step) * step;
  const [right, bottom] = [Math.min(green.right, view.right), Math.min(green.bottom, view.bottom)];
  for (let row = first(Math.max(green.top, view.top)); row < bottom; row += step) {
    for (let column = first(Math.max(green.left, view.left)); column < right; column += step) {
      const luck = scatter(column, row);
      const [x, y] = [column + step * scatter(row, column), row + step * scatter(column + 1, row)];
      if (luck > (green.kind === WOOD ? 0.7 : 0.12) || !green.holds(x, y)) continue;
      const radius = step * (0.24 + 0.14 * scatter(x, y));
      disc(context, x + radius / 3, y + radius / 3, radius, SHADOW);
      disc(context, x, y, radius, LEAVES[Math.floor(luck * 97) % LEAVES.length]);
      disc(context, x - radius / 3, y - radius / 3, radius / 3, "#ffffff38");
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {Shape[]} shapes @param {View} view */
function paintScenery(context, shapes, view) {
  for (const shape of shapes.sort((one, other) => one.kind - other.kind)) {
    context.beginPath();
    shape.trace(context);
    context.fillStyle = context.strokeStyle = SCENERY[shape.kind];
    if (shape.kind === RIVER) {
      context.lineWidth = Math.max(4, 1.5 / view.scale);
      context.stroke();
      continue;
    }
    if (shape.kind === WATER) context.strokeStyle = SHORE;
    context.lineWidth = Math.max(7, 3 / view.scale);
    context.stroke();
    context.fill();
    if (shape.kind === PARK || shape.kind === WOOD) plantTrees(context, shape, view);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Shape[]} streets @param {View} view */
function paintStreets(context, streets, view) {
  const pixel = 1 / view.scale;
  for (const isKerb of [true, false]) {
    for (const [kind, [metres, pixels, colour]] of STREETS.entries()) {
      const isPath = kind < 2;
      if (isKerb ? isPath || (kind === 2 && view.scale < 0.5) : kind < 3 && view.scale < 0.08) {
        continue;
      }
      context.strokeStyle = isKerb ? KERB : colour;
      context.lineWidth = Math.max(metres, pixels * pixel) + (isKerb ? 1.4 * pixel : 0);
      context.lineCap = isPath ? "butt" : "round";
      context.setLineDash(isPath ? [(kind ? 1.5 : 4) * pixel, 2 * pixel] : []);
      for (const street of streets.filter((each) => each.kind === kind)) {
        context.beginPath();
        street.trace(context);
        context.stroke();
      }
    }
  }
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context @param {Shape[]} buildings @param {View} view */
function paintRoofs(context, buildings, view) {
  [context.strokeStyle, context.lineWidth] = ["#8a6a5280", 0.8 / view.scale];
  for (const building of buildings) {
    if (view.scale > 0.3) {
      context.beginPath();
      building.trace(context, building.kind === 2 ? 3.5 : 1.8);
      context.fillStyle = SHADOW;
      context.fill();
    }
    const colours = ROOFS[building.kind];
    context.fillStyle = colours[Math.floor(scatter(building.left, building.top) * colours.length)];
    context.beginPath();
    building.trace(context);
    context.fill();
    if (view.scale > 0.7) context.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{scenery: Shape[], streets: Shape[], buildings: Shape[]}} town
 * @param {View} view
 */
export function paintGround(context, town, view) {
  const seen = (/** @type {Shape[]} */ shapes) => shapes.filter((each) => each.isIn(view));
  context.fillStyle = LAND;
  context.fillRect(view.left, view.top, view.right - view.left, view.bottom - view.top);
  context.lineJoin = context.lineCap = "round";
  paintScenery(context, seen(town.scenery), view);
  paintStreets(context, seen(town.streets), view);
  if (view.scale > 0.1) paintRoofs(context, seen(town.buildings), view);
}
