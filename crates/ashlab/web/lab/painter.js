// Drawing one rule's cells in its pane.

import { el } from "../common/dom.js";
import { themeColour } from "../common/preferences.js";
import { addShape, css, isDark, mixed, themedScene } from "./looks.js";
import { packed } from "./tint.js";

/** @import { Camera } from "./camera.js" */
/** @import { Tint } from "./tint.js" */
/** @import { Scene, Track } from "./types.js" */

/** A graph is drawn in a square of this side. */
export const GRAPH_SIDE = 1000;

const MIN_RULED_PIXELS = 7;
const MIN_SHAPED_PIXELS = 6;
const LARGE_SAMPLES = 500_000;
const CROWD = 0.1;
const MAX_SHAPES = 30_000;
/** A picture from before a leap of the camera may be too large for a canvas to place. */
const MAX_SAMPLE_PIXELS = 1e4;

/**
 * Whether a run's picture hides all that can be seen of a box of pixels.
 * @param {Camera} camera
 * @param {Track} track
 * @param {number[]} box
 */
function covers(camera, { picture }, box) {
  if (!picture) return false;
  const [corner, sample] = [camera.toPixel(picture.corner), camera.scale * 2 ** picture.zoom];
  const spans = (/** @type {number} */ axis) =>
    corner[axis] <= Math.max(0, box[axis]) &&
    corner[axis] + picture.size[axis] * sample + 1 >= Math.min(camera.size[axis], box[axis] + box[axis + 2]);
  return sample < MAX_SAMPLE_PIXELS && spans(0) && spans(1);
}

/**
 * @param {Uint8Array} inks
 * @param {Uint32Array} table
 * @param {Uint32Array} pixels
 */
function colour(inks, table, pixels) {
  const [fours, whole] = [new DataView(inks.buffer, inks.byteOffset, inks.length), inks.length & ~3];
  for (let index = 0; index < whole; index += 4) {
    const four = fours.getUint32(index, true);
    pixels[index] = table[four & 255];
    pixels[index + 1] = table[(four >>> 8) & 255];
    pixels[index + 2] = table[(four >>> 16) & 255];
    pixels[index + 3] = table[four >>> 24];
  }
  for (let index = whole; index < inks.length; index++) pixels[index] = table[inks[index]];
}

export class Painter {
  isRunning = false;
  #sheet = el("canvas");
  #image = new ImageData(1, 1);
  /** What the sheet has. @type {Track | null} */
  #drawn = null;

