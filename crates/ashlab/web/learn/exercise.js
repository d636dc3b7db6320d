// A step's exercise, and the check of its answer.

import { button, div, el, fill, press, setText } from "../common/dom.js";
import { messageOf } from "../common/notifications.js";

/** @import { LessonBoard } from "./board.js" */
/** @import { Exercise } from "../protocol.js" */

/**
 * @param {Exercise} task
 * @param {LessonBoard} board
 * @param {() => void} finish
 */
export function exerciseCard(task, board, finish) {
  const [verdict, controls] = [el("p", { class: "verdict", role: "status" }), div("row")];
  const heading = el("h3", {}, task.kind === "choose" ? "A question" : "Try it");
  const card = div("task stack tight", heading, el("p", {}, task.prompt), controls, verdict);
  const judge = (/** @type {string | null} */ fault) => {
    setText(verdict, fault ?? task.praise);
    card.classList.toggle("passed", !fault);
    if (fault) return;
    board.watcher = {};
    finish();
  };

  if (task.kind === "explain") board.watcher = { explained: () => judge(null) };
  if (task.kind === "reach") board.watcher = { reached: (generation) => generation >= task.generation && judge(null) };
  if (task.kind === "choose") {
    const options = task.options.map((words, index) =>
      button(words, () => {
        options.forEach((option, other) => press(option, other === index));
        judge(index === task.answer ? null : "Not that one. The board can help.");
      }),
    );
    fill(controls, ...options);
  }
  if (task.kind === "make") {
    const check = async () => {
      const identity = await board.session.connection.ask("task", { identify: null });
      if (!identity) return;
      if (identity.population === 0) judge("The board is empty. Click some cells first.");
      else if (identity.kind !== task.wanted) judge(`Not yet. The engine says: ${identity.summary}.`);
      else if (identity.population >= task.min_population) judge(null);
      else judge(`It is the right kind, but it needs at least ${task.min_population} cells.`);
    };
    controls.append(button("Check", () => check().catch((error) => judge(messageOf(error))), { icon: "check" }));
  }
  return card;
}
