// A game's boards as a viewer's source. `mod.rs` describes their text.

/** @import { Slider, Source } from "./engine.js" */

/** @implements {Source} */
export class RecordedSource {
  title = "A game";
  isBounded = true;
  elapsed = 0n;
  /** @type {Slider[]} */
  sliders = [];
  #width;
  #colours;
  #names;
  #frames;

  /** @param {string} text */
  constructor(text) {
    const [[width, ...colours], names, ...frames] = text.split("\n").map((line) => line.split("\t"));
    this.#width = Number(width);
    this.#colours = colours;
    this.#names = names;
    this.#frames = frames;
    this.length = BigInt(frames.length - 1);
  }

  get #board() {
    return this.#frames[Number(this.elapsed)][0];
  }

  /** @param {bigint} goal */
  moveToward(goal) {
    this.elapsed = goal;
  }

  extent() {
    return [0, 0, this.#width, this.#board.length / this.#width];
  }

  /**
   * Only the empty board, since the tokens have shapes.
   * @param {number[]} _corner
   * @param {number} _zoom
   * @param {number[]} size
   */
  draw(_corner, _zoom, [columns, rows]) {
    const channels = [1, 3, 5].map((start) => parseInt(this.#colours[0].slice(start, start + 2), 16));
    return new Uint32Array(columns * rows + 1).fill(new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0]);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} corner
   * @param {number} side
   */
  decorate(context, [left, top], side) {
    [...this.#board].map(Number).forEach((state, cell) => {
      const [x, y] = [left + (cell % this.#width) * side, top + Math.floor(cell / this.#width) * side];
      context.fillStyle = this.#colours[state];
      context.beginPath();
      if (state === 1) context.arc(x + side / 2, y + side / 2, 0.42 * side, 0, 2 * Math.PI);
      if (state === 2) context.rect(x + 0.12 * side, y + 0.12 * side, 0.76 * side, 0.76 * side);
      context.fill();
    });
  }

  status() {
    return this.#frames[Number(this.elapsed)][1];
  }

  legend() {
    const count = (/** @type {number} */ state) => this.#board.split(String(state)).length - 1;
    return this.#names.map((name, index) => [name, count(index + 1), this.#colours[index + 1]].join("\t"));
  }

  set() {}

  free() {}
}
