// The two players above the board, with their tokens now and after the move.

import { div, el, setText } from "../common/dom.js";
import { formatCount } from "../common/numbers.js";
import { Board } from "./board.js";

/** @import { MatchView, PositionView } from "../protocol.js" */

export function players() {
  const sides = ["O", "X"].map((letter) => {
    const name = el("b", { class: "name" });
    const note = el("small");
    const count = el("b", { class: "count" });
    const change = el("small", { class: "change" });
    const element = div("player", Board.miniature(letter, 1), el("div", {}, name, note), el("div", {}, count, change));
    return { letter, name, note, count, change, element };
  });
  const score = el("b", { class: "count" });
  const shared = div("player shared", el("div", {}, score, el("small", {}, "score")));
  return {
    element: div("players", sides[0].element, shared, sides[1].element),
    /**
     * @param {MatchView} match
     * @param {PositionView} position
     * @param {string | null} next
     * @param {boolean} isNow
     */
    show(match, position, next, isNow) {
      shared.hidden = match.mode !== "coexist";
      setText(score, formatCount(position.score));
      sides.forEach(({ letter, name, note, count, change, element }, side) => {
        const others = { open: "invited", bot: "bot", link: "by link", person: match.present[side] ? "here" : "away" };
        setText(name, match.levels[side] ? `Level ${match.levels[side]}` : match.names[side]);
        const who = match.own[side] ? "you" : others[match.seats[side]];
        setText(note, match.own.every(Boolean) ? ["discs", "squares"][side] : who);
        setText(count, String(position.populations[side]));
        setText(change, next ? `→ ${next.split(letter).length - 1}` : "tokens");
        element.classList.toggle("to-move", isNow && !match.outcome && match.mover === side);
      });
    },
  };
}
