/** The browser's half of labkit/views/kit/timed.py. */

import { clockOf } from "./shared/clock.js";
import { add } from "./shared/dom.js";
import { listen } from "./shared/traits.js";

/** @typedef {import("./shared/model.d.ts").Model<{clock: string, value: string}>} Model */

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const [life, clock] = [new AbortController(), clockOf(model.get("clock"))];
  const content = add(el, "div", "widget-html-content");
  /** @type {[HTMLElement, number, number][]} */
  let parts = [];

  function follow() {
    const { minute, first, last } = clock;
    for (const [part, start, end] of parts) {
      const isHidden = minute < start || minute >= end;
      if (part.hidden !== isHidden) part.hidden = isHidden;
    }
    const played = (100 * (Math.floor(minute) - first)) / (last - first);
    content.querySelector(".lab-to-come")?.setAttribute("style", `left: ${played}%`);
  }

  function read() {
    content.innerHTML = model.get("value");
    const found = /** @type {NodeListOf<HTMLElement>} */ (content.querySelectorAll("[data-at]"));
    parts = Array.from(found, (part) => {
      const [start, end] = String(part.dataset.at).split(" ").map(Number);
      return [part, start, end];
    });
    follow();
  }

  read();
  listen(model, "value", read, life.signal);
  clock.watch(follow, life.signal);
  return () => life.abort();
}

export default { render };
