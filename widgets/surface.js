/** An invisible sheet that tells Python how large it is and what is done to it. */

import { watchGestures } from "./shared/gestures.js";
import { watchViewport } from "./shared/viewport.js";

/** @typedef {import("./shared/model.d.ts").Model<{shortcuts: string[], description: string}>} Model */

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  const view = Math.random().toString(36).slice(2);
  const describe = () => el.setAttribute("aria-label", model.get("description"));

  const onlyMeasures = model.get("shortcuts").length === 0;
  watchViewport(el, (viewport) => model.send({ view, viewport }), life.signal, {
    offScreenToo: onlyMeasures,
  });
  if (!onlyMeasures) {
    el.tabIndex = 0;
    el.setAttribute("role", "application");
    el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrows for itself
    describe();
    model.on("change:description", describe);
    watchGestures(
      el,
      () => model.get("shortcuts"),
      (gesture) => model.send({ gesture }),
      life.signal,
    );
  }

  return () => {
    model.off("change:description", describe);
    life.abort();
  };
}

export default { render };
