/** Every animation of a sheet, playing side by side. */

import { Sprite, scaleFor } from "./pet/sprite.js";
import { add } from "./shared/dom.js";
import { runFrames } from "./shared/frames.js";
import { listen } from "./shared/traits.js";

/** @import {Face, Sheet} from "./pet/types.d.ts" */
/** @typedef {import("./shared/model.d.ts").Model<{sheet: Sheet, css: string}>} Model */

const [HEIGHT, MINIS] = [112, 3];

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  add(el, "style", "", model.get("css"));
  const wall = add(el, "div", "pet-gallery");
  /** @type {{name: string, sprite: Sprite}[]} */
  let exhibits = [];

  function hang() {
    const sheet = model.get("sheet");
    wall.replaceChildren();
    const names = Object.keys(sheet.animations).filter((name) => name !== "mini_tint");
    exhibits = names.map((name) => {
      const figure = add(wall, "figure", "");
      const canvas = Object.assign(add(figure, "canvas", ""), { role: "img", ariaLabel: name });
      canvas.style.height = `${sheet.size[1] * scaleFor(sheet, HEIGHT, devicePixelRatio)}px`;
      add(figure, "figcaption", "", name);
      return { name, sprite: new Sprite(canvas, sheet) };
    });
  }

  hang();
  listen(model, "sheet", hang, life.signal);
  runFrames(
    wall,
    {
      onViewport() {},
      draw({ reduced_motion }) {
        const ms = reduced_motion ? 0 : performance.now();
        for (const { name, sprite } of exhibits) {
          const face = /** @type {Face | undefined} */ (name.match(/^face_(.*)/)?.[1]) ?? null;
          if (name === "mini") sprite.drawMinis(MINIS, ms);
          else sprite.draw({ animation: face ? "idle" : name, ms, face, minis: 0 });
        }
      },
    },
    life.signal,
  );
  return () => life.abort();
}

export default { render };
