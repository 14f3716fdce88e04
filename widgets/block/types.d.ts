import type { Bytes } from "../shared/traits.js";

export type Point = [number, number];
/** In tiles: east, south and up. */
export type Spot = [number, number, number];

export interface SentTracks {
  people: Bytes;
  stretches: Bytes;
  /** A frame is a position, and the direction that it faces. */
  places: { kind: string; frame: [number, number, number, number] }[];
  ways: Point[][];
  courtyard: Point;
  gathering: [number, number];
}

export interface Props {
  activities: string[];
  /** An SVG path, its colour or the part of a look that gives it, and its opacity. */
  shapes: [string, string, number][];
  figures: Record<string, number[]>;
  /** Each with its darker shade, for sleeves. */
  colours: [string, string][];
  lamps: Point[];
  room: {
    depth: number;
    storey: number;
    stove: Point;
    table: Point;
    counter: Point;
    tables: Point[];
  };
}

export interface Shot {
  width: number;
  height: number;
  /** Pixels for a tile, and the size of a label. */
  scale: number;
  text_size: number;
  /** The pixel of the origin, and how far a tile east, south and up moves from it. */
  axes: [Point, Point, Point, Point];
  floor: number;
  /** Then it shows the evening's beginning, wherever the clock stands. */
  is_preview: boolean;
  picked: number;
  name: string;
  caption: string;
}

export interface State {
  shortcuts: string[];
  description: string;
  clock: string;
  props: Props;
  tracks: SentTracks | Record<string, never>;
  shot: Shot | Record<string, never>;
}
