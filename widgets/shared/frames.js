/** The one frame loop: it runs only while its element can be seen. */

import { watchViewport } from "./viewport.js";

/** @typedef {import("./viewport.js").Viewport} Viewport */

const STILL_MS = 1000;

/**
 * Draw at the display's rate, or once a second for somebody who has asked for reduced motion.
 * A scene that needs less can return how many milliseconds to rest, which spares the processor.
 *
 * @param {HTMLElement} element
 * @param {{draw(viewport: Viewport): unknown, onViewport(viewport: Viewport | null): void}} scene
 * @param {AbortSignal} signal
 * @returns {() => void} Asks for the next frame to be drawn whatever the rate.
 */
export function runFrames(element, scene, signal) {
  /** @type {Viewport | null} */
  let viewport = null;
  const window = element.ownerDocument.defaultView ?? globalThis.window;
  let [request, timer] = [0, 0];

  function wake() {
    window.clearTimeout(timer);
    if (viewport && !signal.aborted) request ||= window.requestAnimationFrame(frame);
  }

  function frame() {
    request = 0;
    if (!viewport) return;
    const isStill = viewport.reduced_motion;
    timer = window.setTimeout(wake, STILL_MS); // even if drawing fails
    const rest = scene.draw(viewport);
    if (isStill || request) return;
    window.clearTimeout(timer);
    if (typeof rest === "number" && rest > 0) timer = window.setTimeout(wake, rest);
    else wake();
  }

  watchViewport(
    element,
    (seen) => {
      viewport = seen;
      scene.onViewport(seen);
      wake();
    },
    signal,
  );
  return wake;
}
