/**
 * Mouse, touch and keyboard as taps, drags, zooms and keys. Positions are fractions of the element.
 *
 * @typedef {{kind: string, x?: number, y?: number, factor?: number, key?: string}} Gesture
 * @typedef {{x: number, y: number}} Point
 */

import { watchGamepads } from "./gamepad.js";

const TAP_SLACK_PX = 6;
const BATCH_MS = 60;

/**
 * Add up drags and zooms and send them a few times a second, since each costs a repaint.
 *
 * @param {(gesture: Gesture) => void} send
 * @param {number} milliseconds
 */
function batch(send, milliseconds) {
  let drag = { x: 0, y: 0 };
  let zoom = { x: 0, y: 0, factor: 1 };
  let waiting = false;

  function flushSoon() {
    if (waiting) return;
    waiting = true;
    setTimeout(() => {
      if (drag.x || drag.y) send({ kind: "drag", ...drag });
      if (zoom.factor !== 1) send({ kind: "zoom", ...zoom });
      drag = { x: 0, y: 0 };
      zoom = { x: 0, y: 0, factor: 1 };
      waiting = false;
    }, milliseconds);
  }

  return {
    /** @param {Point} by */
    drag(by) {
      drag = { x: drag.x + by.x, y: drag.y + by.y };
      flushSoon();
    },
    /** @param {Point} about @param {number} factor */
    zoom(about, factor) {
      zoom = { ...about, factor: zoom.factor * factor };
      flushSoon();
    },
  };
}

/**
 * @param {HTMLElement} element
 * @param {() => string[]} keys The keys to take; all others keep their usual meaning.
 * @param {(gesture: Gesture) => void} send
 * @param {AbortSignal} signal
 * @param {number} [batchMs] Zero, for a picture that the browser draws by itself.
 */
export function watchGestures(element, keys, send, signal, batchMs = BATCH_MS) {
  const moves = batch(send, batchMs);
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let dragging = false;

  /** @param {Point} point */
  function fraction({ x, y }) {
    const box = element.getBoundingClientRect();
    return { x: (x - box.left) / box.width, y: (y - box.top) / box.height };
  }

  /** @param {Point} a @param {Point} b */
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  /** @param {PointerEvent} event */
  function press(event) {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.x, y: event.y });
    dragging = pointers.size > 1;
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const last = pointers.get(event.pointerId);
    if (!last || (!dragging && distance(last, event) < TAP_SLACK_PX)) return;
    dragging = true;
    pointers.set(event.pointerId, { x: event.x, y: event.y });
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      moves.zoom(fraction(other), (distance(event, other) || 1) / (distance(last, other) || 1));
    } else {
      const [from, to] = [fraction(last), fraction(event)];
      moves.drag({ x: to.x - from.x, y: to.y - from.y });
    }
  }

  /** @param {PointerEvent} event */
  function release(event) {
    const tapped = pointers.delete(event.pointerId) && !dragging && event.type === "pointerup";
    if (tapped) send({ kind: "tap", ...fraction(event) });
  }

  /** The wheel scrolls the page until the picture has been clicked. @param {WheelEvent} event */
  function turnWheel(event) {
    if (!event.ctrlKey && !element.matches(":focus")) return;
    event.preventDefault();
    moves.zoom(fraction(event), Math.exp(-event.deltaY / 500));
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    if (!keys().includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    send({ kind: "key", key: event.key });
  }

  watchGamepads((key) => {
    if (keys().includes(key) && element.matches(":focus")) send({ kind: "key", key });
  }, signal);
  element.addEventListener("pointerdown", press, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", release, { signal });
  element.addEventListener("pointercancel", release, { signal });
  element.addEventListener("wheel", turnWheel, { signal, passive: false });
  element.addEventListener("keydown", pressKey, { signal });
}
