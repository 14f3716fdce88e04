/** The room in words: his speech, what both are doing, and what to do next. */

import { add, write } from "../shared/dom.js";
import { project, WIDTH } from "./space.js";

/** @import {Item, Moment} from "./plan.d.ts" */

const MARGIN = 0.27 * WIDTH; // half the widest bubble
const IS_TOUCH = matchMedia("(pointer: coarse)");

/** @type {(moment: Moment, held: Item | null, canPutDown: boolean) => string} */
function hint({ things: { items }, plan }, held, canPutDown) {
  if (held && !canPutDown)
    return "Every marker on the court is taken. Move something off it first.";
  const [pick, cancel] = IS_TOUCH.matches ? ["tap", "tap it again"] : ["click", "press Escape"];
  if (held) return `Put ${held.name} down in a marked place, or ${cancel}.`;
  const [done, queued] = ["tray", "queue"].map((at) => items.filter(({ place }) => place === at));
  if (done[0]?.task === "destroy") {
    return `The scraps of ${done[0].name} are on the done tray. Take them home for ${done[0].refund}.`;
  }
  if (done.length) return `${done[0].name} is on the done tray. Drag it home, or ${pick} it.`;
  if (!queued.length) return `Drag an item to the basket, or ${pick} one and then the basket.`;
  return `${queued[0].name} is on the bench. Queue: ${queued.length} of ${plan.queuePlaces}.`;
}

export class Words {
  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} strip
   */
  constructor(stage, strip) {
    this.bubble = add(stage, "div", "room-bubble");
    const lines = add(strip, "div", "room-lines");
    this.speech = add(lines, "div", "room-speech"); // on a phone, in place of the bubble
    this.caption = add(lines, "div", "room-caption");
    this.hint = add(lines, "div", "room-hint");
    this.purse = add(strip, "div", "room-purse");
    this.bubble.role = this.speech.role = this.hint.role = "status";
  }

  /**
   * @param {Moment} moment
   * @param {Item | null} held
   * @param {boolean} canPutDown
   */
  update(moment, held, canPutDown) {
    const { plan, stint, pip, mind, stir, now } = moment;
    const doing = now < stint.arrives ? "crosses the room" : stint.caption;
    const { name, captions } = plan.familiar;
    const [his, mirrored] = [mind.mood, mind.mirror].map((e) => (e === "calm" ? "" : `, ${e},`));
    const lines = [
      `${plan.tinkerer.name}${his} ${doing}`,
      `${name}${mirrored} ${captions[pip.state]}`,
    ];
    write(this.caption, `${lines.join(". ")}.`);
    write(this.hint, hint(moment, held, canPutDown));
    write(this.purse, `♥ ${moment.friendship.toLocaleString("en")} friendship`);

    const remark = stir.remark ?? "";
    const isFresh =
      now - (stir.remarkAt ?? 0) < (2500 + 60 * remark.length) * Math.max(1, plan.speed);
    write(this.bubble, isFresh ? remark : "");
    write(this.speech, isFresh && remark ? `“${remark}”` : "");
    if (isFresh) {
      const { x } = project(moment.tinkererAt);
      this.bubble.style.left = `${(100 * Math.min(Math.max(x, MARGIN), WIDTH - MARGIN)) / WIDTH}%`;
    }
  }
}
