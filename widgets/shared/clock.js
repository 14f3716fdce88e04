/**
 * A playback's clock. All the widgets of a screen find the same one by its ID.
 *
 * It sends the event "tick" for each whole minute and each change, and "command" when the change
 * was the user's, or was the end.
 *
 * @typedef {{minute?: number, isPlaying?: boolean, speed?: number}} Change
 */

const DAY = 1440;

/** @type {Map<string, Clock>} */
const clocks = new Map();

/** @param {string} id */
export function clockOf(id) {
  const clock = clocks.get(id) ?? new Clock();
  clocks.set(id, clock);
  return clock;
}

/** @param {string} id */
export function forgetClock(id) {
  clocks.get(id)?.set({ isPlaying: false });
  clocks.delete(id);
}

/** Such as 18:05. @param {number} minute */
export function timeOfDay(minute) {
  const whole = Math.floor(minute) % DAY;
  return [Math.floor(whole / 60), whole % 60].map((e) => String(e).padStart(2, "0")).join(":");
}

export class Clock extends EventTarget {
  first = 0;
  last = DAY;
  speed = 1; // minutes in each second
  isPlaying = false;
  /** Whether it stands at the end because it was played or skipped there. */
  hasFinished = false;
  #minute = 0;
  #setAt = 0;
  #timer = 0;

  get minute() {
    const played = this.isPlaying ? (performance.now() - this.#setAt) / 1000 : 0;
    return Math.min(Math.max(this.#minute + played * this.speed, this.first), this.last);
  }

  /** @param {Change} change */
  set({ minute = this.minute, isPlaying = this.isPlaying, speed = this.speed }) {
    Object.assign(this, { isPlaying, speed });
    [this.#minute, this.#setAt] = [minute, performance.now()];
    this.#tick();
  }

  /** @param {Change} change */
  command(change, hasFinished = false) {
    this.hasFinished = hasFinished;
    this.set(change);
    this.dispatchEvent(new Event("command"));
  }

  toggle() {
    const minute = this.minute < this.last ? this.minute : this.first;
    this.command({ minute, isPlaying: !this.isPlaying });
  }

  finish() {
    this.command({ minute: this.last, isPlaying: false }, true);
  }

  /** Call back now, and on every tick. @param {() => void} listener @param {AbortSignal} signal */
  watch(listener, signal) {
    this.addEventListener("tick", listener, { signal });
    listener();
  }

  #tick() {
    clearTimeout(this.#timer);
    if (this.isPlaying && this.minute >= this.last) return this.finish();
    this.dispatchEvent(new Event("tick"));
    const untilNext = (1000 * (1 - (this.minute % 1))) / this.speed;
    if (this.isPlaying) this.#timer = window.setTimeout(() => this.#tick(), untilNext + 1);
  }
}
