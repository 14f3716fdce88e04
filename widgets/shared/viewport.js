/**
 * Size, visibility, pixel ratio and reduced motion, watched in one place.
 *
 * @typedef {object} Viewport
 * @property {number} width
 * @property {number} height
 * @property {number} pixel_ratio
 * @property {boolean} reduced_motion
 */

const SETTLE_MS = 40;

/**
 * Report an element's viewport whenever it changes, and `null` while it cannot be seen.
 *
 * @param {HTMLElement} element
 * @param {(viewport: Viewport | null) => void} report
 * @param {AbortSignal} signal Ends the watch, with a last report of `null`.
 * @param {{offScreenToo?: boolean}} [options] Count it as seen while it is only scrolled away.
 */
export function watchViewport(element, report, signal, { offScreenToo = false } = {}) {
  const { ownerDocument: document } = element; // which may be a pop-out window's
  const window = document.defaultView ?? globalThis.window;
  const stillness = window.matchMedia("(prefers-reduced-motion: reduce)");
  let onScreen = false;
  let reported = "null";
  let timer = 0;

  /** @returns {Viewport | null} */
  function measure() {
    const { clientWidth: width, clientHeight: height } = element;
    const seen = offScreenToo || (onScreen && !document.hidden);
    if (signal.aborted || !seen || width === 0) return null;
    return {
      width,
      height,
      pixel_ratio: window.devicePixelRatio,
      reduced_motion: stillness.matches,
    };
  }

  function reportChange() {
    const viewport = measure();
    if (JSON.stringify(viewport) === reported) return;
    reported = JSON.stringify(viewport);
    report(viewport);
  }

  function settle() {
    window.clearTimeout(timer);
    timer = window.setTimeout(reportChange, SETTLE_MS);
  }

  const sizes = new window.ResizeObserver(settle);
  const sightings = new window.IntersectionObserver((entries) => {
    onScreen = entries[entries.length - 1].isIntersecting;
    settle();
  });
  sizes.observe(element);
  sightings.observe(element);
  stillness.addEventListener("change", settle, { signal });
  document.addEventListener("visibilitychange", settle, { signal });
  window.addEventListener("resize", settle, { signal });

  signal.addEventListener("abort", () => {
    window.clearTimeout(timer);
    sizes.disconnect();
    sightings.disconnect();
    reportChange();
  });
}
