/** An animation's frames in time. One that the sheet lacks is played as idle. */

/** @import {Cel, Sheet} from "./types.d.ts" */

/**
 * @param {Sheet} sheet
 * @param {string} name
 */
export const has = (sheet, name) => Object.hasOwn(sheet.animations, name);

/**
 * @param {Sheet} sheet
 * @param {string} name
 * @returns {Cel[]}
 */
function celsOf(sheet, name) {
  return sheet.animations[has(sheet, name) ? name : "idle"].map((index) => sheet.cels[index]);
}

/**
 * @param {Sheet} sheet
 * @param {string} name
 */
export function lengthOf(sheet, name) {
  return celsOf(sheet, name).reduce((sum, cel) => sum + cel.ms, 0);
}

/**
 * @param {Sheet} sheet
 * @param {string} name
 * @param {number} ms
 */
export function celAt(sheet, name, ms) {
  const cels = celsOf(sheet, name);
  let left = ms % lengthOf(sheet, name);
  for (const cel of cels) {
    left -= cel.ms;
    if (left < 0) return cel;
  }
  return cels[0];
}
