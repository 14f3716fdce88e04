/** Everything that moves: the people, the fire and the lamps. */

import { Sprites } from "./sprites.js";

/** @import {Crowd, Figure} from "./crowd.js" */
/** @import {Props, Shot} from "./types.d.ts" */

/** @typedef {{minute: number, seconds: number, dusk: number}} Moment */

const [INK, PAPER, ACCENT, GLOW] = ["#3d2f2a", "#fffaf0", "#b4492d", "#ffd98a"];
const [TOMATO, GAIN] = ["#d9503c", "#1b74a8"];

export class Life {
  /** Where each resident can be tapped, by their number. @type {Map<number, number[]>} */
  targets = new Map();

  /** @param {HTMLCanvasElement} canvas @param {Props} props */
  constructor(canvas, props) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.lamps = props.lamps;
    this.sprites = new Sprites(props);
  }

  /** @param {Shot} shot @param {Crowd} crowd @param {Moment} moment @param {number} ratio */
  paint(shot, crowd, moment, ratio) {
    const [{ context }, { canvas }] = [this, this.context];
    const [width, height] = [shot.width, shot.height].map((each) => Math.round(each * ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.clearRect(0, 0, width, height);
    const pen = new Pen(context, shot, ratio);
    this.#light(pen, crowd, moment);

    const tall = Math.max(shot.scale * (crowd.isLarge ? 1.15 : 1.4), 15) * ratio;
    const nearness = (/** @type {Figure} */ { spot: [x, y], pose }) =>
      pen.pixel([x, y, 0])[1] + (pose === "badge" ? 1e6 : 0);
    const figures = crowd.figuresAt(moment.minute).sort((a, b) => nearness(a) - nearness(b));
    this.targets.clear();
    for (const figure of figures) {
      const middle = this.#person(pen, figure, tall, moment, figure.person.number === shot.picked);
      this.targets.set(figure.person.number, middle);
    }
    for (const { person } of figures) {
      const [x, y] = this.targets.get(person.number) ?? [];
      const at = [x + 0.3 * tall, y - 0.45 * tall];
      if (moment.minute >= person.reachedAt) pen.verdict(at, 0.2 * tall, true);
      else if (moment.minute >= crowd.tracks.gathering[1]) pen.verdict(at, 0.24 * tall, false);
    }
    for (const [spot, text] of crowd.counts) pen.label(text, pen.pixel(spot), INK, PAPER);
    const [x, y] = this.targets.get(shot.picked) ?? [-1e3, 0];
    pen.label(shot.name, [x, y - 0.7 * tall - shot.text_size * ratio], PAPER, ACCENT);
  }

  /**
   * @param {Pen} pen @param {Figure} figure @param {number} tall
   * @param {Moment} moment @param {boolean} isPicked
   */
  #person(pen, { person, spot, pose, heading }, tall, { seconds }, isPicked) {
    const [[x, y], isBadge] = [pen.pixel(spot), pose === "badge"];
    if (isPicked && isBadge) pen.oval([x, y], 0.42 * tall, ACCENT);
    else if (isPicked) {
      pen.oval([x, y], 0.46 * tall, ACCENT, 0.52);
      pen.oval([x, y], 0.36 * tall, PAPER, 0.47);
    }
    const tempo = pose === "walk" || pose === "carry" ? 5 : 1.8;
    const beat = isBadge ? 0 : Math.floor(seconds * tempo + person.turn * 0.37) % 2;
    const isMirrored = pen.pixel([heading[0], heading[1], 0])[0] < pen.pixel([0, 0, 0])[0];
    const which = { figure: `${pose} ${beat}`, look: person.look, isMirrored };
    this.sprites.draw(this.context, which, [x, y], tall);
    return [x, isBadge ? y : y - tall / 2];
  }

  /** @param {Pen} pen @param {Crowd} crowd @param {Moment} moment */
  #light(pen, { tracks: { courtyard, gathering } }, { minute, seconds, dusk }) {
    const [{ context }, [x, y]] = [this, courtyard];
    for (const [east, south] of dusk ? this.lamps : []) {
      const at = pen.pixel([x + east, y + south, 2]);
      context.globalAlpha = 0.3 * dusk;
      for (const radius of [0.9, 0.5]) pen.oval(at, radius * pen.tile, GLOW);
      context.globalAlpha = 1;
      pen.oval(at, 0.19 * pen.tile, GLOW);
    }
    if (minute < gathering[0] || minute >= gathering[1]) return;
    context.globalAlpha = 0.13;
    for (const radius of [3.6, 2.6, 1.6]) {
      pen.oval(pen.pixel([x, y, 0]), radius * pen.tile, GLOW, pen.tilt);
    }
    context.globalAlpha = 1;
    const [foot, flicker] = [pen.pixel([x, y, 0.25]), Math.sin(seconds * 9) * 0.08];
    const flame = [-0.3, 0.1, -0.42, -0.25, flicker, -1 - flicker, 0.42, -0.25, 0.3, 0.1];
    pen.trace(flame, foot, pen.tile, TOMATO).fill();
    pen.trace(flame, foot, 0.62 * pen.tile, GLOW).fill();
  }
}

