// A step's exercise. The server judges each attempt, and the browser keeps the latest answer.

import { button, div, el, fill, iconButton, press } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { browser } from "../common/storage.js";
import { finish } from "./progress.js";
import { withBold } from "./text.js";

/** @import { Frame } from "../lab/session.js" */
/** @import { Action, Exercise, Verdict } from "../protocol.js" */
/** @import { LessonBoard } from "./board.js" */

/** @typedef {{ option: number | null, verdict: Verdict | null, finishedBoards: number[] }} Answer */

export class ExerciseCard {
  #key;
  #task;
  #board;
  /** @type {Answer} */
  #answer;
  #verdict = el("p", { class: "verdict", role: "status" });
  /** @type {HTMLElement[]} */
  #options = [];
  /** How far this run of the board has got toward the generation that is to be reached. */
  #stage = /** @type {"before" | "stopping" | "judged"} */ ("before");

  /**
   * @param {string} key The step's.
   * @param {Exercise} task
   * @param {LessonBoard} board
   */
  constructor(key, task, board) {
    this.#key = key;
    this.#task = task;
    this.#board = board;
    this.#answer = { option: null, verdict: null, finishedBoards: [], ...browser.get(`lesson-answer.${key}`) };
    const offer = (/** @type {Action} */ action) => () => this.attempt(action).catch(showError);
    if (task.kind === "choose") this.#options = task.options.map((words, choose) => button(words, offer({ choose })));
    const check = this.#hasCheck && button("Check", offer("check"), { icon: "check" });
    const heading = el("h3", {}, task.kind === "choose" ? "A question" : "Try it");
    const toBoard = iconButton("down", "Go to the board", () => {
      // The prompt may be stuck to the bottom of the screen, so its own place is found from the board's.
      board.element.style.scrollMarginTop = `${prompt.offsetHeight + 12}px`;
      board.element.scrollIntoView();
      board.boardView.canvas.focus({ preventScroll: true });
    });
    const prompt = div("task-prompt", toBoard, heading, el("p", {}, ...withBold(task.prompt)));
    const controls = (check || this.#options.length > 0) && div("row", check, ...this.#options);
    this.element = div("task", prompt, div("task-answer", controls, this.#verdict));
    board.exercise = this;
    this.#show();
  }

  get #hasCheck() {
    return ["find", "still-life", "copy"].includes(this.#task.kind);
  }

  get #isRight() {
    return this.#answer.verdict?.outcome === "right";
  }

  /** The cell that the hint is about. */
  get outlinedCell() {
    return this.#answer.verdict?.cell;
  }

  /** @param {Action} action */
  async attempt(action) {
    const feedback = await this.#board.session.attempt(action, () => this.#answer.finishedBoards);
    const isPick = typeof action === "object" && "pick" in action;
    // Once the right cell has been found, the learner may ask about any other.
    if (!feedback?.verdict || (isPick && this.#isRight)) return feedback;
    const { verdict } = feedback;
    const option = typeof action === "object" && "choose" in action ? action.choose : null;
    const finishedBoards = new Set(this.#answer.finishedBoards);
    if (verdict.outcome !== "wrong" && option === null) finishedBoards.add(this.#board.chosen);
    this.#update({ option, verdict, finishedBoards: [...finishedBoards] });
    if (this.#isRight) finish(this.#key);
    // The explanation of a cell comes in above it first.
    requestAnimationFrame(() => this.#verdict.scrollIntoView({ block: "nearest" }));
    return feedback;
  }

  /**
   * Stops a run at the generation that is to be reached, so that the board shows what the verdict is about.
   * @param {Frame} frame
   */
  watch({ generation, span, isRunning, goal }) {
    const isDone = this.#isRight || this.#answer.finishedBoards.includes(this.#board.chosen);
    if (this.#task.kind !== "reach" || isDone) return;
    if (Number(generation) < this.#task.generation) this.#stage = "before";
    else if (this.#stage === "judged" || goal) return;
    else if (!isRunning) {
      this.#stage = "judged";
      this.attempt("check").then((feedback) => feedback || (this.#stage = "before"), showError);
    } else if (this.#stage === "before") {
      this.#stage = "stopping";
      this.#board.session.act("goTo", String(Math.max(this.#task.generation, Number(span[0]))));
    }
  }

  /**
   * Removes a verdict that the change could make untrue. The step stays finished.
   * @param {"edit" | "run" | "reset" | "board"} change
   */
  noteChange(change) {
    const [{ kind }, outcome] = [this.#task, this.#answer.verdict?.outcome];
    if (change === "board") this.#stage = "before";
    const isStale = {
      wrong: kind !== "reach" || change !== "run",
      partial: change !== "run",
      right: change === "edit" || (change === "reset" && kind !== "explain"),
    };
    if (kind === "choose" || !outcome || !isStale[outcome]) return;
    // The exercise can then be done again on this board, from its start.
    const isRedone = outcome !== "wrong" && change !== "board";
    if (isRedone) this.#stage = "judged";
    const finishedBoards = this.#answer.finishedBoards.filter((board) => !isRedone || board !== this.#board.chosen);
    this.#update({ option: null, verdict: null, finishedBoards });
  }

  /** @param {Answer} answer */
  #update(answer) {
    this.#answer = answer;
    browser.set(`lesson-answer.${this.#key}`, answer);
    this.#show();
  }

  #show() {
    const { option, verdict, finishedBoards } = this.#answer;
    this.#options.forEach((one, index) => press(one, index === option));
    fill(this.#verdict, ...withBold(verdict?.message ?? ""));
    this.element.dataset.outcome = verdict?.outcome ?? "";
    this.#board.markBoards(finishedBoards);
    this.#board.session.refresh();
  }
}
