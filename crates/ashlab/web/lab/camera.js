// The position and zoom of the view. Pixels here are canvas pixels, relative to one pane.

import { MIN_POLYGON_PIXELS, countedFrom, edgeOf, pathThrough } from "./polygons.js";

/** @import { Area, CellShape } from "../protocol.js" */

/** @typedef {[number, number]} Point */

const MAX_PIXELS = 512;
const MIN_PIXELS = 2 ** -900;

export class Camera {
  /** The cell in the middle, at generation 0 if the camera drifts. @type {Point} */
  origin = [0, 0];
  /** In cells a generation. @type {Point} */
  drift = [0, 0];
  generation = 0;
  /** @type {Point} */
  size = [1, 1];
  /** Pixels per cell, before rounding. */
  wanted = 8;
  /** Whether the scale is rounded to whole pixels. For a graph it is not. */
  snaps = true;
  /** It is none for squares. @type {CellShape | null} */
  shape = null;

  get #axes() {
    return this.shape?.axes ?? [1, 0, 1];
  }

  get scale() {
    return this.snaps && this.wanted >= 2 ? Math.floor(this.wanted) : this.wanted;
  }

  /** A sample has 2^zoom cells a side. */
  get zoom() {
    return Math.max(0, Math.round(-Math.log2(this.scale) + 0.2));
  }

  /** @returns {Point} */
  get centre() {
    return [this.origin[0] + this.drift[0] * this.generation, this.origin[1] + this.drift[1] * this.generation];
  }

  set centre([x, y]) {
    this.origin = [x - this.drift[0] * this.generation, y - this.drift[1] * this.generation];
  }

  /** @param {Point} drift */
  follow(drift) {
    const centre = this.centre;
    this.drift = drift;
    this.centre = centre;
  }

  /**
   * @param {number[]} cell
   * @returns {Point}
   */
  toPixel(cell) {
    const [[a, b, d], centre, scale] = [this.#axes, this.centre, this.scale];
    const [dx, dy] = [cell[0] - centre[0], cell[1] - centre[1]];
    const [x, y] = [(a * dx + b * dy) * scale + this.size[0] / 2, d * dy * scale + this.size[1] / 2];
    return this.shape ? [x, y] : [Math.round(x), Math.round(y)];
  }

  /**
   * @param {number[]} pixel
   * @returns {Point}
   */
  toCell(pixel) {
    const [centre, [dx, dy]] = [this.centre, this.#cellsIn([pixel[0] - this.size[0] / 2, pixel[1] - this.size[1] / 2])];
    return [centre[0] + dx, centre[1] + dy];
  }

  /** @param {number[]} pixels */
  #cellsIn([dx, dy]) {
    const [a, b, d] = this.#axes;
    return [(dx - (b * dy) / d) / a / this.scale, dy / d / this.scale];
  }

  /**
   * An area in pixels, clipped to a little more than the pane.
   * @param {number[]} area
   * @returns {Area}
   */
  toBox([x, y, width, height]) {
    const near = (/** @type {Point} */ pixel) =>
      pixel.map((along, axis) => Math.max(-9, Math.min(this.size[axis] + 9, along)));
    // Rows of hexagons lean to the left.
    const [[left, bottom], [right, top]] = [near(this.toPixel([x, y + height])), near(this.toPixel([x + width, y]))];
    return [left, top, Math.max(1, right - left), Math.max(1, bottom - top)];
  }

  /**
   * The edge of an area, as far as it is near the pane. For hexagons and triangles it follows the outer cells.
   * @param {number[]} area
   */
  outline(area) {
    const { shape, scale } = this;
    if (!shape) {
      const path = new Path2D();
      path.rect(...this.toBox(area));
      return path;
    }
    const [first, last] = [this.toCell([-3 * scale, -3 * scale]), this.toCell(this.size.map((end) => end + 3 * scale))];
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      [area[axis], area[axis] + area[axis + 2]].map((edge) =>
        Math.floor(Math.max(first[axis], Math.min(last[axis], edge))),
      ),
    );
    const corners = [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ];
    if (scale < MIN_POLYGON_PIXELS) return pathThrough(corners.map((corner) => this.toPixel(corner)));
    const [x, y] = this.toPixel(corners[0]);
    const edge = edgeOf(countedFrom(shape, corners[0]), [right - left, bottom - top]);
    return pathThrough(edge.map(([dx, dy]) => [x + dx * scale, y + dy * scale]));
  }

  /** @param {number[]} pixels */
  pan(pixels) {
    const [dx, dy] = this.#cellsIn(pixels);
    this.origin = [this.origin[0] - dx, this.origin[1] - dy];
  }

  /** @param {number} pixels For each cell. */
  setScale(pixels) {
    this.wanted = Math.max(MIN_PIXELS, Math.min(MAX_PIXELS, pixels));
  }

  /**
   * @param {number} factor
   * @param {number[]} [anchor] The pixel that stays where it is.
   */
  zoomBy(factor, anchor = [this.size[0] / 2, this.size[1] / 2]) {
    const before = this.toCell(anchor);
    this.setScale(this.wanted * factor);
    const after = this.toCell(anchor);
    this.origin = [this.origin[0] + before[0] - after[0], this.origin[1] + before[1] - after[1]];
  }

  /**
   * @param {number[]} area
   * @param {number} share How much of the pane it may take.
   * @param {number} [max] Pixels per cell.
   */
  fit([x, y, width, height], share, max = MAX_PIXELS) {
    this.centre = [x + width / 2, y + height / 2];
    const [[a, b, d], overhang] = [this.#axes, this.shape ? 1 : 0];
    const [across, down] = [a * (width + overhang) - b * height, d * (height + overhang)];
    this.wanted = Math.max(MIN_PIXELS, Math.min(max, (share * this.size[0]) / across, (share * this.size[1]) / down));
  }

  /** What the server needs to draw it. The margin lets a small pan show cells at once. */
  get view() {
    const samples = this.#cellsIn(this.size).map((cells) => Math.min(65_535, Math.ceil(cells / 2 ** this.zoom) + 16));
    return { centre: this.origin, drift: this.drift, zoom: this.zoom, samples };
  }
}
