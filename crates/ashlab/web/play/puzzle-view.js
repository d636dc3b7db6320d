// One puzzle: its board, the move that is being chosen, and what follows from it.

import { button, div, el, iconButton, setText } from "../common/dom.js";
import { preferences } from "../common/preferences.js";
import { Board, withCell } from "./board.js";
import { markSolved } from "./puzzle-list.js";
import { faultOf } from "./status.js";

/** @import { Connection } from "../common/connection.js" */
/** @import { Cell } from "./board.js" */
/** @import { AttemptView, Change, PuzzleView } from "../protocol.js" */

const GENERATION_MS = 700;

export class PuzzleScreen {
  /** White's moves so far. @type {Cell[][]} */
  #moves = [];
  /** @type {Cell[]} */
  #cells = [];
  /** @type {AttemptView} */
  #attempt;
  /** The board of the attempt that is shown. */
  #index = 0;
  #timer = 0;
  #hasSeenAnswer = false;
  /** Actions are done one after another, so that each builds on the last. */
  #acting = Promise.resolve();
  #status = el("p", { class: "status", role: "status" });
  #fault = el("p", { class: "fault", role: "alert" });
  #generation = el("span", { class: "grow muted" });

  /**
   * @param {Connection} connection
   * @param {PuzzleView} puzzle
   * @param {boolean} isLast
   */
  constructor(connection, puzzle, isLast) {
    this.connection = connection;
    this.puzzle = puzzle;
    this.#attempt = { progress: "open", message: "", boards: [puzzle.board], moves: [], preview: null };
    const play = () => this.#act(() => this.#play());
    this.board = new Board(puzzle.size, (cell) => this.#act(() => this.#choose(cell)), play);
    this.board.element.classList.add("numbered");
    const after = isLast ? "#play/puzzles" : `#play/puzzles/${puzzle.number + 1}`;
    this.buttons = {
      play: button("Play the move", play, { class: "primary large grow" }),
      next: el("a", { href: after, class: "button primary large grow" }, isLast ? "All puzzles" : "Next puzzle"),
      again: button("Try again", () => this.#act(() => this.#update([], [])), { icon: "undo", class: "large" }),
      answer: button("Show an answer", () => this.#act(() => this.#showAnswer()), { icon: "hint", class: "large" }),
    };
    const step = (/** @type {number} */ way) => () => this.#goTo(this.#index + way);
    this.steps = div(
      "row repeatable",
      iconButton("back", "A generation back", step(-1)),
      iconButton("step", "A generation on", step(1)),
      this.#generation,
    );
    const title = el("h2", { class: "grow" }, `${puzzle.number}. ${puzzle.title}`);
    const aside = div(
      "stack aside",
      el("p", { class: "task" }, `You are white. ${puzzle.task}`),
      this.#status,
      div("row", ...Object.values(this.buttons)),
      this.#fault,
      this.steps,
      puzzle.lesson && div("coach", el("p", {}, puzzle.lesson)),
      el(
        "p",
        { class: "muted small" },
        `Grade ${puzzle.grade} of 5. Faint tokens are about to die, and small ones to be born.`,
      ),
    );
    const heading = div("row players", title, el("a", { href: "#play/puzzles" }, "All puzzles"));
    this.element = div("table puzzle", heading, this.board.element, aside);
    this.element.style.setProperty("--shape", String(puzzle.size[0] / puzzle.size[1]));
    this.#show();
    this.#act(() => this.#update([], []));
  }

  close() {
    clearTimeout(this.#timer);
  }

  get #isAtEnd() {
    return this.#index === this.#attempt.moves.length;
  }

  get #canMove() {
    return this.#isAtEnd && this.#attempt.progress === "open";
  }

  /** A second move may be a pass, but the first never is. */
  get #canPlay() {
    return this.#canMove && this.#cells.length + this.#moves.length > 0;
  }

  /** @param {() => Promise<void>} action */
  #act(action) {
    this.#acting = this.#acting
      .then(action)
      .then(() => "", faultOf)
      .then((fault) => setText(this.#fault, fault));
  }

  /**
   * @param {Cell[][]} moves
   * @param {Cell[]} cells
   */
  async #update(moves, cells) {
    this.#attempt = await this.connection.ask("attempt", { puzzle: this.puzzle.number, moves, cells });
    const hasMoved = moves.length > this.#moves.length;
    [this.#moves, this.#cells] = [moves, cells];
    if (this.#attempt.progress === "solved" && !this.#hasSeenAnswer) markSolved(this.puzzle.number);
    if (hasMoved && !preferences.calm) this.#advance();
    else this.#goTo(Infinity);
  }

  /** @param {Cell} cell */
  async #choose(cell) {
    if (this.#canMove) await this.#update(this.#moves, withCell(this.#cells, cell, this.puzzle.maxCells));
  }

  async #play() {
    if (this.#canPlay) await this.#update([...this.#moves, this.#cells], []);
  }

  async #showAnswer() {
    const moves = this.#attempt.progress === "open" ? this.#moves : [];
    /** @type {Change[]} */
    const changes = await this.connection.ask("solution", { puzzle: this.puzzle.number, moves });
    this.#hasSeenAnswer = true;
    await this.#update(
      moves,
      changes.map(([cell]) => cell),
    );
  }

  #advance() {
    this.#goTo(this.#index + 1);
    if (!this.#isAtEnd) this.#timer = setTimeout(() => this.#advance(), GENERATION_MS);
  }

  /** @param {number} index */
  #goTo(index) {
    this.close();
    this.#index = Math.max(0, Math.min(this.#attempt.moves.length, index));
    this.#show();
  }

  #show() {
    const [{ progress, message, boards, moves, preview }, { buttons }, index] = [this.#attempt, this, this.#index];
    this.board.show({
      board: boards[index],
      next: this.#canMove ? (preview?.board ?? null) : null,
      chosen: this.#canMove ? this.#cells : [],
      mover: "O",
      last: moves[index - 1] ?? [],
    });
    this.board.element.classList.toggle("live", this.#canMove);
    const isSolved = this.#isAtEnd && progress === "solved";
    const remark = isSolved && this.#hasSeenAnswer ? " It gets no tick this time, since you saw the answer." : "";
    setText(this.#status, this.#isAtEnd ? message + remark : `Generation ${index}`);
    setText(this.#generation, `Generation ${index} of ${moves.length}`);
    this.steps.hidden = moves.length === 0;
    buttons.play.hidden = progress !== "open";
    buttons.play.disabled = !this.#canPlay;
    buttons.next.hidden = !isSolved;
    buttons.again.hidden = moves.length === 0;
    buttons.answer.hidden = progress === "solved";
  }
}
