/** The names of streets, parks and water, wherever they fit. The context is in pixels. */

import { PARK, WATER, WOOD } from "./ground.js";

/** @import {Shape} from "./shapes.js" */
/** @import {Spot, View} from "./types.d.ts" */
/** @typedef {{name: string, from: Spot, to: Spot, metres: number, kind: number}} Run */

const BEND = 0.25; // in radians: a street that turns more begins a new run
const CELL_PX = 12;
const REPEAT_PX = 420;
const PLACES_ON_A_RUN = [0.5, 0.3, 0.7, 0.12, 0.88];

/** The nearly straight stretches of the named streets. @param {Shape[]} streets */
function runsOf(streets) {
  /** @type {Run[]} */
  const runs = [];
  for (const { name, points, kind } of streets.filter((each) => each.name)) {
    const corner = (/** @type {number} */ at) => /** @type {Spot} */ ([points[at], points[at + 1]]);
    const heading = (/** @type {number} */ at) =>
      Math.atan2(points[at + 3] - points[at + 1], points[at + 2] - points[at]);
    for (let first = 0, last = 2; last < points.length; last += 2) {
      const isLast = last + 2 === points.length;
      if (!isLast && Math.cos(heading(last) - heading(first)) > Math.cos(BEND)) continue;
      const [from, to] = [corner(first), corner(last)].sort((one, other) => one[0] - other[0]);
      runs.push({ name, from, to, kind, metres: Math.hypot(to[0] - from[0], to[1] - from[1]) });
      first = last;
    }
  }
  return runs.sort((one, other) => other.kind - one.kind || other.metres - one.metres);
}

export class Names {
  /** @param {Shape[]} streets @param {Shape[]} scenery */
  constructor(streets, scenery) {
    this.runs = runsOf(streets);
    this.areas = scenery.filter((each) => each.name && [PARK, WOOD, WATER].includes(each.kind));
  }

  /** @param {CanvasRenderingContext2D} context @param {View} view */
  paint(context, view) {
    const [width, height] = [view.right - view.left, view.bottom - view.top];
    const taken = new Set();
    /** @type {Map<string, Spot[]>} */
    const written = new Map();

    /** @param {string} name @param {Spot} spot @param {number} angle */
    function write(name, spot, angle) {
      const [x, y] = [(spot[0] - view.left) * view.scale, (spot[1] - view.top) * view.scale];
      const earlier = written.get(name) ?? [];
      if (x < 0 || y < 0 || x > width * view.scale || y > height * view.scale) return;
      if (earlier.some((other) => Math.hypot(other[0] - x, other[1] - y) < REPEAT_PX)) return;
      const half = context.measureText(name).width / 2 + 6;
      const cells = [];
      for (let along = -half; along <= half; along += CELL_PX / 2) {
        const [atX, atY] = [x + along * Math.cos(angle), y + along * Math.sin(angle)];
        for (const shift of [-5, 5]) {
          cells.push(
            `${Math.round((atX + shift) / CELL_PX)} ${Math.round((atY + shift) / CELL_PX)}`,
          );
        }
      }
      if (cells.some((cell) => taken.has(cell))) return;
      for (const cell of cells) taken.add(cell);
      written.set(name, [...earlier, [x, y]]);
      context.save();
      context.translate(x, y);
      context.rotate(angle);
      context.strokeText(name, 0, 0);
      context.fillText(name, 0, 0);
      context.restore();
    }

    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { lineWidth: 3, strokeStyle: "#fffaf0d0" });
    context.font = 'italic 12px Georgia, "DejaVu Serif", serif';
    for (const area of this.areas) {
      const [across, down] = [area.right - area.left, area.bottom - area.top];
      context.fillStyle = area.kind === WATER ? "#2f6f88" : "#3f6135";
      if (Math.max(across, down) * view.scale < 6 * area.name.length) continue;
      for (const share of PLACES_ON_A_RUN) {
        /** @type {Spot} */
        const spot = [area.left + across / 2, area.top + down * (1 - share)];
        if (area.holds(...spot)) write(area.name, spot, down > 3 * across ? -Math.PI / 2 : 0);
      }
    }
    context.font = `${view.scale > 0.8 ? 12 : 10}px system-ui, sans-serif`;
    context.fillStyle = "#5d4c42";
    for (const { name, from, to, metres } of this.runs) {
      const room = metres * view.scale;
      if (room < 7 * name.length || view.scale < 0.2) continue;
      const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
      for (const share of PLACES_ON_A_RUN) {
        if (Math.min(share, 1 - share) * room < 3 * name.length) continue;
        write(
          name,
          [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])],
          angle,
        );
      }
    }
  }
}
