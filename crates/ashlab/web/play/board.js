// A game's board, as a grid that a pointer, the keys and a screen reader can all use.

import { el } from "../common/dom.js";

/** @import { Change } from "../protocol.js" */

/** @typedef {[number, number]} Cell */

/** @type {Record<string, string>} */
const NAMES = { O: "white", X: "black", ".": "empty", "?": "a coin's choice" };

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {object} Shown
 * @property {string} board
 * @property {string | null} next The next generation.
 * @property {Cell[]} chosen
 * @property {string} mover The letter of the tokens that are placed.
 * @property {Change[]} last The move that led here.
 * @property {Change[]} [better] The move that the review or the coach recommends.
 * @property {Change[]} [reply] The reply that the coach expects.
 * @property {Cell[]} [gains] The cells that a move changes in the player's favour.
 * @property {Cell[]} [losses]
 */

/**
 * The chosen cells after a tap on one. With no cell left to change, a new one takes the place of the last.
 * @param {Cell[]} cells
 * @param {Cell} cell
 * @param {number} maxCells
 */
export function withCell(cells, cell, maxCells) {
  const others = cells.filter((other) => String(other) !== String(cell));
  return others.length < cells.length ? others : [...cells.slice(0, maxCells - 1), cell];
}

export class Board {
  #cursor;

  /**
   * @param {Cell} size
   * @param {(cell: Cell) => void} choose
   * @param {() => void} commit
   */
  constructor([width, height], choose, commit) {
    this.width = width;
    this.#cursor = Math.floor(height / 2) * width + Math.floor(width / 2);
    const cellOf = (/** @type {number} */ index) => /** @type {Cell} */ ([index % width, Math.floor(index / width)]);
    this.cells = Array.from({ length: width * height }, (_, index) => {
      const onclick = () => {
        this.#moveCursor(index);
        choose(cellOf(index));
      };
      const [x, y] = cellOf(index);
      const number = x * y === 0 && el("small", { "aria-hidden": "true", "data-number": x + y });
      return el("div", { role: "gridcell", id: `cell-${x}-${y}`, onclick }, number);
    });
    const rows = Array.from({ length: height }, (_, y) =>
      el("div", { role: "row" }, ...this.cells.slice(y * width, (y + 1) * width)),
    );
    const label = "The board. The arrows move, Space chooses a cell, and Enter plays the move.";
    const attributes = {
      class: "board",
      role: "grid",
      tabindex: 0,
      "aria-label": label,
      "aria-multiselectable": "true",
    };
    this.element = el("div", attributes, ...rows);
    this.element.style.setProperty("--columns", String(width));
    this.#moveCursor(this.#cursor);
    this.element.addEventListener("keydown", (event) => {
      const [way, [x, y]] = [ARROWS[event.key], cellOf(this.#cursor)];
      if (way) this.#moveCursor(((y + way[1] + height) % height) * width + ((x + way[0] + width) % width));
      else if (event.key === " ") choose([x, y]);
      else if (event.key === "Enter") commit();
      else return;
      event.preventDefault();
    });
  }

  /**
   * A small board that is only a picture.
   * @param {string} board
   * @param {number} width
   */
  static miniature(board, width) {
    const tokens = [...board].map((letter) => el("span", { "data-token": letter }));
    const element = el("span", { class: "emblem", "aria-hidden": "true" }, ...tokens);
    element.style.setProperty("--columns", String(width));
    return element;
  }

  /** @param {number} index */
  #moveCursor(index) {
    this.cells[this.#cursor].classList.remove("cursor");
    this.cells[(this.#cursor = index)].classList.add("cursor");
    this.element.setAttribute("aria-activedescendant", this.cells[index].id);
  }

  /** @param {Shown} shown */
  show({ board, next, chosen, mover, last, better = [], reply = [], gains = [], losses = [] }) {
    const indices = (/** @type {Cell[]} */ cells) => new Set(cells.map(([x, y]) => y * this.width + x));
    const [picked, gained, lost] = [chosen, gains, losses].map(indices);
    const [moved, advised, feared] = [last, better, reply].map((changes) => indices(changes.map(([cell]) => cell)));
    this.cells.forEach((cell, index) => {
      const token = picked.has(index) ? (board[index] === "." ? mover : ".") : board[index];
      const coming = next?.[index] ?? token;
      const place = `${index % this.width}, ${Math.floor(index / this.width)}`;
      const mark = advised.has(index) ? "better" : feared.has(index) ? "reply" : moved.has(index) ? "last" : "";
      const effect = gained.has(index) ? "gain" : lost.has(index) ? "loss" : "";
      const remarks = [coming !== token && `then ${NAMES[coming]}`, effect, mark !== "last" && mark];
      const attributes = {
        "data-token": token,
        "data-next": coming === token && token !== "?" ? "" : coming,
        "data-mark": mark,
        "data-effect": effect,
        "aria-selected": String(picked.has(index)),
        "aria-label": [`${place}: ${NAMES[token]}`, ...remarks].filter(Boolean).join(", "),
      };
      Object.entries(attributes).forEach(
        ([name, value]) => cell.getAttribute(name) !== value && cell.setAttribute(name, value),
      );
    });
  }
}
