// The position and zoom of a viewer's board, in the canvas's pixels.

const MAX_SCALE = 128;
const MIN_SCALE = 2 ** -900;

export class Camera {
  centre = [0, 0];
  size = [1, 1];
  /** Pixels for each cell, before rounding. */
  wanted = 8;
  /** With `[a, b, d]`, the place (x, y) of the grid is drawn at (ax + by, dy). */
  axes = [1, 0, 1];

  /** From 2 up it is whole, so that all cells are alike. */
  get scale() {
    return this.wanted >= 2 ? Math.floor(this.wanted) : this.wanted;
  }

  /** @param {number[]} cell */
  toPixel([x, y]) {
    const [[a, b, d], dx, dy] = [this.axes, x - this.centre[0], y - this.centre[1]];
    return [a * dx + b * dy, d * dy].map((along, axis) => Math.round(along * this.scale + this.size[axis] / 2));
  }

  /** @param {number[]} pixel */
  toCell(pixel) {
    const [[a, b, d], [dx, dy]] = [this.axes, pixel.map((along, axis) => (along - this.size[axis] / 2) / this.scale)];
    return [this.centre[0] + (dx - (b * dy) / d) / a, this.centre[1] + dy / d];
  }

  /** @param {number[]} pixels */
  pan(pixels) {
    this.centre = this.toCell(pixels.map((along, axis) => this.size[axis] / 2 - along));
  }

  /**
   * @param {number} factor
   * @param {number[]} anchor The pixel that stays where it is.
   */
  zoom(factor, anchor = this.size.map((side) => side / 2)) {
    const before = this.toCell(anchor);
    this.wanted = Math.max(MIN_SCALE, Math.min(MAX_SCALE, this.wanted * factor));
    const after = this.toCell(anchor);
    this.centre = this.centre.map((along, axis) => along + before[axis] - after[axis]);
  }

  /**
   * @param {number[]} area
   * @param {number} share How much of the board it may take.
   * @param {number} max The most pixels for a cell.
   */
  fit([x, y, width, height], share, max) {
    this.centre = [x + width / 2, y + height / 2];
    const [across, down] = this.sidesOf([x, y, width, height]);
    this.wanted = Math.max(MIN_SCALE, Math.min(max, (share * this.size[0]) / across, (share * this.size[1]) / down));
  }

  /**
   * The pixels that an area spans at a scale of 1.
   * @param {number[]} area
   */
  sidesOf([, , width, height]) {
    return [this.axes[0] * width - this.axes[1] * height, this.axes[2] * height];
  }

  /** @param {number[]} area */
  shows([x, y, width, height]) {
    const [first, last] = [this.toPixel([x, y + height]), this.toPixel([x + width, y])];
    return first[0] >= 0 && last[1] >= 0 && last[0] <= this.size[0] && first[1] <= this.size[1];
  }

  /**
   * The samples that are in view and in `area`. They lie at multiples of their side, so panning changes none.
   * @param {number[]} area
   */
  samplesOf(area) {
    const zoom = Math.max(0, Math.round(0.2 - Math.log2(this.scale)));
    const [side, first, last] = [
      2 ** zoom,
      this.toCell([-this.scale, -this.scale]),
      this.toCell(this.size.map((end) => end + this.scale)),
    ];
    const start = [0, 1].map((axis) => Math.floor(Math.max(first[axis], area[axis]) / side));
    const end = [0, 1].map((axis) => Math.ceil(Math.min(last[axis], area[axis] + area[axis + 2]) / side));
    const size = [0, 1].map((axis) => Math.min(end[axis] - start[axis], 8192));
    return size.every((count) => count > 0) ? { corner: start.map((sample) => sample * side), zoom, size } : null;
  }
}
