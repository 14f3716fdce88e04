/** One pet on screen: in a cell, in the app's header, over the page, or in a window of its own. */

import { add, write } from "../shared/dom.js";
import { runFrames } from "../shared/frames.js";
import { Director } from "./director.js";
import { Feet } from "./feet.js";
import { addMenu } from "./menu.js";
import { has } from "./reel.js";
import { Sprite, scaleFor } from "./sprite.js";
import { isOn } from "./switches.js";
import { Words } from "./words.js";

/** @import {Viewport} from "../shared/viewport.js" */
/** @import {Herald} from "./herald.js" */
/** @import {Sheet} from "./types.d.ts" */
/** @typedef {"cell" | "header" | "float" | "window"} Place */

const REST_MS = 50; // only a walk needs every frame
const HEIGHTS = { cell: 112, header: 56, float: 84, window: 112 };
/** @type {Record<string, string>} For a sheet with no screen to draw a face on. */
const BADGES = { needs_you: "?", error: "✕", new_message: "✉" };

export class Perch {
  /** @type {Viewport | null} */
  viewport = null;
  #drawnAt = 0;
  #movedBy = "";

  /**
   * @param {HTMLElement} parent
   * @param {Place} place
   * @param {{sheet: Sheet, herald: Herald, onChange(): void, popOut(): Promise<string>}} pet
   * @param {AbortSignal} signal
   */
  constructor(parent, place, { sheet, herald, onChange, popOut }, signal) {
    this.place = place;
    this.line = herald.line;
    this.director = new Director(sheet, Date.now());
    const room = add(parent, "div", `pet pet-in-${place}`);
    this.room = room;
    room.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys for itself
    room.addEventListener("keydown", submitOnEnter);
    this.figure = add(room, "div", "pet-figure");
    this.body = new Sprite(add(this.figure, "canvas", "pet-body"), sheet);
    this.badge = add(this.figure, "b", "pet-badge");
    const side = add(this.figure, "div", "pet-side");
    this.words = new Words(add(side, "div", "pet-words"), this.line, herald.markers);
    const floor = add(side, "div", "pet-floor");
    this.minis = new Sprite(add(floor, "canvas", "pet-minis"), sheet);
    addMenu(floor, this.line, { onSwitch: onChange, popOut: place === "window" ? null : popOut });
    room.classList.toggle("pet-plain", !has(sheet, "offline"));
    room.classList.toggle("pet-no-minis", !has(sheet, "mini"));

    const { canvas } = this.body;
    Object.assign(canvas, { role: "img", tabIndex: 0 });
    /** @type {() => [number, number]} */
    const travel = () => [
      room.clientWidth - canvas.offsetWidth,
      place === "float" ? room.clientHeight - canvas.offsetHeight : 0,
    ];
    this.feet = new Feet(canvas, travel, {
      onMove: () => this.redraw(),
      onPoke: () => this.director.rouse(),
    });
    this.feet.x = { cell: 0.02, window: 0.02, header: 1, float: 0.98 }[place];
    this.feet.y = place === "float" ? 0.95 : 1;
    if (place === "float") this.#letClicksThrough(signal);

    this.redraw = runFrames(
      room,
      {
        onViewport: (viewport) => {
          this.viewport = viewport;
          if (!viewport) this.#step(null);
          onChange();
        },
        draw: (viewport) => {
          this.#draw(viewport);
          return this.feet.goal ? 0 : REST_MS;
        },
      },
      signal,
    );
    this.body.ready.then(this.redraw);
    signal.addEventListener("abort", () => room.remove());
  }

  get isWatched() {
    return Boolean(this.viewport) && (this.place === "window" || document.hasFocus());
  }

  /** @param {AbortSignal} signal */
  #letClicksThrough(signal) {
    const { canvas } = this.body;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const isClear = event.pointerType === "mouse" && !event.buttons && !this.body.covers(event);
      canvas.classList.toggle("pet-clear", isClear);
    };
    document.addEventListener("pointermove", follow, { signal, capture: true });
  }

  /** @param {Viewport | null} viewport */
  #step(viewport) {
    const { dragging, heading } = this.feet;
    const reducedMotion = Boolean(viewport?.reduced_motion);
    const conditions = {
      visible: !!viewport,
      focus: isOn("focus"),
      reducedMotion,
      dragging,
      heading,
    };
    return this.director.step(this.line.snapshot, conditions, this.line.now);
  }

  /** @param {Viewport} viewport */
  #draw(viewport) {
    const [{ snapshot, now }, { feet, room }] = [this.line, this];
    const pose = this.#step(viewport);
    if (!pose) return;
    const { expression } = this.director;
    if (expression?.kind === "move" && expression.id !== this.#movedBy) {
      [this.#movedBy, feet.goal] = [expression.id, { x: expression.x ?? 0, y: expression.y ?? 1 }];
    }
    if (snapshot?.pendingOwnerItem) feet.goal = null; // or its buttons would walk away too
    feet.walk(viewport.reduced_motion ? Infinity : Math.min(now - this.#drawnAt, 100) / 1000);
    this.#drawnAt = now;

    const { sheet } = this.director;
    const height = viewport.width < 420 ? Math.min(84, HEIGHTS[this.place]) : HEIGHTS[this.place];
    const scale = scaleFor(sheet, height, viewport.pixel_ratio);
    const [width, tall] = sheet.size.map((side) => `${side * scale}px`);
    const style = `--x: ${feet.x}; --y: ${feet.y}; --width: ${width}; --height: ${tall}`;
    const isFaceDrawn = this.body.draw(pose);
    this.minis.drawMinis(pose.minis, viewport.reduced_motion ? 0 : now);
    write(this.badge, isFaceDrawn ? "" : (BADGES[pose.face ?? ""] ?? ""));
    this.words.update(expression);
    const doing = snapshot ? snapshot.detail : "Unreachable";
    mark(room, {
      style,
      "data-mood": snapshot?.mood ?? "unreachable",
      "data-animation": pose.animation,
      "data-face": pose.face ?? "",
      "data-corner": `${feet.y < 0.35 ? "top" : "bottom"} ${feet.x > 0.5 ? "right" : "left"}`,
    });
    mark(this.body.canvas, {
      "aria-label": `Clankie: ${doing}${pose.face === "error" ? ", and something has just failed" : ""}`,
    });
  }
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string>} attributes
 */
function mark(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

/**
 * JupyterLab cancels what Enter does in a text box, which leaves its form unsent.
 * @param {KeyboardEvent} event
 */
function submitOnEnter(event) {
  const box = /** @type {HTMLInputElement} */ (event.target);
  if (event.key !== "Enter" || event.isComposing || box.type !== "text") return;
  event.preventDefault();
  box.form?.requestSubmit();
}
