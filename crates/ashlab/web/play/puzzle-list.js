// The list of puzzles, and which of them this browser has solved.

import { div, el } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { browser } from "../common/storage.js";
import { Board } from "./board.js";

/** @import { PuzzleView } from "../protocol.js" */

/** @returns {number[]} */
export function solvedPuzzles() {
  return browser.get("puzzles")?.solved ?? [];
}

/** @param {number} number */
export function markSolved(number) {
  browser.set("puzzles", { version: 1, solved: [...new Set([...solvedPuzzles(), number])] });
}

/** @param {PuzzleView[]} puzzles */
export function puzzleList(puzzles) {
  const solved = solvedPuzzles();
  const card = (/** @type {PuzzleView} */ { number, title, board, size }) => {
    const isSolved = solved.includes(number);
    const name = `${number}. ${title}`;
    const link = { href: `#play/puzzles/${number}`, "aria-label": isSolved ? `${name}, solved` : name };
    return el(
      "li",
      {},
      el("a", link, Board.miniature(board, size[0]), el("span", {}, isSolved && icon("check"), name)),
    );
  };
  const group = (/** @type {string} */ heading, /** @type {PuzzleView[]} */ members) =>
    el(
      "section",
      { class: "stack tight" },
      el("h3", {}, heading),
      el("ul", { class: "puzzles" }, ...members.map(card)),
    );
  const others = puzzles.filter(({ lesson }) => !lesson);
  const grades = [...new Set(others.map(({ grade }) => grade))];
  const next = puzzles.find(({ number }) => !solved.includes(number));
  const about = `Each has a move that succeeds, whatever black and the coins do. You have solved ${solved.length} of ${puzzles.length}.`;
  const start =
    next &&
    el(
      "a",
      { href: `#play/puzzles/${next.number}`, class: "button primary large" },
      solved.length > 0 ? "Go on" : "Start the course",
    );
  return div(
    "lobby stack",
    el("div", {}, el("h2", {}, "Puzzles"), el("p", { class: "muted" }, about)),
    div("row", start, el("a", { href: "#play", class: "button large" }, "Play a game")),
    group(
      "The course",
      puzzles.filter(({ lesson }) => lesson),
    ),
    ...grades.map((grade) =>
      group(
        `Grade ${grade}`,
        others.filter((puzzle) => puzzle.grade === grade),
      ),
    ),
  );
}
