// The position and zoom of the view. Pixels here are canvas pixels, relative to one pane.

/** @import { Area } from "../protocol.js" */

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
    const [centre, scale] = [this.centre, this.scale];
    const along = (/** @type {number} */ axis) => Math.round((cell[axis] - centre[axis]) * scale + this.size[axis] / 2);
    return [along(0), along(1)];
  }

  /**
   * @param {number[]} pixel
   * @returns {Point}
   */
  toCell(pixel) {
    const [centre, scale] = [this.centre, this.scale];
    return [centre[0] + (pixel[0] - this.size[0] / 2) / scale, centre[1] + (pixel[1] - this.size[1] / 2) / scale];
  }

  /**
   * An area in pixels, clipped to a little more than the pane.
   * @param {number[]} area
   * @returns {Area}
   */
  toBox([x, y, width, height]) {
    const near = (/** @type {Point} */ pixel) =>
      pixel.map((along, axis) => Math.max(-9, Math.min(this.size[axis] + 9, along)));
    const [[left, top], [right, bottom]] = [near(this.toPixel([x, y])), near(this.toPixel([x + width, y + height]))];
    return [left, top, Math.max(1, right - left), Math.max(1, bottom - top)];
  }

  /** @param {number[]} pixels */
  pan([dx, dy]) {
    this.origin = [this.origin[0] - dx / this.scale, this.origin[1] - dy / this.scale];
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
    this.wanted = Math.max(MIN_PIXELS, Math.min(max, (share * this.size[0]) / width, (share * this.size[1]) / height));
  }

  /** What the server needs to draw it. The margin lets a small pan show cells at once. */
  get view() {
    const samples = this.size.map((pixels) => Math.min(65_535, Math.ceil(pixels / (this.scale * 2 ** this.zoom)) + 16));
    return { centre: this.origin, drift: this.drift, zoom: this.zoom, samples };
  }
}
