// A lesson's board: the same engine and view as Explore, with few controls.

import { button, div, el, fill, iconButton, press, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { showError } from "../common/notifications.js";
import { formatCount } from "../common/numbers.js";
import { linkTo } from "../explore/persistence.js";
import { Session, RATES } from "../lab/session.js";
import { Cursor } from "../lab/cursor.js";
import { watchPointers } from "../lab/gestures.js";
import { DrawingTool } from "../lab/drawing-tool.js";
import { BoardView } from "../lab/board-view.js";
import { CellExplainer } from "../lab/cell-explanation.js";

/** @import { Spot } from "../lab/gestures.js" */
/** @import { Board, Exercise } from "../protocol.js" */

const LABEL = "The lesson's board. Shift and the arrows move the cursor, and the full stop clicks there.";

export class LessonBoard {
  session = new Session("lesson-bench");
  boardView = new BoardView(this.session, LABEL);
  /** The current exercise's listeners. @type {{ explained?(): void, reached?(generation: number): void }} */
  watcher = {};
  #draws = false;
  /** @type {Board | undefined} */
  #board;
  /** Whether frames still show the board before this one. */
  #isOpening = false;
  #choices = div("row");

  constructor() {
    const { session, boardView } = this;
    const drawingTool = new DrawingTool(boardView);
    const explainer = new CellExplainer(boardView, () => {
      this.watcher.explained?.();
      explainer.element.scrollIntoView({ block: "nearest" });
    });
    const cursor = new Cursor(boardView);
    const use = (/** @type {Spot} */ spot, isTouch = false) => {
      if (!session.scene?.hasCells) return null;
      return this.#draws ? drawingTool.press(spot, false, isTouch) : { end: () => explainer.ask(spot) };
    };
    watchPointers(boardView, { press: use, hover: (spot) => cursor.moveTo(spot) }, { isInPage: true });
    boardView.canvas.classList.add("tabbed");
    boardView.canvas.addEventListener("keydown", (event) => {
      const act = {
        Enter: () => session.toggle(),
        " ": () => session.act("advance", "1"),
        ".": () => use(cursor.spotOrMiddle)?.end?.(),
      }[event.key];
      act?.();
      if (act || cursor.takeArrow(event)) event.preventDefault();
    });

    const choose = (/** @type {boolean} */ draws) => () => {
      this.#draws = draws;
      explainer.close();
    };
    const run = button("Run", () => session.toggle(), { class: "primary run" });
    const tools = [button("Why?", choose(false), { icon: "why" }), button("Draw", choose(true), { icon: "draw" })];
    const counts = el("p", { class: "muted small grow" });
    const reset = iconButton("rewind", "Reset", () => this.#open());
    const step = iconButton("step", "Step", () => session.act("advance", "1"));
    const controls = div("row", run, step, reset, el("span", { class: "grow" }), ...tools);
    const explore = button("Open in Explore", () => this.#explore().catch(showError), { class: "quiet" });
    const parts = [
      this.#choices,
      boardView.element,
      boardView.legend,
      controls,
      explainer.element,
      div("row", counts, explore),
    ];
    this.element = div("card stack lesson-board", ...parts);

    session.on("hello", ({ isNew }) => (isNew || this.#isOpening) && this.#open());
    session.on("opened", () => (this.#isOpening = false));
    session.on("refresh", () => tools.forEach((tool, index) => press(tool, Boolean(index) === this.#draws)));
    session.on("frame", ({ generation, isRunning, timelines }) => {
      if (run.textContent !== (isRunning ? "Stop" : "Run") || !run.firstElementChild)
        fill(run, icon(isRunning ? "pause" : "play"), isRunning ? "Stop" : "Run");
      setText(counts, `Generation ${formatCount(generation)} · population ${formatCount(timelines[0].population)}`);
      if (!this.#isOpening) this.watcher.reached?.(Number(generation));
    });
  }

  /**
   * @param {Board[]} boards
   * @param {Exercise | null} task
   */
  show(boards, task) {
    const buttons = boards.map((board, index) => button(board.label, () => choose(index)));
    const choose = (/** @type {number} */ chosen) => {
      buttons.forEach((one, index) => press(one, index === chosen));
      this.#board = boards[chosen];
      this.#open();
    };
    [this.watcher, this.#draws, this.#choices.hidden] = [{}, task?.kind === "make", boards.length < 2];
    fill(this.#choices, ...buttons);
    choose(0);
  }

  #open() {
    if (!this.#board) return;
    const { start, view, rate } = this.#board;
    const fastest = RATES.length - 1;
    [this.boardView.home, this.#isOpening] = [view, true];
    this.session.speed =
      rate > RATES[fastest]
        ? fastest + Math.round(Math.log2(rate / RATES[fastest]))
        : RATES.findIndex((own) => own >= rate);
    if (this.session.connection.isOpen) this.session.open({ saved: start }).catch(showError);
  }

  async #explore() {
    const saved = await this.session.connection.ask("task", "share");
    if (saved) location.href = await linkTo(saved);
  }
}
