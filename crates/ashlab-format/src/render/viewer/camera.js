// The position and zoom of a viewer's board, in the canvas's pixels.

const MAX_SCALE = 128;
const MIN_SCALE = 2 ** -900;

export class Camera {
  centre = [0, 0];
  size = [1, 1];
  /** Pixels for each cell, before rounding. */
  wanted = 8;

  /** From 2 up it is whole, so that all cells are alike. */
  get scale() {
    return this.wanted >= 2 ? Math.floor(this.wanted) : this.wanted;
  }

  /** @param {number[]} cell */
  toPixel(cell) {
    return cell.map((along, axis) => Math.round((along - this.centre[axis]) * this.scale + this.size[axis] / 2));
  }

  /** @param {number[]} pixel */
  toCell(pixel) {
    return pixel.map((along, axis) => this.centre[axis] + (along - this.size[axis] / 2) / this.scale);
  }

  /** @param {number[]} pixels */
  pan(pixels) {
    this.centre = this.centre.map((along, axis) => along - pixels[axis] / this.scale);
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
    this.wanted = Math.max(MIN_SCALE, Math.min(max, (share * this.size[0]) / width, (share * this.size[1]) / height));
  }

  /** @param {number[]} area */
  shows([x, y, width, height]) {
    const [first, last] = [this.toPixel([x, y]), this.toPixel([x + width, y + height])];
    return [0, 1].every((axis) => first[axis] >= 0 && last[axis] <= this.size[axis]);
  }

  /**
   * The samples that are in view and in `area`. They lie at multiples of their side, so panning changes none.
   * @param {number[]} area
   */
  samplesOf(area) {
    const zoom = Math.max(0, Math.round(0.2 - Math.log2(this.scale)));
    const [side, first, last] = [2 ** zoom, this.toCell([0, 0]), this.toCell(this.size)];
    const start = [0, 1].map((axis) => Math.floor(Math.max(first[axis], area[axis]) / side));
    const end = [0, 1].map((axis) => Math.ceil(Math.min(last[axis], area[axis] + area[axis + 2]) / side));
    const size = [0, 1].map((axis) => Math.min(end[axis] - start[axis], 8192));
    return size.every((count) => count > 0) ? { corner: start.map((sample) => sample * side), zoom, size } : null;
  }
}
