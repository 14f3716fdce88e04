/** The pet's controls, in a small panel. */

import { add, write } from "../shared/dom.js";
import { remember } from "../shared/storage.js";
import { isOn } from "./switches.js";

/** @import {Line} from "./line.js" */
/** @import {Switch} from "./switches.js" */

/** @type {[Switch, string][]} */
const SWITCHES = [
  ["focus", "Focus: no lines, cues or notifications"],
  ["notify", "Notify me when I have looked away"],
  ["aloud", "Read lines aloud"],
  ["float", "Float over the page"],
];

/**
 * @param {HTMLElement} parent
 * @param {Line} line
 * @param {{onSwitch(): void, popOut: (() => Promise<string>) | null}} owner
 */
export function addMenu(parent, line, { onSwitch, popOut }) {
  const opener = add(parent, "button", "pet-opener", "⋯");
  const panel = add(parent, "div", "pet-menu");
  const refusal = Object.assign(add(panel, "p", "pet-refusal"), { role: "alert" });
  Object.assign(opener, { ariaLabel: "Clankie’s settings", popoverTargetElement: panel });
  panel.popover = "auto";

  const boxes = SWITCHES.filter(([name]) => popOut || name !== "float").map(([name, text]) => {
    const label = add(panel, "label", "pet-row");
    const box = Object.assign(add(label, "input", ""), { type: "checkbox" });
    label.append(text);
    box.addEventListener("change", async () => {
      const needsLeave = name === "notify" && box.checked;
      const isRefused =
        needsLeave && (await globalThis.Notification?.requestPermission()) !== "granted";
      write(refusal, isRefused ? "The browser does not allow notifications from this page." : "");
      box.checked &&= !isRefused;
      remember(`pet.${name}`, String(box.checked));
      if (name === "float") panel.hidePopover();
      onSwitch();
    });
    return { name, box };
  });

  const quiet = add(panel, "form", "pet-row", "Quiet hours");
  const hours = add(quiet, "input", "");
  Object.assign(hours, { ariaLabel: "Quiet hours", placeholder: "22:00-07:00", maxLength: 40 });
  add(quiet, "button", "", "Set");
  quiet.addEventListener("submit", async (event) => {
    event.preventDefault();
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    write(refusal, await line.send({ op: "quiet", hours: hours.value.trim(), zone }));
    if (!refusal.textContent) panel.hidePopover();
  });
  add(panel, "p", "pet-faint", "A browser cannot see your computer’s own Focus.");
  if (popOut) {
    add(panel, "button", "", "Pop out").addEventListener("click", async () => {
      write(refusal, await popOut());
      if (!refusal.textContent) panel.hidePopover();
    });
  }
  panel.append(refusal);

  panel.addEventListener("beforetoggle", () => {
    for (const { name, box } of boxes) box.checked = isOn(name);
    const set = line.snapshot?.quietHours;
    hours.value = set ? `${set.start}-${set.end}` : "";
    const { left, bottom } = opener.getBoundingClientRect();
    panel.style.setProperty("--left", `${left}px`);
    panel.style.setProperty("--top", `${bottom}px`);
  });
}
