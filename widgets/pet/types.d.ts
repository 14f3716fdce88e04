export type Mood = "needs_you" | "thinking" | "in_voice" | "playing" | "leading" | "idle";
export type Face = "needs_you" | "error" | "new_message" | "working" | "voice";
export type Box = [x: number, y: number, width: number, height: number];

export interface Question {
  questionId: string;
  title: string;
  /** Empty for free text; missing if it is answered in a cell. */
  choices?: string[];
}
export interface Expression {
  id: string;
  expiresAt: string;
  kind: "emote" | "say" | "move";
  animation?: string;
  text?: string;
  x?: number;
  y?: number;
}
export interface Outcome {
  id: string;
  label: string;
  result: "finished" | "failed" | "stopped" | "lost";
  seconds: number;
  at: string;
}
export interface Snapshot {
  cursor: string;
  mood: Mood;
  detail: string;
  since: string | null;
  activeSeats: number;
  pendingOwnerItem?: Question;
  expression?: Expression;
  beats?: { id: string; kind: "hire" | "worker_report" }[];
  activities?: { label: string; since: string | null }[];
  face?: Face;
  outcomes?: Outcome[];
  quietHours?: { start: string; end: string; isNow: boolean };
}

export interface Cel {
  source: Box;
  offset: [number, number];
  ms: number;
  screen: Box | null;
}
export interface Sheet {
  picture: string;
  size: [number, number];
  cels: Cel[];
  animations: Record<string, number[]>;
}

/** What bears on the rules besides the snapshot. */
export interface Conditions {
  visible: boolean;
  focus: boolean;
  reducedMotion: boolean;
  dragging: boolean;
  /** The way that it is walking: -1, 0 or 1. */
  heading: number;
}
/** What to draw: an animation, so many milliseconds in. */
export interface Pose {
  animation: string;
  ms: number;
  face: Face | null;
  minis: number;
}

export interface State {
  sheet: Sheet;
  notice: string;
  token: string;
  port: number;
  route: string;
  snapshot: Snapshot;
  css: string;
}
export type PetModel = import("../shared/model.d.ts").Model<State> & {
  widget_manager?: {
    kernel?: {
      statusChanged?: {
        connect(slot: (sender: unknown, status: string) => void): void;
        disconnect(slot: (sender: unknown, status: string) => void): void;
      };
    };
  };
};