/** Draws in the canvas's own pixels. */
class Pen {
  /** @param {CanvasRenderingContext2D} context @param {Shot} shot @param {number} ratio */
  constructor(context, shot, ratio) {
    this.context = context;
    this.tile = shot.scale * ratio;
    this.textSize = shot.text_size * ratio;
    this.axes = shot.axes.map(([x, y]) => [x * ratio, y * ratio]);
    this.tilt = Math.hypot(shot.axes[1][1], shot.axes[2][1]) / shot.scale;
  }

  /** @param {number[]} spot */
  pixel([x, y, z]) {
    const [origin, east, south, up] = this.axes;
    return [0, 1].map((at) => origin[at] + x * east[at] + y * south[at] + z * up[at]);
  }

  /** @param {number[]} centre @param {number} radius @param {string} colour */
  oval([x, y], radius, colour, squash = 1) {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
    this.context.fill();
  }

  /** @param {number[]} points @param {number[]} at @param {number} size @param {string} colour */
  trace(points, [x, y], size, colour) {
    const { context } = this;
    context.fillStyle = context.strokeStyle = colour;
    context.beginPath();
    for (let n = 0; n < points.length; n += 2) {
      context.lineTo(x + points[n] * size, y + points[n + 1] * size);
    }
    return context;
  }

  /** A tick or a cross. @param {number[]} at @param {number} radius @param {boolean} isGood */
  verdict(at, radius, isGood) {
    this.oval(at, radius, isGood ? GAIN : ACCENT);
    this.context.lineWidth = radius / 3;
    const sign = isGood ? [-1, 0, -0.3, 0.7, 1, -0.7] : [-1, -1, 1, 1, 0, 0, 1, -1, -1, 1];
    this.trace(sign, at, radius * (isGood ? 0.52 : 0.42), PAPER).stroke();
  }

  /** @param {string} text @param {number[]} at @param {string} ink @param {string} paper */
  label(text, [x, wanted], ink, paper) {
    const { context, textSize } = this;
    if (x < 0 || x > context.canvas.width) return;
    context.font = `600 ${Math.round(textSize)}px system-ui, sans-serif`;
    [context.textAlign, context.textBaseline] = ["center", "middle"];
    const [width, height] = [context.measureText(text).width + 1.3 * textSize, 1.65 * textSize];
    const middle = Math.min(Math.max(x, width / 2 + 2), context.canvas.width - width / 2 - 2);
    const y = wanted > -height ? Math.max(wanted, height / 2 + 2) : wanted;
    context.fillStyle = paper;
    context.beginPath();
    context.roundRect(middle - width / 2, y - height / 2, width, height, height / 2);
    context.fill();
    context.fillStyle = ink;
    context.fillText(text, middle, y + 0.5);
  }
}
