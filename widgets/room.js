/** The tinkerer's room. Python hands over a plan; this plays it, and reports what is done. */

import { Hands } from "./room/hands.js";
import { drawLane } from "./room/lane.js";
import { freshPen, Painter } from "./room/painter.js";
import { Playhead } from "./room/playhead.js";
import { Sound } from "./room/sound.js";
import { Words } from "./room/words.js";
import { add, write } from "./shared/dom.js";
import { runFrames } from "./shared/frames.js";
import { recall, remember } from "./shared/storage.js";
import { listen } from "./shared/traits.js";

/** @import {Plan} from "./room/plan.d.ts" */
/** @typedef {import("./shared/model.d.ts").Model<{plan: Plan | {}}>} Model */

const MUTED = "muted";
const seconds = () => performance.now() / 1000;

/**
 * @param {HTMLElement} strip
 * @param {Sound} sound
 */
function addMuteButton(strip, sound) {
  const button = add(strip, "button", "room-mute");
  const show = () => write(button, sound.muted ? "Unmute" : "Mute");
  sound.muted = recall(MUTED) === "true";
  show();
  button.addEventListener("click", () => {
    sound.muted = !sound.muted;
    remember(MUTED, String(sound.muted));
    sound.wake();
    show();
  });
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const life = new AbortController();
  const view = Math.random().toString(36).slice(2);
  const room = add(el, "div", "room room-zoomed");
  const frame = add(room, "div", "room-frame");
  const stage = add(frame, "div", "room-stage");
  const strip = add(room, "div", "room-strip");
  const [back, front] = [add(stage, "canvas", ""), add(stage, "canvas", "room-life")];
  const knock = add(stage, "button", "room-knock", "Knock");
  const [playhead, painter, sound] = [new Playhead(), new Painter(back, front), new Sound()];
  const words = new Words(stage, strip);
  const hands = new Hands(
    { room, stage, strip },
    (deed) => model.send(deed),
    () => redraw(),
  );
  addMuteButton(strip, sound);
  const zoom = add(strip, "button", "room-zoom", "Whole room");
  zoom.addEventListener("click", () => {
    write(zoom, room.classList.toggle("room-zoomed") ? "Whole room" : "Closer");
  });
  front.role = "img";
  room.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes Enter and Escape for itself
  knock.addEventListener("click", () => model.send({ deed: "knock" }));
  for (const gesture of ["pointerup", "keydown"]) {
    room.addEventListener(gesture, () => sound.wake());
  }

  let isSeen = false;
  const redraw = runFrames(
    stage,
    {
      onViewport(viewport) {
        if (isSeen !== Boolean(viewport)) model.send({ view, seen: !isSeen });
        isSeen = Boolean(viewport);
        if (!viewport) sound.follow(null);
      },
      draw({ width, pixel_ratio, reduced_motion }) {
        const pixels = Math.round(width * pixel_ratio);
        const moment = playhead.moment(seconds(), reduced_motion);
        if (!moment) return drawLane(freshPen(front, pixels), reduced_motion ? 0 : seconds());
        painter.paint(moment, pixels, hands.dragged);
        hands.update(moment);
        words.update(moment, hands.held, hands.targets.childElementCount > 0);
        sound.follow(moment);
      },
    },
    life.signal,
  );

  function takePlan() {
    const sent = model.get("plan");
    const plan = "tracks" in sent ? sent : null;
    if (plan && room.classList.contains("room-locked")) room.classList.add("room-opening");
    room.classList.toggle("room-locked", !plan);
    front.ariaLabel = plan
      ? "A firelit workshop with a bench, racks, a desk and a small court, described below."
      : "A cottage door at night, with light under it.";
    playhead.receive(plan, seconds());
    redraw();
  }

  takePlan();
  stage.addEventListener("animationend", () => room.classList.remove("room-opening"));
  listen(model, "plan", takePlan, life.signal);
  return () => {
    life.abort();
    sound.close();
  };
}

export default { render };
