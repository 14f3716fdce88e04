/** The tinkerer: a round old fellow in an apron, with goggles on a floppy hat. */

import { CREAM, INK, WOOD } from "./pen.js";
import { POSES } from "./poses.js";

/** @import {Pen} from "./pen.js" */
/** @import {Moment} from "./plan.d.ts" */
/** @import {Pose} from "./poses.js" */

const [SKIN, WHISKERS] = ["#f0bf98", "#f6f1e8"];
const STARTLED_SECONDS = 0.7;
const WAVE_MS = 3500;

/** @type {Record<string, [lift: number, slant: number]>} */
const BROWS = {
  calm: [0, 0],
  amused: [2, 1],
  excited: [4, 1],
  uncertain: [1, 4],
  grumpy: [-2, -4],
};

/** @type {(pen: Pen, pose: Pose, mood: string, beat: number) => void} */
function face(pen, pose, mood, beat) {
  const [lift, slant] = BROWS[mood];
  for (const [x, side] of [
    [-5, 1],
    [15, -1],
  ]) {
    pen.oval("#e8907c88", x - 6 * side, -13, 6, 4);
    if (mood === "amused") pen.line(INK, 2, `M${x - 4} -21q4 -6 8 0`);
    else if (pose.eyes === "shut" || beat % 4.3 < 0.13) pen.line(INK, 2, `M${x - 4} -22q4 4 8 0`);
    else pen.oval(INK, x + 1, pose.eyes ? -20 : -22, 2.8, mood === "excited" ? 4.5 : 3.4);
    pen.line(WHISKERS, 4.5, `M${x - 6 * side} ${-29 - lift}l${11 * side} ${-slant}`);
  }
  pen.shape(WHISKERS, "M-25 -14Q-26 18 6 26Q30 16 27 -14Q18 -6 6 -9Q-14 -4 -25 -14");
  const open = pose.mouth ?? (mood === "amused" || mood === "excited" ? 0.7 : 0);
  if (open) pen.oval("#8a3b34", 6, 1, 5, 1 + 4.5 * open);
  pen.line("#ddd5c8", 6, `M6 -8q-8 6 -16 ${2 - lift}M6 -8q8 6 16 ${2 - lift}`);
  pen.oval("#e59a7c", 7, -14, 7, 6);
}

/** @type {(pen: Pen, pose: Pose, moment: Moment) => void} The origin is the neck. */
function head(pen, pose, { plan, mind, beat }) {
  for (const side of [-1, 1]) {
    pen.oval(WHISKERS, 26 * side, -27, 9, 8);
    pen.oval(SKIN, 27 * side, -18, 6);
  }
  pen.oval(pose.turnedAway ? WHISKERS : SKIN, 0, -20, 27, 25);
  if (pose.turnedAway)
    pen.line("#d9d0c2", 2, "M-13 -24q-3 10 1 18M0 -24q-2 12 1 23M13 -24q3 9 -1 18");
  else face(pen, pose, mind.mood, beat);
  const flop = 3 * Math.sin(beat * 2.1);
  const hat = `M-26 -40Q-20 -60 -16 -68Q-28 -68 -38 ${-58 + flop}Q-34 -90 -6 -85Q16 -78 26 -40Z`;
  pen.shape(plan.tinkerer.coat, hat);
  pen.oval("#e6b23c", -38, -56 + flop, 5);
  pen.line(plan.tinkerer.coat, 8, "M-34 -37Q0 -46 35 -37");
  pen.line(WOOD.darkest, 6, "M-22 -48Q0 -53 22 -48");
  for (const x of pose.turnedAway ? [] : [-4, 13]) {
    pen.oval("#d9a03c", x, -52, 8.5);
    pen.oval("#bfe6ee", x, -52, 5.5);
    pen.oval("#ffffff", x - 2, -54, 1.6);
  }
}

