/** Where the pet is, from (0, 0) to (1, 1) of its room: dragged, moved by keys, or walking. */

const [PIXELS_A_SECOND, KEY_PIXELS, SLACK_PIXELS] = [110, 24, 4];
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number} value */
const within = (value) => Math.min(1, Math.max(0, value || 0));

export class Feet {
  x = 0;
  y = 1;
  dragging = false;
  heading = 0;
  /** @type {{x: number, y: number} | null} */
  goal = null;

  /**
   * @param {HTMLElement} handle
   * @param {() => [number, number]} travel How many pixels it can go, across and down.
   * @param {{onMove(): void, onPoke(): void}} listener
   */
  constructor(handle, travel, { onMove, onPoke }) {
    this.travel = travel;
    /** @type {{x: number, y: number, event: PointerEvent} | null} */
    let grip = null;
    /** @type {(from: {x: number, y: number}, right: number, down: number) => void} */
    const shift = (from, right, down) => {
      const [across, deep] = travel();
      this.x = across > 0 ? within(from.x + right / across) : this.x;
      this.y = deep > 0 ? within(from.y + down / deep) : this.y;
      this.goal = null;
      onMove();
    };
    handle.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      grip = { x: this.x, y: this.y, event };
      handle.setPointerCapture(event.pointerId);
    });
    handle.addEventListener("pointermove", ({ clientX, clientY }) => {
      if (!grip) return;
      const [right, down] = [clientX - grip.event.clientX, clientY - grip.event.clientY];
      this.dragging ||= Math.hypot(right, down) > SLACK_PIXELS;
      if (this.dragging) shift(grip, right, down);
    });
    for (const ending of ["pointerup", "pointercancel"]) {
      handle.addEventListener(ending, () => {
        if (grip && !this.dragging && ending === "pointerup") onPoke();
        [grip, this.dragging] = [null, false];
        onMove();
      });
    }
    handle.addEventListener("keydown", (event) => {
      const way = ARROWS[event.key];
      if (way) shift(this, way[0] * KEY_PIXELS, way[1] * KEY_PIXELS);
      else if (event.key === "Enter" || event.key === " ") onPoke();
      else return;
      event.preventDefault();
    });
  }

  /** @param {number} seconds Infinity arrives at once. */
  walk(seconds) {
    this.heading = 0;
    if (!this.goal || this.dragging) return;
    const [across, deep] = this.travel();
    const [right, down] = [this.goal.x - this.x, this.goal.y - this.y];
    const share = (seconds * PIXELS_A_SECOND) / Math.hypot(right * across, down * deep);
    if (share < 1) {
      [this.x, this.y] = [this.x + right * share, this.y + down * share];
      this.heading = right < 0 ? -1 : 1;
    } else [this.x, this.y, this.goal] = [this.goal.x, this.goal.y, null];
  }
}
