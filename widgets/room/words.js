/** The room in words: his speech, what both are doing, and what to do next. */

import { add, write } from "../shared/dom.js";
import { HEIGHT, project, shifted, WIDTH } from "./space.js";

/** @import {Item, Moment} from "./plan.d.ts" */

/** @type {(moment: Moment, held: Item | null, canPutDown: boolean) => string} */
function hint({ things: { items }, plan }, held, canPutDown) {
  if (held && !canPutDown)
    return "Every marker on the court is taken. Move something off it first.";
  if (held) return `Put ${held.name} down in a marked place, or press Escape.`;
  const [done, queued] = ["tray", "queue"].map((at) => items.filter(({ place }) => place === at));
  if (done.length) return `${done[0].name} is on the done tray. Drag it home.`;
  if (!queued.length) return "Drag an item to the basket, or click one and then the basket.";
  return `${queued[0].name} is on the bench. Queue: ${queued.length} of ${plan.queuePlaces}.`;
}

export class Words {
  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} strip
   */
  constructor(stage, strip) {
    this.margin = matchMedia("(max-width: 640px)").matches ? 300 : 150; // half the widest bubble
    this.bubble = add(stage, "div", "room-bubble");
    const lines = add(strip, "div", "room-lines");
    this.caption = add(lines, "div", "room-caption");
    this.hint = add(lines, "div", "room-hint");
    this.purse = add(strip, "div", "room-purse");
    this.bubble.role = this.hint.role = "status";
  }

  /**
   * @param {Moment} moment
   * @param {Item | null} held
   * @param {boolean} canPutDown
   */
  update(moment, held, canPutDown) {
    const { plan, stint, pip, stir, now } = moment;
    const doing = now < stint.arrives ? "crosses the room" : stint.caption;
    const { name, captions } = plan.familiar;
    write(this.caption, `${plan.tinkerer.name} ${doing}. ${name} ${captions[pip.state]}.`);
    write(this.hint, hint(moment, held, canPutDown));
    write(this.purse, `♥ ${moment.friendship.toLocaleString("en")} friendship`);

    const remark = stir.remark ?? "";
    const isFresh =
      now - (stir.remarkAt ?? 0) < (2500 + 60 * remark.length) * Math.max(1, plan.speed);
    write(this.bubble, isFresh ? remark : "");
    if (isFresh) {
      const { x, y } = project(shifted(moment.tinkererAt, [0, 1.95, 0]));
      this.bubble.style.left = `${(100 * Math.min(Math.max(x, this.margin), WIDTH - this.margin)) / WIDTH}%`;
      this.bubble.style.top = `${(100 * y) / HEIGHT}%`;
    }
  }
}
