/** The one frame loop: it runs only while its element can be seen. */

import { watchViewport } from "./viewport.js";

/** @typedef {import("./viewport.js").Viewport} Viewport */

const STILL_MS = 1000;

/**
 * Draw at the display's rate, or once a second for somebody who has asked for reduced motion.
 *
 * @param {HTMLElement} element
 * @param {{draw(viewport: Viewport): void, onViewport(viewport: Viewport | null): void}} scene
 * @param {AbortSignal} signal
 * @returns {() => void} Asks for the next frame to be drawn whatever the rate.
 */
export function runFrames(element, scene, signal) {
  /** @type {Viewport | null} */
  let viewport = null;
  const window = element.ownerDocument.defaultView ?? globalThis.window;
  let request = 0;
  let due = 0;

  /** @param {number} now */
  function frame(now) {
    if (!viewport) return;
    request = window.requestAnimationFrame(frame);
    if (now < due) return;
    due = viewport.reduced_motion ? now + STILL_MS : 0;
    scene.draw(viewport);
  }

  watchViewport(
    element,
    (seen) => {
      viewport = seen;
      due = 0;
      window.cancelAnimationFrame(request);
      scene.onViewport(seen);
      if (seen) request = window.requestAnimationFrame(frame);
    },
    signal,
  );
  return () => {
    due = 0;
  };
}
