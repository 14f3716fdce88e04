/** The part of anywidget's model that these widgets use. */
export interface Model<State> {
  get<Key extends keyof State>(key: Key): State[Key];
  send(message: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
  on(event: string, callback: (...values: never[]) => void): void;
  off(event: string, callback: (...values: never[]) => void): void;
}
