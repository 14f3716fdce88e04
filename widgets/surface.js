/** An invisible sheet that tells Python how large it is and what is done to it. */

import { watchSurface } from "./shared/surface.js";
import { listen } from "./shared/traits.js";

/** @typedef {import("./shared/model.d.ts").Model<{shortcuts: string[], description: string}>} Model */

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  const describe = () => {
    el.ariaLabel = model.get("description") || null;
  };
  describe();
  listen(model, "description", describe, life.signal);
  watchSurface(model, el, life.signal);
  return () => life.abort();
}

export default { render };
