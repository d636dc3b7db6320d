// The coach's advice on one move: its words, and what it marks on the board.

import { button, div, el, fill, press, setText, smallPrint } from "../common/dom.js";
import { counted } from "./rules.js";

/** @import { Cell } from "./board.js" */
/** @import { MoveAdvice } from "../protocol.js" */

export class Coach {
  /** With the number of moves before the one that is judged. @type {(MoveAdvice & { number: number }) | null} */
  #advice = null;
  #showsBetter = false;
  #showsResult = false;
  #words = el("div", { class: "stack tight" });
  #legend = smallPrint();

  /**
   * @param {object} actions
   * @param {() => void} actions.changed
   * @param {(cells: Cell[]) => void} actions.choose Takes up the better move.
   * @param {() => void} actions.close
   */
  constructor({ changed, choose, close }) {
    this.toggle = button("Show the better move", () => {
      this.#showsBetter = !this.#showsBetter;
      changed();
    });
    this.result = button("Show the result", () => {
      this.#showsResult = !this.#showsResult;
      changed();
    });
    this.take = button("Choose it", () => choose(this.#advice?.better?.played.map(([cell]) => cell) ?? []));
    this.close = button("Close", close);
    const actions = div("row repeatable", this.result, this.toggle, this.take, this.close);
    this.element = el("div", { class: "advice card stack tight", role: "status" }, this.#words, this.#legend, actions);
  }

  /**
   * @param {number} number
   * @param {MoveAdvice} advice
   */
  set(number, advice) {
    [this.#advice, this.#showsBetter, this.#showsResult] = [{ ...advice, number }, false, false];
    const [verdict, ...reasons] = advice.sentences;
    fill(this.#words, el("b", {}, verdict), ...reasons.map((reason) => el("p", {}, reason)));
  }

  clear() {
    this.#advice = null;
  }

  /**
   * Returns the marks for the board, if the advice is about the position that is shown.
   * @param {number} index
   * @param {boolean} canMove
   */
  show(index, canMove) {
    const advice = this.#advice?.number === index ? this.#advice : null;
    this.element.hidden = !advice;
    if (!advice) return null;
    const { effect, reply, better } = advice;
    const shown = (this.#showsBetter && better) || effect;
    this.toggle.hidden = !better;
    this.take.hidden = !better || !canMove;
    press(this.toggle, this.#showsBetter);
    press(this.result, this.#showsResult);
    setText(this.close, canMove ? "Close" : "Back to the game");
    const hasReply = reply && !this.#showsBetter && !this.#showsResult;
    const when = counted(shown.generations, "generation");
    const legend = [
      this.#showsResult ? `This is the board ${when} on. Green cells have changed` : `In ${when}, green cells change`,
      "in your favour, and striped ones against you.",
      this.#showsBetter && "The yellow rings are the better move.",
      hasReply && "The dashed rings are the reply, on the board that follows.",
    ];
    setText(this.#legend, legend.filter(Boolean).join(" "));
    return {
      ...((this.#showsResult || this.#showsBetter) && { chosen: [] }),
      ...(this.#showsResult && { board: shown.board }),
      last: this.#showsBetter ? [] : effect.played,
      better: this.#showsBetter ? shown.played : [],
      reply: hasReply ? reply.played : [],
      gains: shown.gains,
      losses: shown.losses,
    };
  }
}
