/** Every sound is synthesised here. Nothing plays before a gesture, or while muted. */

import { STROKE_SECONDS } from "./poses.js";

/** @import {Moment} from "./plan.d.ts" */

const FADE_SECONDS = 0.4;

/** @param {Moment} moment */
const strokeOf = ({ seconds }) => Math.floor(seconds / STROKE_SECONDS);

export class Sound {
  /** @type {{audio: AudioContext, all: GainNode, work: GainNode, purr: GainNode} | null} */
  #mixer = null;
  /** @type {Moment | null} */
  #last = null;
  #levels = "";
  muted = false;

  /** Call this from a gesture: browsers allow no sound before one. */
  wake() {
    if (this.#mixer || this.muted) return;
    const audio = new AudioContext();
    const [all, work, purr] = [0, 0, 0].map((gain) => new GainNode(audio, { gain }));
    all.connect(audio.destination);
    work.connect(all);
    purr.connect(all);
    for (const frequency of [88, 110]) {
      const hum = new OscillatorNode(audio, { frequency }); // the two beat 22 times a second
      hum.connect(purr);
      hum.start();
    }
    this.#mixer = { audio, all, work, purr };
  }

  /**
   * Make the sounds of whatever has changed since the last frame. `null` is a hidden room.
   *
   * @param {Moment | null} moment
   */
  follow(moment) {
    const last = this.#last;
    this.#last = moment ?? last;
    const mixer = this.#mixer;
    if (!mixer) return;
    const isAtWork = Boolean(
      moment?.work.rate && moment.plan.speed && moment.now >= moment.stint.arrives,
    );
    const levels = [
      moment && !this.muted ? 1 : 0,
      isAtWork ? 1 : 0,
      moment?.pip.state === "sleeping" ? 0.012 : 0,
    ];
    if (String(levels) !== this.#levels) {
      this.#levels = String(levels);
      [mixer.all, mixer.work, mixer.purr].forEach(({ gain }, n) => {
        gain.setTargetAtTime(levels[n], mixer.audio.currentTime, n ? FADE_SECONDS : 0.02);
      });
    }
    if (!moment || !last || this.muted) return;

    if (moment.things.finished > last.things.finished) {
      for (const [n, hertz] of [784, 988, 1319].entries()) {
        this.#tone(mixer.all, { hertz, after: 0.14 * n, seconds: 1.4, gain: 0.12 });
      }
    }
    if (moment.stir.pokes > last.stir.pokes) {
      this.#tone(mixer.all, { hertz: 220, to: 520, seconds: 0.18, gain: 0.2 });
    }
    if (moment.pip.state !== last.pip.state) {
      this.#tone(mixer.all, { hertz: 1760, seconds: 0.5, gain: 0.02 });
    }
    if (strokeOf(moment) !== strokeOf(last) && (isAtWork || mixer.work.gain.value > 0.05)) {
      if (moment.stint.pose === "sand") this.#rasp(mixer.work);
      else this.#tone(mixer.work, { hertz: 620, to: 180, seconds: 0.08, gain: 0.1 });
    }
  }

  close() {
    this.#mixer?.audio.close();
    this.#mixer = null;
  }

  /**
   * @param {GainNode} into
   * @param {{hertz: number, to?: number, after?: number, seconds: number, gain: number}} note
   */
  #tone(into, { hertz, to = hertz, after = 0, seconds, gain }) {
    const start = into.context.currentTime + after;
    const tone = new OscillatorNode(into.context, { frequency: hertz });
    tone.frequency.exponentialRampToValueAtTime(to, start + seconds);
    tone.connect(envelope(into, start, seconds, gain));
    tone.start(start);
    tone.stop(start + seconds);
  }

  /** @param {GainNode} into */
  #rasp(into) {
    const { context } = into;
    const buffer = context.createBuffer(1, context.sampleRate * STROKE_SECONDS, context.sampleRate);
    const samples = buffer.getChannelData(0);
    for (let n = 0; n < samples.length; n++) {
      samples[n] = (Math.random() - 0.5) * 0.05 * Math.sin((2 * Math.PI * n) / samples.length) ** 2;
    }
    const noise = new AudioBufferSourceNode(context, { buffer });
    noise
      .connect(new BiquadFilterNode(context, { type: "bandpass", frequency: 2400 }))
      .connect(into);
    noise.start();
  }
}

/** @type {(into: GainNode, start: number, seconds: number, peak: number) => GainNode} */
function envelope(into, start, seconds, peak) {
  const node = new GainNode(into.context, { gain: 0 });
  node.gain.setValueAtTime(0, start).linearRampToValueAtTime(peak, start + 0.008);
  node.gain.exponentialRampToValueAtTime(0.0001, start + seconds);
  node.connect(into);
  return node;
}
