/** What reaches somebody who is not looking: markers, notifications, and lines read aloud. */

import { recall, remember } from "../shared/storage.js";
import { Markers, wordsFor } from "./news.js";
import { isOn } from "./switches.js";

/** @import {Line} from "./line.js" */

export class Herald {
  /** @type {Set<string>} */
  #heard = new Set();

  /** @param {Line} line */
  constructor(line) {
    this.line = line;
    this.markers = new Markers(line.now);
  }

  /** @param {boolean} isWatched */
  take(isWatched) {
    const { snapshot } = this.line;
    if (!snapshot) return;
    const mayInterrupt = !isOn("focus") && !snapshot.quietHours?.isNow;
    const { pendingOwnerItem: question, expression } = snapshot;
    const news = this.markers.take(snapshot, isWatched).map((it) => [it.id, wordsFor(it)]);
    if (question && this.#isNew(question.questionId)) {
      news.push([question.questionId, question.title]);
    }
    const mayNotify = isOn("notify") && globalThis.Notification?.permission === "granted";
    for (const [tag, body] of mayInterrupt && mayNotify && !isWatched ? news : []) {
      new Notification("Clankie", { body, tag });
    }
    if (expression?.text && this.#isNew(expression.id) && mayInterrupt && isOn("aloud")) {
      this.#readAloud(expression.id, expression.text);
    }
  }

  /** @param {string} id */
  #isNew(id) {
    return !this.#heard.has(id) && Boolean(this.#heard.add(id));
  }

  /**
   * @param {string} id
   * @param {string} text
   */
  #readAloud(id, text) {
    if (!globalThis.speechSynthesis || recall("pet.spoken") === id) return; // by another window's pet
    remember("pet.spoken", id);
    const utterance = new SpeechSynthesisUtterance(text);
    utterance.onstart = () => this.line.send({ op: "voice", speaking: true });
    utterance.onend = utterance.onerror = () => this.line.send({ op: "voice", speaking: false });
    speechSynthesis.speak(utterance);
  }
}
