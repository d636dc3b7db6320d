// A small line chart. Curves differ in their dashes as well as in their colours. Points that are far apart are not
// joined, since nothing is known between them.

import { div, el, fill } from "./dom.js";
import { formatBrief } from "./numbers.js";
import { onPreferences, themeColour } from "./preferences.js";

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {(number | null)[][]} points
 * @property {string} [value]
 * @property {string} [colour]
 * @property {boolean} [isFaint] Whether its colour needs an outline to show on the panel.
 */

/** As a share of the chart's width. */
const MAX_JOINED_GAP = 1 / 50;
const DASHES = [[], [6, 3], [2, 3], [8, 3, 2, 3]];
const STYLES = ["solid", "dashed", "dotted", "dashed"];
const COLOURS = ["curve-1", "curve-2", "curve-3", "curve-4"];

export class Chart {
  #canvas;
  #key = div("key");
  /** @type {Curve[]} */
  #curves = [];
  #mark = NaN;
  /** @type {number[]} */
  #span = [];
  #isFromZero;
  #label;

  /** @param {string} label */
  constructor(label, isFromZero = true) {
    this.#canvas = el("canvas", { role: "img", "aria-label": label });
    this.#label = label;
    this.#isFromZero = isFromZero;
    this.element = div("chart", this.#key, el("div", {}, this.#canvas));
    new ResizeObserver(() => this.#paint()).observe(this.#canvas);
    onPreferences(() => this.element.isConnected && this.show(this.#curves, this.#mark, this.#span));
  }

  /**
   * @param {Curve[]} curves
   * @param {number} mark The x at which a vertical line is drawn.
   * @param {number[]} [span] Values of x to include, even if there is no point there.
   */
  show(curves, mark, span = []) {
    [this.#curves, this.#mark, this.#span] = [curves, mark, span];
    const entry = (/** @type {Curve} */ curve, /** @type {number} */ index) => {
      const swatch = el("i", { class: curve.isFaint && "faint" });
      swatch.style.borderTop = `3px ${STYLES[index % 4]} ${this.#colour(index)}`;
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
    const first = Math.min(...xs, ...this.#span);
    const last = Math.max(...xs, ...this.#span, first + 1);
    const min = Math.min(...ys, this.#isFromZero ? 0 : Infinity);
    const max = Math.max(...ys) > min ? Math.max(...ys) : min + 1;
    const range = `from ${formatBrief(Math.min(...ys))} to ${formatBrief(Math.max(...ys))}`;
    this.#canvas.ariaLabel = `${this.#label}. The values go ${range}.`;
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

    const maxGap = Math.max(1, (last - first) * MAX_JOINED_GAP);
    context.lineJoin = "round";
    known.forEach((points, index) => {
      const [line, dots] = [new Path2D(), new Path2D()];
      const isJoined = (/** @type {number} */ at) => points[at]?.[0] - points[at - 1]?.[0] <= maxGap;
      points.forEach(([x, y], at) => {
        line[isJoined(at) ? "lineTo" : "moveTo"](across(x), down(y));
        if (!isJoined(at) && !isJoined(at + 1)) dots.rect(across(x) - 0.6, down(y) - 0.6, 1.2, 1.2);
      });
      const stroke = (/** @type {string} */ colour, /** @type {number} */ lineWidth) => {
        [context.strokeStyle, context.lineWidth] = [colour, lineWidth];
        context.setLineDash(DASHES[index % 4]);
        context.stroke(line);
        context.setLineDash([]);
        context.stroke(dots);
      };
      const { isFaint } = this.#curves[index];
      if (isFaint) stroke(themeColour("muted"), 4);
      stroke(this.#colour(index), isFaint ? 2.8 : 1.6);
    });
  }
}
