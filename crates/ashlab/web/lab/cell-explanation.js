// Why a cell will be born, survive or die. The explanation is updated at each step.

import { div, el, fill, iconButton, smallPrint } from "../common/dom.js";
import { themeColour } from "../common/preferences.js";
import { latestOnly } from "./session.js";

/** @import { Spot } from "./gestures.js" */
/** @import { BoardView } from "./board-view.js" */
/** @import { Point } from "./camera.js" */

export class CellExplainer {
  element = el("div", { class: "why stack tight", role: "status" });
  /** @type {Spot | null} */
  #spot = null;
  /** @type {[Point, number][]} */
  #neighbours = [];
  #answered = "";

  /**
   * @param {BoardView} boardView
   * @param {(spot: Spot) => void} [onAnswer]
   */
  constructor(boardView, onAnswer) {
    this.boardView = boardView;
    this.onAnswer = onAnswer;
    this.update = latestOnly((/** @type {Spot} */ spot) => this.#fetch(spot));
    boardView.session.on("opened", () => this.close());
    boardView.session.on("frame", ({ generation, lastRequest, isRunning, goal, timelines }) => {
      const moment = `${generation} ${lastRequest}`;
      if (this.#spot && (!timelines[this.#spot.pane]?.scene.hasCells || isRunning)) this.close();
      if (this.#spot && !goal && moment !== this.#answered) this.update(this.#spot);
      this.#answered = moment;
    });
    boardView.overlays.push((context, pane) => {
      if (this.#spot?.pane !== pane) return;
      context.fillStyle = context.strokeStyle = themeColour("mark");
      context.lineWidth = boardView.density;
      for (const [cell, state] of this.#neighbours) {
        context.globalAlpha = 0.2;
        context.fill(boardView.outlineOf(cell));
        context.globalAlpha = 1;
        if (state > 0 && this.#neighbours.length < 200) context.stroke(boardView.outlineOf(cell));
      }
      context.lineWidth = 3 * boardView.density;
      context.stroke(boardView.outlineOf(this.#spot.cell));
    });
  }

  /** @param {Spot} spot */
  async ask(spot) {
    if (this.boardView.session.frame?.isRunning) await this.boardView.session.act("stop");
    [this.#spot, this.#neighbours] = [spot, []];
    this.update(spot);
  }

  /** @param {Spot} spot */
  async #fetch(spot) {
    const asked = this.boardView.session.connection.ask("task", { explain: { cell: spot.cell, timeline: spot.pane } });
    /** @type {import("../protocol.js").CellExplanation | null} */
    const explanation = await asked.catch((error) => {
      this.close();
      throw error;
    });
    if (!explanation || spot !== this.#spot) return;
    this.#neighbours = explanation.neighbours;
    const reason = (/** @type {string} */ words) => el("p", { class: words.includes("->") && "code" }, words);
    const close = iconButton("close", "Close the explanation", () => this.close());
    fill(
      this.element,
      div("row", el("h3", { class: "grow" }, explanation.verdict), close),
      ...explanation.reasons.map(reason),
      smallPrint(`${this.boardView.session.scene?.graph ? "Node" : "Cell"} ${explanation.name}`),
    );
    this.boardView.session.refresh();
    this.onAnswer?.(spot);
  }

  close() {
    this.#spot = null;
    fill(this.element);
    this.boardView.session.refresh();
  }
}
