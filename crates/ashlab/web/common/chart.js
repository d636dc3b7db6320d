// A small line chart. Curves differ in their dashes as well as in their colours.

import { div, el, fill } from "./dom.js";
import { formatBrief } from "./numbers.js";
import { onPreferences, themeColour } from "./preferences.js";

/** @typedef {{ name: string, colour?: string, points: (number | null)[][], value?: string }} Curve */

const DASHES = [[], [6, 3], [2, 3], [8, 3, 2, 3]];
const STYLES = ["solid", "dashed", "dotted", "dashed"];
const COLOURS = ["curve-1", "curve-2", "curve-3", "curve-4"];

export class Chart {
  #canvas;
  #key = div("key");
  /** @type {Curve[]} */
  #curves = [];
  #mark = NaN;
  #isFromZero;

  /** @param {string} label */
  constructor(label, isFromZero = true) {
    this.#canvas = el("canvas", { role: "img", "aria-label": label });
    this.#isFromZero = isFromZero;
    this.element = div("chart", this.#key, el("div", {}, this.#canvas));
    new ResizeObserver(() => this.#paint()).observe(this.#canvas);
    onPreferences(() => this.element.isConnected && this.show(this.#curves, this.#mark));
  }

  /**
   * @param {Curve[]} curves
   * @param {number} mark The x at which a vertical line is drawn.
   */
  show(curves, mark) {
    [this.#curves, this.#mark] = [curves, mark];
    const entry = (/** @type {Curve} */ curve, /** @type {number} */ index) => {
      const swatch = el("i");
      swatch.style.borderTop = `2px ${STYLES[index % 4]} ${this.#colour(index)}`;
      return el("span", {}, swatch, curve.name, curve.value && el("b", {}, curve.value));
    };
    fill(this.#key, ...curves.map(entry));
    this.#paint();
  }

  /** @param {number} index */
  #colour(index) {
    return this.#curves[index].colour ?? themeColour(COLOURS[index % 4]);
  }

  #paint() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const context = this.#canvas.getContext("2d");
    if (!context || width === 0) return;
    [this.#canvas.width, this.#canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    const known = this.#curves.map((curve) => /** @type {number[][]} */ (curve.points.filter(([, y]) => y !== null)));
    const [xs, ys] = [0, 1].map((axis) => known.flat().map((point) => point[axis]));
    if (xs.length === 0) return;
    const first = Math.min(...xs);
    const last = Math.max(...xs, first + 1);
    const min = Math.min(...ys, this.#isFromZero ? 0 : Infinity);
    const max = Math.max(...ys) > min ? Math.max(...ys) : min + 1;
    context.font = `11px ${getComputedStyle(this.#canvas).fontFamily}`;
    const left = Math.max(...[max, min].map((value) => context.measureText(formatBrief(value)).width)) + 8;
    const [top, bottom] = [6, height - 17];
    const across = (/** @type {number} */ x) => left + ((x - first) / (last - first)) * (width - left - 2);
    const down = (/** @type {number} */ y) => bottom - ((y - min) / (max - min)) * (bottom - top);

    context.fillStyle = themeColour("line");
    [min, max, min < 0 && max > 0 ? 0 : min].forEach((y) => context.fillRect(left, Math.round(down(y)), width, 1));
    context.fillStyle = themeColour("muted");
    if (this.#mark < last) context.fillRect(Math.round(across(this.#mark)), top, 1, bottom - top);
    context.fillText(formatBrief(first), left, height - 3);
    context.textAlign = "right";
    context.fillText(formatBrief(last), width, height - 3);
    [min, max].forEach((y) => context.fillText(formatBrief(y), left - 6, down(y) + 4));

    [context.lineWidth, context.lineJoin] = [1.6, "round"];
    known.forEach((points, index) => {
      context.beginPath();
      points.forEach(([x, y]) => context.lineTo(across(x), down(y)));
      context.setLineDash(DASHES[index % 4]);
      context.strokeStyle = this.#colour(index);
      context.stroke();
    });
  }
}
