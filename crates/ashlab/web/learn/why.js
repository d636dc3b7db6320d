// Why? in a lesson. It marks the cell and its neighbours as Explore does, but the words are the lesson's.

import { el, fill, iconButton } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { CellExplainer } from "../lab/cell-explanation.js";

/** @import { BoardView } from "../lab/board-view.js" */
/** @import { Point } from "../lab/camera.js" */
/** @import { Spot } from "../lab/gestures.js" */

export class LessonWhy {
  element = el("div", { class: "lesson-why", role: "status" });
  /** @type {Point} */
  #cell = [0, 0];
  /** Whether the cell has just been picked. Otherwise its explanation is only being updated after a step. */
  #isNewPick = false;
  #explainer;

  /**
   * @param {BoardView} boardView
   * @param {(cell: Point, isNewPick: boolean) => Promise<string[] | undefined>} explain
   */
  constructor(boardView, explain) {
    const isOpen = () => this.#explainer.element.hasChildNodes();
    const update = async () => {
      const isNewPick = this.#isNewPick;
      this.#isNewPick = false;
      const [fate, ...reasons] = (await explain(this.#cell, isNewPick)) ?? [];
      if (!fate || !isOpen()) return;
      const close = iconButton("close", "Close the explanation", () => this.close());
      fill(this.element, close, el("p", {}, el("b", {}, fate), ` ${reasons.join(" ")}`));
      if (isNewPick) this.element.scrollIntoView({ block: "nearest" });
    };
    this.#explainer = new CellExplainer(boardView, () => update().catch(showError));
    boardView.session.on("refresh", () => isOpen() || fill(this.element));
  }

  /** @param {Spot} spot */
  ask(spot) {
    [this.#cell, this.#isNewPick] = [spot.cell, true];
    return this.#explainer.ask(spot);
  }

  close() {
    this.#explainer.close();
  }
}
