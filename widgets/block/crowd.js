/** Where each resident is to be seen in one minute, and in what pose. */

import { along, stretchAt } from "./tracks.js";

/** @import {Person, Stretch, Tracks} from "./tracks.js" */
/** @import {Point, Props, Spot} from "./types.d.ts" */

/**
 * @typedef {{person: Person, doing: Stretch}} Member
 * @typedef {{kind: keyof typeof FEW, frame: number[], isHome: boolean, members: Member[]}} Group
 * @typedef {{person: Person, spot: Spot, pose: string, heading: number[]}} Figure
 */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const ALL_SHOWN = 30; // with more residents, each group shows a few and a count

// People who share a patch of the picture: how many are drawn, and what the count calls them.
const FEW = {
  work: { most: 24, words: "at work" },
  walking: { most: 48, words: "" },
  courtyard: { most: 18, words: "in the courtyard" },
  queue: { most: 8, words: "queueing" },
  inside: { most: 8, words: "inside" },
  elsewhere: { most: 5, words: "" }, // in or above a room, on a floor that is not in view
};
/** @type {Record<string, string>} */
const POSES = { cook: "cook", shift: "cook", eat: "eat", shop: "carry", courtyard: "cheer" };

/** @param {number[]} frame @param {number[]} offset Across, and forward. @returns {Spot} */
function spotIn([x, y, east, south], [across, forward], up = 0) {
  return [x + across * south + forward * east, y + forward * south - across * east, up];
}

/** @param {Point} table @param {number} seat @param {number} seats */
function seatAt([x, y], seat, seats) {
  const angle = (2 * Math.PI * seat) / Math.max(seats, 3) - Math.PI / 2;
  return [x + 0.92 * Math.cos(angle), y + 0.92 * Math.sin(angle)];
}

export class Crowd {
  /** @type {Figure[]} */
  #still = [];
  /** @type {Member[]} */
  #walkers = [];
  /** Written where there are more people than are drawn. @type {[Spot, string][]} */
  counts = [];
  /** How many are doing each activity. @type {Map<string, number>} */
  activities = new Map();

  /**
   * @param {Tracks} tracks @param {Props["room"]} room
   * @param {{floor: number, picked: number}} shot @param {number} minute
   */
  constructor(tracks, room, { floor, picked }, minute) {
    this.tracks = tracks;
    this.room = room;
    this.floor = floor;
    this.minute = minute;
    this.isLarge = tracks.people.length > ALL_SHOWN;
    for (const group of this.#groups()) this.#add(group, picked);
  }

  #groups() {
    /** @type {Map<string, Group>} */
    const groups = new Map();
    for (const person of this.tracks.people) {
      const doing = stretchAt(person, this.minute);
      this.activities.set(doing.activity, (this.activities.get(doing.activity) ?? 0) + 1);
      const place = doing.activity === "walk" ? null : this.tracks.places[doing.where];
      const kind = place ? this.#kindOf(person, doing, place.kind) : "walking";
      const [frame, isHome] = [place?.frame ?? [], place?.kind === "home"];
      const key = `${kind} ${frame[0]} ${frame[1]}`;
      if (!groups.has(key)) groups.set(key, { kind, frame, isHome, members: [] });
      groups.get(key)?.members.push({ person, doing });
    }
    return groups.values();
  }

