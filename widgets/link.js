/** Design links: shows this design's, with a button that copies it, and opens the address bar's. */

import { linkInAddress, swapKeptLink } from "./shared/links.js";
import { listen } from "./shared/traits.js";

/** @typedef {import("./shared/model.d.ts").Model<{target: string}>} Model */

const jupyter = document.getElementById("jupyter-config-data")?.textContent;

/** From a notebook, the app is the one in JupyterLab's launcher. */
function appAddress() {
  return new URL(jupyter ? `${JSON.parse(jupyter).baseUrl}labkit/` : ".", location.href);
}

/**
 * A link leaves the address once Python has it, so that a reload goes on from the save.
 *
 * @param {Model} model
 * @param {AbortSignal} signal
 */
function followAddress(model, signal) {
  const follow = () => linkInAddress() && model.send({ link: linkInAddress() });
  /** @param {{link: string}} followed */
  const forget = ({ link }) => {
    if (link === linkInAddress()) history.replaceState(null, "", location.pathname);
  };
  model.on("msg:custom", forget);
  signal.addEventListener("abort", () => model.off("msg:custom", forget));
  addEventListener("hashchange", follow, { signal });
  const kept = swapKeptLink("");
  if (kept && !linkInAddress()) history.replaceState(null, "", kept);
  follow();
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  const field = Object.assign(document.createElement("input"), { readOnly: true });
  const button = Object.assign(document.createElement("button"), { className: "jupyter-button" });
  field.ariaLabel = "Link to this design";
  field.onfocus = () => field.select();
  button.onclick = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Now press Ctrl+C"; // there is no clipboard without https
    }
  };
  const show = () => {
    const target = model.get("target"); // empty until Python has made the link
    field.value = target && new URL(target, appAddress()).href;
    button.disabled = !target;
    button.textContent = "Copy the link";
  };
  show();
  listen(model, "target", show, life.signal);
  el.append(field, button);
  if (!jupyter) followAddress(model, life.signal);
  return () => {
    life.abort();
    el.replaceChildren();
  };
}

export default { render };
