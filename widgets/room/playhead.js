/** Plays a plan by the browser's own clock, so the room lives on while Python is busy. */

import { positionOn } from "./flight.js";

/** @import {Entries, Moment, Plan, Point} from "./plan.d.ts" */

const BLEND_SECONDS = 0.6;

/**
 * @template {{at: number}} Entry
 * @param {Entry[]} track
 * @param {number} now
 */
function entryAt(track, now) {
  const next = track.findIndex(({ at }) => at > now);
  return track[next < 0 ? track.length - 1 : Math.max(0, next - 1)];
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
function between(from, to, share) {
  return /** @type {Point} */ (from.map((each, axis) => each + share * (to[axis] - each)));
}

/**
 * @param {Entries["stint"]} stint
 * @param {number} now
 */
function tinkererAt({ origin, spot, since, arrives }, now) {
  return now < arrives ? between(origin, spot, (now - since) / (arrives - since)) : spot;
}

export class Playhead {
  /** @type {Plan | null} */
  plan = null;
  #receivedAt = 0;
  #pokedAt = -Infinity;
  /** @type {Moment | null} The last frame before the plan was replaced. */
  #before = null;

  /**
   * @param {Plan | null} plan
   * @param {number} seconds
   */
  receive(plan, seconds) {
    this.#before = this.moment(seconds, false);
    this.plan = plan;
    this.#receivedAt = seconds;
    const pokes = plan?.tracks.stir[0].pokes ?? 0;
    if (this.#before && pokes > this.#before.stir.pokes) this.#pokedAt = seconds;
  }

  /**
   * @param {number} seconds
   * @param {boolean} still
   * @returns {Moment | null}
   */
  moment(seconds, still) {
    const { plan } = this;
    if (!plan) return null;
    const age = seconds - this.#receivedAt;
    const now = plan.at + 1000 * age * plan.speed;
    const entries = /** @type {Entries} */ (
      /** @type {unknown} */ (
        Object.fromEntries(
          Object.entries(plan.tracks).map(([name, track]) => [
            name,
            entryAt(/** @type {{at: number}[]} */ (track), now),
          ]),
        )
      )
    );
    const pipAt = positionOn(entries.pip.route, now, plan.familiar.flight);

    // A new plan blends from where Pip was drawn: the gap between the two closes smoothly.
    const left = still ? 0 : Math.max(0, 1 - age / BLEND_SECONDS);
    if (this.#before && left) {
      const start = positionOn(plan.tracks.pip[0].route, plan.at, plan.familiar.flight);
      for (const [axis, was] of this.#before.pipAt.entries()) {
        pipAt[axis] += (was - start[axis]) * left * left * (3 - 2 * left);
      }
    }
    return {
      ...entries,
      plan,
      now,
      seconds,
      still,
      pipAt,
      beat: still ? 0.3 : seconds,
      friendship: Math.floor(
        plan.friendship + ((now - plan.at) * plan.friendshipPerMinute) / 60_000,
      ),
      tinkererAt: tinkererAt(entries.stint, now),
      sincePoke: seconds - this.#pokedAt,
    };
  }
}