/** @type {(pen: Pen, pose: Pose, moment: Moment) => void} */
function body(pen, pose, moment) {
  const { coat } = moment.plan.tinkerer;
  pen.shape(coat, "M-20 -104H20Q42 -70 38 -22Q0 -10 -38 -22Q-42 -70 -20 -104");
  if (pose.turnedAway) {
    pen.line(WOOD.light, 4, "M-36 -64H36M0 -64l-9 -7v14ZM0 -64l9 -7v14Z");
  } else {
    pen.shape(WOOD.light, "M-12 -92H20L22 -68Q33 -60 30 -26Q4 -18 -22 -26Q-24 -60 -14 -68Z");
    pen.line("#a7adb7", 3.5, "M-1 -50l-2 -9M9 -50l2 -11");
    pen.box(WOOD.middle, -9, -52, 27, 18, [2, 2, 8, 8]);
  }
  const hands = [pose.hands.slice(0, 2), pose.hands.slice(2)];
  hands.forEach(([x, y], n) => {
    const sleeve = `M${n ? 22 : -22} -92Q${n ? 40 : -42} ${y / 2 - 32} ${x} ${y}`;
    pen.line("#00000030", 16, sleeve);
    pen.line(coat, 13, sleeve);
  });
  pen.moved({ y: -102, turn: pose.nod }, () => head(pen, pose, moment));
  pose.prop?.(pen);
  for (const [x, y] of hands) pen.oval(SKIN, x, y, 7.5);
}

/** @type {(pen: Pen, moment: Moment) => void} */
function emote(pen, { mind: { mood }, beat }) {
  const y = -176 + 3 * Math.sin(beat * 4);
  if (mood === "excited") {
    pen.sparkle("#ffe27a", 42, y, 10 + 3 * Math.sin(beat * 8));
    pen.sparkle(CREAM, 56, y + 20, 6);
  } else if (mood === "uncertain") {
    pen.text(CREAM, 46, y, 28, "?");
  } else if (mood === "amused") {
    pen.text(CREAM, 48, y, 24, "♪");
  } else if (mood === "grumpy") {
    for (const [x, size] of [
      [36, 9],
      [49, 13],
      [62, 9],
    ])
      pen.oval("#5d5863", x, y - size, size);
    pen.line("#bfe6ee", 2, `M40 ${y + 5}l-2 7M50 ${y + 6}l-2 9M60 ${y + 5}l-2 7`);
  }
}

/** @param {Moment} moment */
export function poseOf({ stint, stir, now, sincePoke }) {
  if (sincePoke < STARTLED_SECONDS) return "startled";
  if (now < stint.arrives) return "walk";
  const isSpeaking = stir.remarkAt !== null && now - stir.remarkAt < WAVE_MS;
  return isSpeaking && stint.pose !== "chat" ? "wave" : stint.pose;
}

/** @type {(pen: Pen, moment: Moment) => void} */
export function drawTinkerer(pen, moment) {
  const { stint, beat, plan, sincePoke, still } = moment;
  const name = poseOf(moment);
  const pose = POSES[name](beat);
  const [x] = moment.tinkererAt;
  const looksTo = name === "walk" ? stint.spot[0] : name === "chat" ? plan.room.places.door[0] : 0;
  const step = name === "walk" ? Math.sin(beat * 9) : 0;
  const hop =
    name === "startled" && !still ? Math.sin((Math.PI * sincePoke) / STARTLED_SECONDS) : 0;

  pen.shadow(42);
  pen.moved({ y: -20 * hop, wide: looksTo < x ? -1 : 1 }, () => {
    for (const side of [-1, 1]) {
      const lifted = 5 * Math.max(0, side * step);
      pen.line(
        WOOD.darkest,
        14,
        `M${13 * side} -24L${13 * side + 9 * side * step} ${-6 - lifted}h6`,
      );
    }
    const breath = Math.sin(beat * 2) - 3 * Math.abs(step);
    pen.moved({ y: breath, turn: (pose.lean ?? 0) + 0.03 * step }, () => body(pen, pose, moment));
  });
  emote(pen, moment);
}
