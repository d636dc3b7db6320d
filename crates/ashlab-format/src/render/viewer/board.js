// A viewer's canvas: it draws a source, and pointers and keys move its camera.

import { Camera } from "./camera.js";
import { el } from "./style.js";

/** @import { CellShape, Source } from "./engine.js" */

const FITTED_CELL_PIXELS = 20;
const MIN_AUTOMATIC_PIXELS = 5;
const MIN_PIXELS_FOR_GRID_LINES = 7;
const MIN_POLYGON_PIXELS = 5;
const KEY_PAN_PIXELS = 40;

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Board {
  camera = new Camera();
  canvas = el("canvas", { tabindex: 0, role: "img" });
  /** Until the user moves the camera, it keeps a travelling pattern in view. */
  #isFitted = true;
  #needsFit = true;
  /** The cells to show in place of all. @type {number[] | null} */
  home = null;
  #bitmap = el("canvas");
  /** @type {Map<number, number[]>} */
  #pointers = new Map();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    const { canvas } = this;
    this.#changed = changed;
    new ResizeObserver(changed).observe(canvas);
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, this.#pixelOf(event));
    };
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    // The page scrolls with one finger or the plain wheel.
    const keepPinch = (/** @type {TouchEvent} */ event) => event.targetTouches.length > 1 && event.preventDefault();
    canvas.addEventListener("touchmove", keepPinch, { passive: false });
    const zoom = (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.move((camera) => camera.zoom(1.3 ** -Math.max(-2, Math.min(2, event.deltaY / 25)), this.#pixelOf(event)));
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      const way = ARROWS[event.key];
      if (!way) return;
      event.preventDefault();
      this.move((camera) => camera.pan(way.map((along) => along * KEY_PAN_PIXELS)));
    });
  }

  get #density() {
    return Math.min(2, devicePixelRatio);
  }

  /** @param {MouseEvent} event */
  #pixelOf({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [clientX - left, clientY - top].map((along) => along * this.#density);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [last, now] = [this.#pointers.get(event.pointerId), this.#pixelOf(event)];
    if (!last) return;
    const other = [...this.#pointers.values()].find((pixel) => pixel !== last);
    this.#pointers.set(event.pointerId, now);
    this.move((camera) => {
      camera.pan(now.map((along, axis) => (along - last[axis]) / this.#pointers.size));
      if (!other) return;
      const span = (/** @type {number[]} */ [x, y]) => Math.hypot(x - other[0], y - other[1]) + 1;
      camera.zoom(span(now) / span(last), other);
    });
  }

  /** @param {(camera: Camera) => void} move */
  move(move) {
    move(this.camera);
    this.#isFitted = false;
    this.#changed();
  }

  fit() {
    this.#isFitted = this.#needsFit = true;
    this.#changed();
  }

  /**
   * A ship is followed. For what grows, the view widens a little, and then lets streams and gliders leave.
   * @param {Source} source
   * @param {number[]} extent
   */
  #aim(source, extent) {
    const { camera, home } = this;
    const area = home ?? (extent.length > 0 ? extent : [-1, -1, 2, 2]);
    if (this.#needsFit && (home || source.isBounded)) camera.fit(area, 0.98, Infinity);
    else if (this.#needsFit) camera.fit(area, 0.6, FITTED_CELL_PIXELS * this.#density);
    else if (this.#isFitted && !home && !camera.shows(area)) {
      const fits = camera.sidesOf(area).every((side, axis) => side * camera.scale <= 0.6 * camera.size[axis]);
      if (fits) camera.fit(area, 1, camera.wanted);
      else if (camera.wanted > MIN_AUTOMATIC_PIXELS * this.#density) camera.zoom(2 / 3);
    }
    this.#needsFit = false;
  }

  /** @param {Source} source */
  paint(source) {
    const { canvas, camera } = this;
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * this.#density)));
    if (String(size) !== String(camera.size)) {
      [canvas.width, canvas.height] = camera.size = size;
      this.#needsFit ||= this.#isFitted;
    }
    const [context, extent] = [/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), source.extent()];
    camera.axes = source.shape?.axes ?? [1, 0, 1];
    this.#aim(source, extent);
    const samples = extent.length > 0 ? camera.samplesOf(extent) : null;
    const pixels = samples ? source.draw(samples.corner, samples.zoom, samples.size) : source.draw([0, 0], 0, [0, 0]);
    const bytes = new Uint8ClampedArray(/** @type {ArrayBuffer} */ (pixels.buffer));
    const [red, green, blue] = bytes.subarray(-4);
    const [left, top] = source.isBounded ? camera.toPixel(extent.slice(0, 2)) : [0, 0];
    const [width, height] = source.isBounded ? extent.slice(2).map((cells) => cells * camera.scale) : size;
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.fillStyle = `rgb(${red} ${green} ${blue})`;
    const [a, b, d] = source.isBounded ? camera.axes : [1, 0, 1];
    context.setTransform(a, 0, b, d, left, top);
    context.fillRect(0, 0, width, height);
    context.resetTransform();
    if (samples && source.shape && camera.scale >= MIN_POLYGON_PIXELS)
      this.#paintPolygons(context, pixels, samples, source.shape);
    else if (samples) this.#paintSamples(context, bytes.subarray(0, -4), samples);
    if (!source.shape && camera.scale >= MIN_PIXELS_FOR_GRID_LINES * this.#density) {
      const [x, y] = camera.toPixel(camera.toCell([0, 0]).map(Math.floor));
      context.globalCompositeOperation = "source-atop";
      context.fillStyle = "rgb(128 140 160 / 18%)";
      for (let at = x % camera.scale; at < canvas.width; at += camera.scale) context.fillRect(at, 0, 1, canvas.height);
      for (let at = y % camera.scale; at < canvas.height; at += camera.scale) context.fillRect(0, at, canvas.width, 1);
      context.globalCompositeOperation = "source-over";
    }
    source.decorate?.(context, [left, top], camera.scale);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Uint8ClampedArray<ArrayBuffer>} bytes
   * @param {{ corner: number[], zoom: number, size: number[] }} samples
   */
  #paintSamples(context, bytes, { corner, zoom, size: [columns, rows] }) {
    const [bitmap, side, [left, top]] = [this.#bitmap, this.camera.scale * 2 ** zoom, this.camera.toPixel(corner)];
    if (bitmap.width !== columns || bitmap.height !== rows) [bitmap.width, bitmap.height] = [columns, rows];
    bitmap.getContext("2d")?.putImageData(new ImageData(bytes, columns, rows), 0, 0);
    // Smoothing keeps a lone cell from being dropped.
    context.imageSmoothingEnabled = side < 2;
    const [a, b, d] = this.camera.axes;
    context.setTransform(a, 0, b, d, left, top);
    context.drawImage(bitmap, 0, 0, columns * side, rows * side);
    context.resetTransform();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Uint32Array} pixels The last is the background.
   * @param {{ corner: number[], size: number[] }} samples
   * @param {CellShape} shape
   */
  #paintPolygons(context, pixels, { corner, size: [columns] }, { axes: [a, b, d], outlines }) {
    const [{ scale }, [left, top]] = [this.camera, this.camera.toPixel(corner)];
    // Each is a little small, which leaves a line between neighbours.
    const side = scale - 1;
    pixels.forEach((colour, index) => {
      if (colour === pixels[pixels.length - 1]) return;
      const [column, row] = [index % columns, Math.floor(index / columns)];
      const [x, y] = [left + (a * (column + 0.5) + b * (row + 0.5)) * scale, top + d * (row + 0.5) * scale];
      const outline = outlines[(corner[0] ^ corner[1] ^ column ^ row) & 1];
      context.fillStyle = `rgb(${colour & 255} ${(colour >> 8) & 255} ${(colour >> 16) & 255})`;
      context.beginPath();
      for (let at = 0; at < outline.length; at += 2) context.lineTo(x + outline[at] * side, y + outline[at + 1] * side);
      context.fill();
    });
  }
}
