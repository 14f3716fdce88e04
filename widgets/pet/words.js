/** The words beside the pet: a question, a bubble, the strip and the markers. None takes focus. */

import { add, write } from "../shared/dom.js";
import { stripOf, wordsFor } from "./news.js";

/** @import {Line} from "./line.js" */
/** @import {Markers} from "./news.js" */
/** @import {Expression, Question} from "./types.d.ts" */

const FADE_MS = 400;

export class Words {
  #asked = "";
  #marked = "";

  /**
   * @param {HTMLElement} parent
   * @param {Line} line
   * @param {Markers} markers
   */
  constructor(parent, line, markers) {
    this.line = line;
    this.markers = markers;
    const spoken = Object.assign(add(parent, "div", "pet-spoken"), { ariaLive: "polite" });
    this.question = add(spoken, "form", "pet-question");
    this.bubble = add(spoken, "p", "pet-bubble");
    this.marks = Object.assign(add(parent, "div", "pet-markers"), { ariaLive: "polite" });
    this.strip = add(parent, "div", "pet-strip");
    this.lost = Object.assign(add(parent, "p", "pet-lost"), { role: "status" });
  }

  /** @param {Expression | null} expression */
  update(expression) {
    const { snapshot, now } = this.line;
    write(this.bubble, expression?.text ?? "");
    const left = Date.parse(expression?.expiresAt ?? "") - now;
    this.bubble.classList.toggle("pet-fading", left < FADE_MS);
    write(this.lost, snapshot ? "" : "Cannot reach the lab");
    const items = stripOf(snapshot, now);
    while (this.strip.children.length > items.length) this.strip.lastElementChild?.remove();
    items.forEach(({ label, time }, n) => {
      const item = this.strip.querySelectorAll("span")[n] ?? add(this.strip, "span", "");
      write(item, label);
      if (item.dataset.time !== time) item.dataset.time = time;
    });
    this.#ask(snapshot?.pendingOwnerItem);
    this.#mark();
  }

  #mark() {
    const outcomes = [...this.markers.kept.values()];
    const ids = outcomes.map(({ id }) => id).join();
    if (ids === this.#marked) return;
    this.#marked = ids;
    this.marks.replaceChildren();
    for (const outcome of outcomes) {
      const marker = add(this.marks, "button", `pet-${outcome.result}`, wordsFor(outcome));
      marker.title = "Dismiss";
      marker.addEventListener("click", () => {
        this.markers.dismiss(outcome);
        this.#mark();
      });
    }
  }

  /** @param {Question | undefined} question */
  #ask(question) {
    if ((question?.questionId ?? "") === this.#asked) return;
    this.#asked = question?.questionId ?? "";
    this.question.replaceChildren();
    if (!question) return;
    const { questionId, title, choices } = question;
    add(this.question, "p", "", title);
    const row = add(this.question, "div", "pet-row");
    const refusal = add(this.question, "p", "pet-refusal");
    const typed = choices?.length === 0 ? add(row, "input", "") : null;
    if (typed) Object.assign(typed, { ariaLabel: "Your answer", maxLength: 2000 });
    for (const label of typed ? ["Answer"] : (choices ?? ["Show me"])) {
      add(row, "button", "", label).value = label;
    }
    this.question.onsubmit = async (event) => {
      event.preventDefault();
      const answer = typed?.value ?? /** @type {HTMLButtonElement} */ (event.submitter).value;
      write(
        refusal,
        choices ? await this.line.send({ op: "answer", questionId, answer }) : point(),
      );
    };
  }
}

/** Go to the cell that is waiting for `input()`, or else say why not. */
function point() {
  const box = [...document.querySelectorAll("input.jp-Stdin-input")].find((it) => it.clientWidth);
  if (!(box instanceof HTMLElement)) return "It is in another window, or out of view.";
  box.scrollIntoView({ block: "center" });
  box.focus();
  return "";
}
