// Drawing and finding cells that are hexagons or triangles.

import { el } from "../common/dom.js";

/** @import { CellShape } from "../protocol.js" */
/** @import { Point } from "./camera.js" */

/** Smaller cells are drawn as a slanted bitmap, which looks the same and is faster. */
export const MIN_POLYGON_PIXELS = 6;

/**
 * The corners of a cell at a scale of 1, counted from the place (0, 0) of the grid.
 * @param {CellShape} shape
 * @param {number[]} cell
 */
export function cornersOf({ axes: [a, b, d], outlines }, [x, y]) {
  return outlines[(x ^ y) & 1].map(([dx, dy]) => [a * (x + 0.5) + b * (y + 0.5) + dx, d * (y + 0.5) + dy]);
}

/**
 * The same cells, with `corner` called (0, 0).
 * @param {CellShape} shape
 * @param {number[]} corner
 * @returns {CellShape}
 */
export function countedFrom({ axes, outlines: [even, odd] }, [x, y]) {
  return { axes, outlines: (x ^ y) & 1 ? [odd, even] : [even, odd] };
}

/**
 * The cell that is drawn at a place of the grid.
 * @param {CellShape} shape
 * @param {Point} place
 * @returns {Point}
 */
export function polygonAt(shape, [x, y]) {
  const [[a, b, d], near] = [shape.axes, [Math.floor(x), Math.floor(y)]];
  const [px, py] = [a * (x - near[0]) + b * (y - near[1]), d * (y - near[1])];
  const contains = (/** @type {number[]} */ step) =>
    cornersOf(countedFrom(shape, near), step).every(([x0, y0], index, all) => {
      const [x1, y1] = all[(index + 1) % all.length];
      return (x1 - x0) * (py - y0) >= (y1 - y0) * (px - x0);
    });
  const [dx, dy] = [0, -1, 1].flatMap((dy) => [0, -1, 1].map((dx) => [dx, dy])).find(contains) ?? [0, 0];
  return [near[0] + dx, near[1] + dy];
}

/**
 * The corners along the edge of so many columns and rows of cells, in order.
 * @param {CellShape} shape
 * @param {number[]} size
 */
export function edgeOf(shape, [columns, rows]) {
  const key = (/** @type {number[]} */ corner) => String(corner.map((along) => Math.round(along * 64)));
  const isInside = (/** @type {number[]} */ [x, y]) => x >= 0 && y >= 0 && x < columns && y < rows;
  const [[a, b, d], next] = [shape.axes, new Map()];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x += y > 0 && y < rows - 1 ? Math.max(1, columns - 1) : 1) {
      cornersOf(shape, [x, y]).forEach((from, index, all) => {
        const to = all[(index + 1) % all.length];
        // A point just beyond the middle of this side.
        const [px, py] = [(from[0] + to[0]) / 2 + (to[1] - from[1]) / 9, (from[1] + to[1]) / 2 - (to[0] - from[0]) / 9];
        if (!isInside(polygonAt(shape, [(px - (b * py) / d) / a, py / d])))
          next.set(key(from), [...(next.get(key(from)) ?? []), to]);
      });
    }
  }
  const corners = [];
  for (let at = next.values().next().value?.pop(); at; at = next.get(key(at))?.pop()) corners.push(at);
  return corners;
}

/** @param {number[][]} corners */
export function pathThrough(corners) {
  const path = new Path2D();
  corners.forEach(([x, y]) => path.lineTo(x, y));
  path.closePath();
  return path;
}

/**
 * Draws a bitmap that has a pixel for each sample.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLCanvasElement} bitmap
 * @param {object} place
 * @param {CellShape | null} place.shape Counted from the bitmap's corner.
 * @param {number[]} place.corner In pixels.
 * @param {number} place.side The pixels of a sample.
 * @param {number} [place.skipped] A packed colour that is not drawn as polygons, since it is there already.
 */
export function drawSamples(context, bitmap, { shape, corner: [left, top], side, skipped = 0 }) {
  const [{ width, height }, [a, b, d]] = [bitmap, shape?.axes ?? [1, 0, 1]];
  if (!shape || side < MIN_POLYGON_PIXELS) {
    context.save();
    context.transform(a, 0, b, d, left, top);
    context.drawImage(bitmap, 0, 0, width * side, height * side);
    return context.restore();
  }
  let last = skipped;
  new Uint32Array(bitmap.getContext("2d")?.getImageData(0, 0, width, height).data.buffer ?? []).forEach(
    (colour, index) => {
      if (colour === skipped) return;
      if (colour !== last) context.fillStyle = `rgb(${colour & 255} ${(colour >> 8) & 255} ${(colour >> 16) & 255})`;
      last = colour;
      context.beginPath();
      for (const [x, y] of cornersOf(shape, [index % width, Math.floor(index / width)]))
        context.lineTo(left + x * side, top + y * side);
      context.fill();
    },
  );
}

/**
 * The lines between all cells, to fill with.
 * @param {CanvasRenderingContext2D} context
 * @param {CellShape} shape Counted from the cell at `corner`.
 * @param {{ corner: number[], side: number, colour: string }} look
 */
export function gridLines(context, shape, { corner, side, colour }) {
  // Both tilings repeat after two columns and two rows.
  const period = [2 * shape.axes[0], 2 * shape.axes[2]];
  const [width, height] = period.map((units) => Math.ceil(units * side));
  const tile = el("canvas", { width, height });
  const own = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  const lines = new Path2D();
  for (let y = -1; y < 3; y++) for (let x = -2; x < 4; x++) lines.addPath(pathThrough(cornersOf(shape, [x, y])));
  own.scale(width / period[0], height / period[1]);
  [own.strokeStyle, own.lineWidth] = [colour, 1.2 / side];
  own.stroke(lines);
  const pattern = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  pattern.setTransform(new DOMMatrix([(period[0] * side) / width, 0, 0, (period[1] * side) / height, ...corner]));
  return pattern;
}
