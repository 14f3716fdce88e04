/** Clankie. One line to the lab feeds the pet in the page, over it, or in a window of its own. */

import { Herald } from "./pet/herald.js";
import { Line } from "./pet/line.js";
import { Perch } from "./pet/perch.js";
import { isOn } from "./pet/switches.js";
import { add } from "./shared/dom.js";

/** @import {PetModel} from "./pet/types.d.ts" */

const WINDOW = { width: 440, height: 250 };

/** @returns {Promise<Window | null>} Always on top, where the browser can do that. */
async function openWindow() {
  /** @type {{requestWindow(size: object): Promise<Window>} | undefined} */
  const onTop = Reflect.get(window, "documentPictureInPicture");
  const made = await onTop?.requestWindow(WINDOW).catch(() => null);
  return made ?? window.open("", "", `popup,width=${WINDOW.width},height=${WINDOW.height}`);
}

/** @param {{model: PetModel, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  /** @type {Map<string, {perch: Perch, end: AbortController}>} */
  const perches = new Map();
  const line = new Line(model, update, life.signal);
  const herald = new Herald(line);
  const pet = { sheet: model.get("sheet"), herald, onChange: update, popOut };

  /**
   * @param {import("./pet/perch.js").Place} place
   * @param {HTMLElement} parent
   */
  function open(place, parent) {
    const end = new AbortController();
    const perch = new Perch(parent, place, pet, AbortSignal.any([end.signal, life.signal]));
    add(perch.room, "style", "", model.get("css"));
    perches.set(place, { perch, end });
    return perch;
  }

  /** @param {string} place */
  function close(place) {
    const gone = perches.get(place);
    perches.delete(place);
    gone?.end.abort();
  }

  function update() {
    if (life.signal.aborted) return;
    // A question must be seen, so it brings a pet that has been scrolled away over the page.
    const isNeeded = Boolean(line.snapshot?.pendingOwnerItem) && !home.viewport && !isOn("focus");
    const wantsToFloat = (isOn("float") || isNeeded) && line.snapshot && !perches.has("window");
    if (!wantsToFloat && (line.snapshot || !isOn("float"))) close("float");
    else if (wantsToFloat && !perches.has("float")) {
      const other = document.querySelector(".pet-in-float");
      if (other?.getAttribute("data-mood") === "unreachable") other.remove();
      if (!other?.isConnected) open("float", document.body);
    }
    const all = [...perches.values()].map(({ perch }) => perch);
    herald.take(all.some((perch) => perch.isWatched));
    for (const perch of all) perch.redraw();
  }

  async function popOut() {
    if (perches.has("window")) return "";
    const made = await openWindow();
    if (!made) return "The browser has blocked the window. Allow pop-ups for this page.";
    made.document.title = "Clankie";
    open("window", made.document.body);
    made.addEventListener("pagehide", () => {
      close("window");
      update();
    });
    life.signal.addEventListener("abort", () => made.close());
    window.addEventListener("pagehide", () => made.close(), { signal: life.signal });
    update();
    return "";
  }

  const home = open(model.get("route") ? "header" : "cell", el);
  if (model.get("notice")) add(el, "p", "pet-notice", model.get("notice"));
  return () => life.abort();
}

export default { render };
