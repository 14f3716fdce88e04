/** The people of an evening, drawn over its scenery by the browser's own clock. */

import { Crowd } from "./block/crowd.js";
import { Life } from "./block/life.js";
import { readTracks } from "./block/tracks.js";
import { clockOf, timeOfDay } from "./shared/clock.js";
import { add } from "./shared/dom.js";
import { runFrames } from "./shared/frames.js";
import { watchSurface } from "./shared/surface.js";
import { listen, orNull } from "./shared/traits.js";

/** @import {Gesture} from "./shared/gestures.js" */
/** @import {Viewport} from "./shared/viewport.js" */
/** @typedef {import("./shared/model.d.ts").Model<import("./block/types.d.ts").State>} Model */

const [SUNSET, DARKEST] = [18 * 60 + 30, 0.33];
const [IDLE_MS, MOST_PIXEL_RATIO, REACH_PX] = [60_000, 3, 22];
/** @type {Record<string, string>} */
const DOING = {
  work: "at work",
  walk: "walking",
  queue: "queueing",
  shop: "shopping",
  cook: "cooking",
  eat: "eating",
  shift: "on shift",
  wait: "waiting",
  courtyard: "in the courtyard",
  rest: "resting",
};

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const [end, clock] = [new AbortController(), clockOf(model.get("clock"))];
  const [props, night] = [model.get("props"), add(el, "i", "lab-layer lab-night")];
  const life = new Life(add(el, "canvas", "lab-layer"), props);
  /** @type {ReturnType<typeof readTracks> | null} */
  let tracks = null;
  /** @type {Crowd | null} */
  let crowd = null;

  /** @param {Viewport} viewport */
  function draw({ pixel_ratio, reduced_motion }) {
    const shot = orNull(model.get("shot"));
    if (!tracks || !shot) return IDLE_MS;
    const exact = shot.is_preview ? clock.first : clock.minute;
    const whole = Math.floor(exact);
    const dusk = Math.max(0, (whole - SUNSET) / (clock.last - SUNSET));
    if (crowd?.minute !== whole) {
      crowd = new Crowd(tracks, props.room, shot, whole);
      night.style.opacity = (DARKEST * dusk).toFixed(2);
      const doing = [...crowd.activities].sort((a, b) => b[1] - a[1]);
      const counts = doing.map(([activity, count]) => `${count} ${DOING[activity]}`).join(", ");
      el.ariaLabel = `${shot.caption}, ${timeOfDay(whole)}: ${counts}. ${model.get("description")}`;
    }
    const seconds = clock.isPlaying && !reduced_motion ? performance.now() / 1000 : 0;
    const moment = { minute: reduced_motion ? whole : exact, seconds, dusk };
    life.paint(shot, crowd, moment, Math.min(pixel_ratio, MOST_PIXEL_RATIO));
    return clock.isPlaying ? 0 : IDLE_MS;
  }

  /** The number of the resident nearest to a tap, if one is near. @param {Gesture} tap */
  function residentAt({ x = 0, y = 0 }) {
    const { width, height } = life.context.canvas;
    const reach = Math.max((orNull(model.get("shot"))?.scale ?? 0) * 0.9, REACH_PX);
    let [target, nearest] = [-1, (reach * width) / el.clientWidth];
    for (const [number, [left, top]] of life.targets) {
      const distance = Math.hypot(left - x * width, top - y * height);
      if (distance <= nearest) [target, nearest] = [number, distance];
    }
    return target;
  }

  /** @param {Gesture} gesture */
  function amend(gesture) {
    if (gesture.kind === "tap") return { ...gesture, target: residentAt(gesture) };
    if (gesture.key !== " ") return gesture;
    if (!orNull(model.get("shot"))?.is_preview) clock.toggle();
    return null;
  }

  const redraw = runFrames(el, { draw, onViewport() {} }, end.signal);
  function restage() {
    crowd = null;
    redraw();
  }
  function takeTracks() {
    const sent = orNull(model.get("tracks"));
    tracks = sent && readTracks(sent, props.activities);
    restage();
  }

  /** @param {KeyboardEvent} event */
  function ignoreHeldSpace(event) {
    if (!event.repeat || event.key !== " ") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  el.addEventListener("keydown", ignoreHeldSpace, { signal: end.signal });
  takeTracks();
  listen(model, "tracks", takeTracks, end.signal);
  listen(model, "shot", restage, end.signal);
  clock.watch(redraw, end.signal);
  watchSurface(model, el, end.signal, amend);
  return () => end.abort();
}

export default { render };
