// A lesson's board: the same engine and view as Explore, with few controls.

import { button, div, el, fill, press, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { notify, showError } from "../common/notifications.js";
import { formatCount } from "../common/numbers.js";
import { themeColour } from "../common/preferences.js";
import { browser, tab } from "../common/storage.js";
import { BoardView } from "../lab/board-view.js";
import { Cursor } from "../lab/cursor.js";
import { DrawingTool } from "../lab/drawing-tool.js";
import { watchPointers } from "../lab/gestures.js";
import { LessonSession } from "./lesson-session.js";
import { stepKey } from "./progress.js";
import { LessonWhy } from "./why.js";

/** @import { Spot } from "../lab/gestures.js" */
/** @import { Step } from "../protocol.js" */
/** @import { ExerciseCard } from "./exercise.js" */

const LABEL = "The lesson's board. Shift and the arrows move the cursor, and the full stop picks its cell.";

const KEYS = [
  ["Enter", "Run"],
  ["Space", "Step"],
  ["Home", "Reset"],
  ["W", "Why?"],
  ["D", "Draw"],
  ["Shift+arrows", "move the cursor"],
  [".", "pick its cell"],
  ["Ctrl+wheel", "zoom"],
];

export class LessonBoard {
  session = new LessonSession();
  boardView = new BoardView(this.session, LABEL);
  /** @type {ExerciseCard | null} */
  exercise = null;
  /** The index of the step's board that is shown. */
  chosen = 0;
  /** @type {{ lesson: string, index: number, step: Step } | undefined} */
  #shown;
  #draws = false;
  #drawingTool = new DrawingTool(this.boardView);
  #cursor = new Cursor(this.boardView);
  #why = new LessonWhy(this.boardView, async (cell, isNewPick) => {
    const action = { pick: cell };
    const asked = isNewPick && this.exercise ? this.exercise.attempt(action) : this.session.attempt(action, () => []);
    return (await asked)?.why;
  });
  #choices = el("div", { class: "board-choices", role: "group", "aria-label": "Boards" });
  #counts = el("p", { class: "muted small grow" });
  #tools = [
    button("Why?", () => this.#chooseTool(false), { icon: "why" }),
    button("Draw", () => this.#chooseTool(true), { icon: "draw" }),
  ];

  constructor() {
    const { session, boardView } = this;
    const hover = (/** @type {Spot | null} */ spot) => this.#cursor.moveTo(spot);
    watchPointers(boardView, { press: (spot, isTouch) => this.#useTool(spot, isTouch), hover }, { isInPage: true });
    boardView.canvas.classList.add("tabbed");
    boardView.overlays.push((context) => {
      const cell = this.exercise?.outlinedCell;
      if (!cell) return;
      const [[left, top, width, height], gap] = [boardView.boxOf(cell), 3 * boardView.density];
      [context.strokeStyle, context.lineWidth] = [themeColour("bad"), gap];
      context.strokeRect(left - gap, top - gap, width + 2 * gap, height + 2 * gap);
    });

    const run = button("Run", () => this.#toggle(), { class: "primary", icon: "play" });
    const step = button("Step", () => this.#step(), { icon: "step" });
    const reset = button("Reset", () => this.#reset().catch(showError), { icon: "rewind" });
    const explore = button("Open in Explore", () => this.#explore().catch(showError), { class: "quiet" });
    const keys = KEYS.map(([key, action]) => el("span", {}, el("kbd", {}, key), ` ${action}`));
    this.element = div(
      "card lesson-board",
      this.#choices,
      boardView.element,
      boardView.legend,
      div("row board-counts", this.#counts, explore),
      div("board-controls", run, step, reset, ...this.#tools),
      this.#why.element,
      el("p", { class: "board-keys muted small" }, ...keys),
    );
    // Otherwise Enter and Space would press the clicked button again, and not do what the list of keys says.
    this.element.addEventListener(
      "click",
      ({ detail }) => detail > 0 && boardView.canvas.focus({ preventScroll: true }),
    );

    session.on("refresh", () => this.#tidyLegend());
    session.on("edited", (request) => request !== "rewind" && this.exercise?.noteChange("edit"));
    session.on("frame", (frame) => {
      if (!session.isReady) return;
      const { generation, isRunning, timelines } = frame;
      const [label, name] = isRunning ? ["Stop", "pause"] : ["Run", "play"];
      if (run.textContent !== label) fill(run, icon(name), label);
      const population = formatCount(timelines[0].population);
      // A model's states are not alive or empty, so their total would mislead.
      const hasPopulation = this.#shown?.step.states.length === 0;
      setText(
        this.#counts,
        `Generation ${formatCount(generation)}${hasPopulation ? ` · population ${population}` : ""}`,
      );
      this.exercise?.watch(frame);
    });
  }

  /**
   * @param {string} lesson
   * @param {number} index The step's, from 0.
   * @param {Step} step
   */
  show(lesson, index, step) {
    [this.#shown, this.exercise, this.session.isShown] = [{ lesson, index, step }, null, true];
    const { board = 0, draws = this.#invitesDrawing } = tab.get(this.#key) ?? browser.get(this.#key) ?? {};
    const choose = (/** @type {number} */ chosen) => {
      if (chosen === this.chosen) return;
      this.exercise?.noteChange("board");
      this.#chooseBoard(chosen);
      this.#remember();
    };
    fill(
      this.#choices,
      ...step.boards.map(({ label }, chosen) => button(label, () => choose(chosen), { icon: "check" })),
    );
    this.#choices.hidden = step.boards.length < 2;
    this.#showTool(draws);
    this.#chooseBoard(step.boards[board] ? board : 0);
  }

  hide() {
    this.session.keep();
    this.session.isShown = false;
  }

  /** @param {number[]} finished The boards on which the exercise is done. */
  markBoards(finished) {
    [...this.#choices.children].forEach((choice, index) =>
      choice.classList.toggle("finished", finished.includes(index)),
    );
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { canvas } = this.boardView;
    const isOnControl = /** @type {Element} */ (event.target).matches("a, button");
    if (event.ctrlKey || event.metaKey || event.altKey || (isOnControl && ["Enter", " "].includes(event.key))) return;
    const act = {
      enter: () => this.#toggle(),
      " ": () => this.#step(),
      home: () => this.#reset().catch(showError),
      w: () => this.#chooseTool(false),
      d: () => this.#chooseTool(true),
      ".": () => this.#useTool(this.#cursor.spotOrMiddle, false)?.end?.(),
    }[event.key.toLowerCase()];
    act?.();
    // Away from the board, plain arrows scroll the page.
    if (act || ((event.shiftKey || event.target === canvas) && this.#cursor.takeArrow(event))) event.preventDefault();
  }

  get #key() {
    return `lesson-step.${stepKey(this.#shown?.lesson ?? "", this.#shown?.index ?? 0)}`;
  }

  get #invitesDrawing() {
    return ["still-life", "copy"].includes(this.#shown?.step.task?.kind ?? "");
  }

  #remember() {
    [tab, browser].forEach((store) => store.set(this.#key, { board: this.chosen, draws: this.#draws }));
  }

  /** @param {number} chosen */
  #chooseBoard(chosen) {
    if (!this.#shown) return;
    const { lesson, index, step } = this.#shown;
    [...this.#choices.children].forEach((choice, other) => press(choice, other === chosen));
    [this.chosen, this.boardView.home] = [chosen, step.boards[chosen].view];
    this.session.switchTo({ lesson, step: index, board: chosen }, step.boards[chosen]);
    if (this.session.isReady) return;
    setText(this.#counts, "");
    this.#why.close();
  }

  /** @param {boolean} draws */
  #showTool(draws) {
    this.#draws = draws;
    this.#tools.forEach((tool, index) => press(tool, Boolean(index) === draws));
  }

  /** @param {boolean} draws */
  #chooseTool(draws) {
    this.#showTool(draws);
    this.#remember();
    this.#why.close();
  }

  /**
   * @param {Spot} spot
   * @param {boolean} isTouch
   */
  #useTool(spot, isTouch) {
    const [grid, { cell }] = [this.session.frame?.timelines[0].gridArea, spot];
    const isOnGrid = !grid || cell.every((along, axis) => along >= grid[axis] && along < grid[axis] + grid[axis + 2]);
    if (!this.session.isReady || !isOnGrid) return null;
    return this.#draws ? this.#drawingTool.press(spot, false, isTouch) : { end: () => this.#why.ask(spot) };
  }

  #toggle() {
    if (!this.session.isReady) return;
    this.exercise?.noteChange("run");
    this.session.toggle();
  }

  #step() {
    if (!this.session.isReady) return;
    this.exercise?.noteChange("run");
    this.session.act("advance", "1");
  }

  /** Where the exercise is to draw, a run goes back to the drawing first. */
  async #reset() {
    const { frame, isReady } = this.session;
    this.exercise?.noteChange("reset");
    if (isReady && frame && this.#invitesDrawing && frame.generation !== frame.span[0]) {
      await this.session.ask("rewind", null);
      if (frame.changes.length === 0) return;
      return notify("The cells that you drew during the run are cleared.", {
        action: ["Undo", () => this.session.act("undo")],
      });
    }
    setText(this.#counts, "");
    const undo = await this.session.reset();
    if (undo) notify("Your drawing is cleared.", { action: ["Undo", undo] });
  }

  /** Leaves out the states of a model that its lesson never uses, and writes the others as words. */
  #tidyLegend() {
    const states = this.#shown?.step.states.map((state) => state.replaceAll("_", " ")) ?? [];
    for (const entry of states.length > 0 ? this.boardView.legend.querySelectorAll("span") : []) {
      const words = (entry.textContent ?? "").replaceAll("_", " ");
      if (entry.lastChild) setText(entry.lastChild, words);
      entry.hidden = !states.includes(words);
    }
  }

  async #explore() {
    const link = await this.session.link();
    if (link) location.href = link;
  }
}
