/** An evening's tracks, as labkit/views/evening/block/tracks.py sends them. */

import { aligned } from "../shared/traits.js";

/** @import {Bytes} from "../shared/traits.js" */
/** @import {Point, SentTracks} from "./types.d.ts" */

const PERSON_NUMBERS = 9;
const STRETCH_NUMBERS = 6;

/** @param {Bytes} sent @param {number} width */
function rowsOf(sent, width) {
  const all = new Uint16Array(aligned(sent));
  return Array.from({ length: all.length / width }, (_, n) =>
    all.subarray(n * width, (n + 1) * width),
  );
}

/**
 * @typedef {object} Stretch
 * @property {string} activity
 * @property {number} start
 * @property {number} end
 * @property {number} where The number of a way, for a walk, and otherwise of a place.
 * @property {boolean} isCarrying
 */

/** @param {Uint16Array} row @param {number} number */
function readPerson([turn, floor, seat, seats, reachedAt, ...look], number) {
  const stretches = /** @type {Stretch[]} */ ([]);
  return { number, turn, floor, seat, seats, reachedAt: reachedAt || Infinity, look, stretches };
}

/** @typedef {ReturnType<typeof readPerson>} Person */

/** @param {SentTracks} sent @param {string[]} activities */
export function readTracks(sent, activities) {
  const people = rowsOf(sent.people, PERSON_NUMBERS).map(readPerson);
  for (const [who, what, start, end, where, bag] of rowsOf(sent.stretches, STRETCH_NUMBERS)) {
    const activity = activities[what];
    people[who].stretches.push({ activity, start, end, where, isCarrying: bag > 0 });
  }
  return { ...sent, people };
}

/** @typedef {ReturnType<typeof readTracks>} Tracks */

/** @param {Person} person @param {number} minute */
export function stretchAt({ stretches }, minute) {
  return stretches.find((each) => minute < each.end) ?? stretches[stretches.length - 1];
}

/** The point that lies this share of the way along. @param {Point[]} way @param {number} share */
export function along(way, share) {
  const lengths = way.slice(1).map(([x, y], at) => Math.hypot(x - way[at][0], y - way[at][1]));
  let remaining = share * lengths.reduce((sum, each) => sum + each, 0);
  for (const [at, length] of lengths.entries()) {
    if (length > 0 && length >= remaining) {
      const [[x, y], [toX, toY], part] = [way[at], way[at + 1], remaining / length];
      return [x + (toX - x) * part, y + (toY - y) * part];
    }
    remaining -= length;
  }
  return way[way.length - 1];
}
