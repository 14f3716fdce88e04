/** Tell Python how large an element is, and what is done to it. */

import { watchGestures } from "./gestures.js";
import { watchViewport } from "./viewport.js";

/** @import {Gesture} from "./gestures.js" */

/**
 * @param {import("./model.d.ts").Model<{shortcuts: string[]}>} model
 * @param {HTMLElement} element @param {AbortSignal} signal
 * @param {(gesture: Gesture) => object | null} [amend] What to send instead, if anything.
 */
export function watchSurface(model, element, signal, amend = (gesture) => gesture) {
  const view = Math.random().toString(36).slice(2);
  const onlyMeasures = model.get("shortcuts").length === 0;
  watchViewport(element, (viewport) => model.send({ view, viewport }), signal, {
    offScreenToo: onlyMeasures,
  });
  if (onlyMeasures) return;
  element.tabIndex = 0;
  element.setAttribute("role", "application");
  element.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrows for itself
  /** @param {Gesture} made */
  function send(made) {
    const gesture = amend(made);
    if (gesture) model.send({ gesture });
  }
  watchGestures(element, () => model.get("shortcuts"), send, signal);
}