  /** @param {Person} person @param {Stretch} doing @param {string} place */
  #kindOf(person, doing, place) {
    if (place === "work" || place === "courtyard") return place;
    if (place === "shop" || doing.activity === "queue") return "queue";
    return (place === "home" ? person.floor : 0) === this.floor ? "inside" : "elsewhere";
  }

  /** @param {Group} group @param {number} picked */
  #add(group, picked) {
    const { kind, members } = group;
    if (kind === "queue" || kind === "courtyard") {
      members.sort((a, b) => a.doing.start - b.doing.start || a.person.turn - b.person.turn);
    }
    const isRoomy = !this.isLarge && kind !== "elsewhere" && kind !== "work";
    const shown = members.slice(0, isRoomy ? members.length : FEW[kind].most);
    const hidden = members.slice(shown.length);
    shown[shown.length - 1] =
      hidden.find((each) => each.person.number === picked) ?? shown[shown.length - 1];
    if (kind === "walking") {
      this.#walkers = shown;
      return;
    }
    for (const [index, { person, doing }] of shown.entries()) {
      const [spot, heading] = this.#place(group, shown, index);
      const pose = kind === "elsewhere" ? "badge" : (POSES[doing.activity] ?? "stand");
      this.#still.push({ person, spot, pose, heading });
    }
    if (kind === "work" || hidden.length) {
      const { words } = FEW[kind];
      const count = (words ? members : hidden).length.toLocaleString("en");
      this.counts.push([this.#countSpot(group), words ? `${count} ${words}` : `+${count}`]);
    }
  }

  /** @param {Group} group @returns {Spot} */
  #countSpot({ kind, frame }) {
    if (kind === "work") return spotIn(frame, [-6.4, 0]);
    if (kind === "courtyard") return spotIn(frame, [0, 3.4]);
    const [x, y, z] = this.#still[this.#still.length - 1].spot;
    return kind === "elsewhere" ? [x + 1.2, y, z] : [x + 2, y, z - 0.5];
  }

  /**
   * @param {Group} group @param {Member[]} shown @param {number} index
   * @returns {[Spot, number[]]} Where they are, and the way that they look.
   */
  #place({ kind, frame, isHome }, shown, index) {
    const [row, column, ahead] = [Math.floor(index / 8), index % 8, [0, 0]];
    const up = this.floor ? this.room.storey : 0;
    switch (kind) {
      case "work":
        return [spotIn(frame, [column * 0.95 - 3.5 + (row % 2) * 0.4, row * 0.9 - 0.8]), ahead];
      case "courtyard": {
        const radius = Math.sqrt(2.2 + Math.min(0.52, 9.5 / shown.length) * index);
        const [x, y] = [Math.cos, Math.sin].map((part) => radius * part(GOLDEN_ANGLE * index));
        return [spotIn(frame, [x, y]), [-x, -y]];
      }
      case "queue": {
        const across = (row % 2 ? 7 - column : column) * 0.85 - 2;
        return [spotIn(frame, [across, this.room.depth / 2 + 1.5 + row]), ahead];
      }
      case "inside":
        return [spotIn(frame, this.#indoors(isHome, shown, index), up), ahead];
      default: {
        const x = frame[0] + (index - (shown.length - 1) / 2) * 0.85;
        return [[x, frame[1], up + (this.floor ? -1.9 : 1.9)], ahead];
      }
    }
  }

  /** @param {boolean} isHome @param {Member[]} shown @param {number} index */
  #indoors(isHome, shown, index) {
    const [{ person, doing }, { stove, table, tables, counter }] = [shown[index], this.room];
    if (isHome) return doing.activity === "cook" ? stove : seatAt(table, person.seat, person.seats);
    if (doing.activity === "shop") return [(index % 4) - 1.5, Math.floor(index / 4) * 0.7 - 0.5];
    if (doing.activity !== "eat") return counter;
    const diners = shown.filter((each) => each.doing.activity === "eat");
    const seat = diners.indexOf(shown[index]);
    return seatAt(tables[seat % 2], Math.floor(seat / 2), Math.ceil(diners.length / 2));
  }

  /** @param {number} moment Within this crowd's minute. @returns {Figure[]} */
  figuresAt(moment) {
    const walkers = this.#walkers.map(({ person, doing }) => {
      const share = Math.min((moment - doing.start) / (doing.end - doing.start), 0.99);
      const way = this.tracks.ways[doing.where];
      const [[x, y], [nextX, nextY]] = [along(way, share), along(way, share + 0.01)];
      const aside = GOLDEN_ANGLE * person.turn; // so that those who walk together can be told apart
      /** @type {Spot} */
      const spot = [x + 0.45 * Math.cos(aside), y + 0.45 * Math.sin(aside), 0];
      const pose = doing.isCarrying ? "carry" : "walk";
      return { person, spot, pose, heading: [nextX - x, nextY - y] };
    });
    return [...this.#still, ...walkers];
  }
}