  /**
   * @param {Scene} scene
   * @param {Tint | null} tint
   */
  constructor(scene, tint) {
    const shown = themedScene(scene);
    this.scene = scene;
    this.tint = scene.hasCells && !scene.graph ? tint : null;
    this.colours = scene.palette.map(shown);
    this.ground = this.colours[0];
    this.table = Uint32Array.from(this.colours, packed);
    this.stateColours = scene.colours.map((colour) => css(shown(colour)));
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Track} track
   * @param {string} generation
   */
  paint(pen, camera, track, generation) {
    const hasEdge =
      track.room && !this.scene.graph && (this.scene.hasCells || this.scene.isFlat || this.scene.show === "slices");
    const box = track.room && hasEdge ? camera.toBox(track.room) : [0, 0, ...camera.size];
    // Without a graphics card each pixel that is painted twice costs time, so the surround leaves the board out.
    if (hasEdge) {
      const [[left, top, width, height], [right, bottom]] = [box, camera.size];
      pen.fillStyle = themeColour("beyond");
      for (const part of [
        [0, 0, right, top],
        [0, top + height, right, bottom],
        [0, top, left, height],
        [left + width, top, right, height],
      ])
        if (part[2] > 0 && part[3] > 0) pen.fillRect(part[0], part[1], part[2], part[3]);
      pen.strokeStyle = themeColour("line");
      pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
    }
    pen.save();
    pen.beginPath();
    pen.rect(box[0], box[1], box[2], box[3]);
    pen.clip();
    pen.fillStyle = css(this.ground);
    if (this.scene.graph || !covers(camera, track, box)) pen.fillRect(0, 0, ...camera.size);
    if (this.scene.graph) this.#paintGraph(pen, camera, track, this.scene.graph);
    else this.#paintCells(pen, camera, track, generation);
    pen.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Track} track
   * @param {string} generation
   */
  #paintCells(pen, camera, track, generation) {
    const { picture } = track;
    const sample = picture ? camera.scale * 2 ** picture.zoom : 0;
    if (picture && sample < MAX_SAMPLE_PIXELS) {
      const [[columns, rows], [left, top]] = [picture.size, camera.toPixel(picture.corner)];
      if (this.#drawn !== track) this.#render(track, generation);
      // Smoothing keeps a lone cell from being dropped. It is slow without a graphics card, and lost on a running crowd.
      const isCrowd =
        this.isRunning && Number(track.population) > CROWD * columns * rows && columns * rows > LARGE_SAMPLES;
      pen.imageSmoothingEnabled =
        sample < 2
          ? sample !== 1 && !isCrowd
          : !this.scene.hasCells && !this.scene.isFlat && this.scene.show !== "slices";
      pen.drawImage(this.#sheet, 0, 0, columns, rows, left, top, columns * sample, rows * sample);
      const isShaped = this.scene.hasSpecies && !this.tint && picture.zoom === 0 && sample >= MIN_SHAPED_PIXELS;
      if (isShaped) this.#paintShapes(pen, track.inks, columns, [left, top], sample);
    }
    if (camera.scale >= MIN_RULED_PIXELS && this.scene.hasCells) this.#rule(pen, camera);
  }

  /**
   * @param {Track} track
   * @param {string} generation
   */
  #render(track, generation) {
    const [[columns, rows], { inks }, table, sheet] = [track.picture?.size ?? [1, 1], track, this.table, this.#sheet];
    if (this.#image.width !== columns || this.#image.height !== rows) {
      this.#image = new ImageData(columns, rows);
      [sheet.width, sheet.height] = [columns, rows];
    }
    const pixels = new Uint32Array(this.#image.data.buffer);
    if (this.tint) this.tint.paint(track, generation, this.ground, pixels);
    else colour(inks, table, pixels);
    sheet.getContext("2d", { alpha: false })?.putImageData(this.#image, 0, 0);
    this.#drawn = track;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Uint8Array} inks
   * @param {number} columns
   * @param {number[]} corner
   * @param {number} side
   */
  #paintShapes(pen, inks, columns, [left, top], side) {
    const species = this.scene.palette.map(([, , , state]) =>
      state < Math.min(5, this.stateColours.length) ? state : 0,
    );
    if (inks.reduce((count, ink) => count + Number(species[ink] > 0), 0) > MAX_SHAPES) return;
    const stamps = this.stateColours.slice(0, 5).map((colour, state) => {
      const stamp = el("canvas", { width: Math.ceil(side), height: Math.ceil(side) });
      const own = /** @type {CanvasRenderingContext2D} */ (stamp.getContext("2d"));
      own.fillStyle = css(this.ground);
      own.fillRect(0, 0, side, side);
      own.fillStyle = colour;
      addShape(own, state, (side + 1) / 2, (side + 1) / 2, 0.45 * side);
      own.fill();
      return stamp;
    });
    inks.forEach((ink, index) => {
      if (species[ink])
        pen.drawImage(stamps[species[ink]], left + (index % columns) * side, top + Math.floor(index / columns) * side);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  #rule(pen, camera) {
    const [[width, height], first] = [camera.size, camera.toCell([0, 0]).map(Math.floor)];
    const [[left, top], contrast] = [camera.toPixel(first), isDark(this.ground) ? [190, 210, 255] : [60, 50, 20]];
    pen.fillStyle = css(mixed(this.ground, contrast, Math.min(0.09, camera.scale / 220)));
    for (let x = left % camera.scale; x < width; x += camera.scale) pen.fillRect(x, 0, 1, height);
    for (let y = top % camera.scale; y < height; y += camera.scale) pen.fillRect(0, y, width, 1);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Track} track
   * @param {NonNullable<Scene["graph"]>} graph
   */
  #paintGraph(pen, camera, { inks }, { places, edges, radius }) {
    const pixels = places.map(([x, y]) => camera.toPixel([x * GRAPH_SIDE, y * GRAPH_SIDE]));
    const contrast = isDark(this.ground) ? [170, 190, 230] : [40, 50, 80];
    pen.strokeStyle = css(mixed(this.ground, contrast, edges.length > 600 ? 0.16 : 0.35));
    pen.beginPath();
    for (const [from, to] of edges) {
      pen.moveTo(...pixels[from]);
      pen.lineTo(...pixels[to]);
    }
    pen.stroke();
    const size = Math.min(14 * devicePixelRatio, Math.max(1.5, radius * GRAPH_SIDE * camera.scale));
    pen.strokeStyle = css(mixed(this.ground, contrast, 0.6));
    pixels.forEach(([x, y], node) => {
      const state = this.scene.palette[inks[node] ?? 0][3];
      pen.beginPath();
      addShape(pen, Math.max(1, state), x, y, state ? size : 0.7 * size);
      pen.fillStyle = this.stateColours[state];
      pen.fill();
      if (state === 0) pen.stroke();
    });
  }
}
