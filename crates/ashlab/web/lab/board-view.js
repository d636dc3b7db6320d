// The board: a canvas with a pane for each rule, one camera for all, and a legend.

import { div, el, fill } from "../common/dom.js";
import { onPreferences } from "../common/preferences.js";
import { Camera } from "./camera.js";
import { addShape, css, themedScene } from "./colours.js";
import { GRAPH_SIDE, Painter } from "./painter.js";
import { polygonAt } from "./polygons.js";
import { AgeColouring, rampColour } from "./age-colouring.js";

/** @import { Session } from "./session.js" */
/** @import { Area, SavedView, Scene } from "../protocol.js" */
/** @import { Point } from "./camera.js" */

const MAX_IN_LEGEND = 12;
const FITTED_CELL_PIXELS = 22;

export class BoardView {
  camera = new Camera();
  /** How a model is shown, with the angles of a projection and the number of a slice. */
  shown = { show: "", angles: /** @type {Point} */ ([0.64, 0.52]), slice: 0 };
  /** Whether the camera keeps all the live cells in view. */
  keepsFitted = false;
  /** The area that fitting shows, in place of all the cells. @type {Area | null} */
  home = null;
  /** Each draws on top of the cells of a pane. @type {((context: CanvasRenderingContext2D, pane: number) => void)[]} */
  overlays = [];
  /** @type {Painter[]} */
  painters = [];
  /** @type {"state" | "age" | "activity"} */
  #colouring = "state";
  /** Whether the camera has not moved since it was fitted. If so, a resize fits it again. */
  #isFitted = true;
  #gridArea = "";
  #sent = "";
  /** Its owner puts it beside the board, so that it covers no cell. */
  legend = div("legend");

  /**
   * @param {Session} session
   * @param {string} label
   */
  constructor(session, label) {
    this.session = session;
    this.canvas = el("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
    this.element = div("stage", this.canvas);
    new ResizeObserver(() => this.#resize()).observe(this.element);
    onPreferences(() => this.#createPainters());
    session.on("hello", () => {
      this.#sent = "";
      this.#sendView();
    });
    session.on("scene", () => this.#createPainters());
    const gridArea = () => `${session.frame?.timelines[0].gridArea} ${session.frame?.timelines.length}`;
    session.on("opened", ({ view }) => {
      this.camera.follow([0, 0]);
      this.camera.generation = Math.min(Number(session.frame?.generation), 1e300);
      [this.painters, this.keepsFitted, this.#gridArea] = [[], false, gridArea()];
      this.#createPainters();
      if (view) this.restore(view);
      else this.fit();
    });
    session.on("frame", ({ generation, timelines }) => {
      this.camera.generation = Math.min(Number(generation), 1e300);
      if (gridArea() !== this.#gridArea && this.#isFitted) this.fit();
      else if (gridArea() !== this.#gridArea && this.#gridArea && timelines[0].gridArea) this.fit();
      else if (this.keepsFitted) this.#keepFitted();
      this.#gridArea = gridArea();
    });
    session.on("refresh", () => this.#paint());
  }

  /** Canvas pixels per CSS pixel. */
  get density() {
    return Math.min(2, devicePixelRatio);
  }

  /** Two panes lie side by side, unless the board is tall. */
  get #axis() {
    return this.canvas.height > this.canvas.width ? 1 : 0;
  }

  get colouring() {
    return this.#colouring;
  }

  /** @param {string} colouring */
  colourBy(colouring) {
    this.#colouring = colouring === "age" || colouring === "activity" ? colouring : "state";
    this.#createPainters();
  }

  /** @returns {SavedView} */
  get saved() {
    const { camera, density, canvas, session } = this;
    const [centre, drift, scale] = [camera.origin, camera.drift, camera.wanted / density];
    /** @type {Point} */
    const size = [canvas.width / density, canvas.height / density];
    return { centre, drift, scale, size, ...this.shown, colouring: this.#colouring, speed: session.speed };
  }

  /**
   * The zoom stays, unless this board is much smaller, and would then show only a part of what was seen.
   * @param {SavedView} view
   */
  restore({ centre, drift, scale, size, show, angles, slice, colouring, speed }) {
    const room = Math.min(this.element.clientWidth / size[0], this.element.clientHeight / size[1]);
    this.moveCamera((camera) => {
      camera.setScale(scale * this.density * (room > 0 && room < 0.6 ? room : 1));
      [camera.origin, camera.drift] = [centre, drift];
    });
    this.shown = { show, angles, slice };
    this.colourBy(colouring);
    this.session.setSpeed(speed);
  }

  #resize() {
    if (this.element.clientWidth === 0) return;
    this.canvas.width = Math.round(this.element.clientWidth * this.density);
    this.canvas.height = Math.round(this.element.clientHeight * this.density);
    this.#layOutPanes();
    if (this.#isFitted) this.fit();
    this.#paint();
  }

  #layOutPanes() {
    this.camera.size = [this.canvas.width, this.canvas.height];
    this.camera.size[this.#axis] = Math.ceil(this.camera.size[this.#axis] / Math.max(1, this.painters.length));
  }

  #createPainters() {
    const [timelines, kind] = [this.session.frame?.timelines ?? [], this.#colouring];
    const ageColouring = (/** @type {AgeColouring | null | undefined} */ old) =>
      kind === "state" ? null : old?.kind === kind ? old : new AgeColouring(kind);
    this.painters = timelines.map(
      ({ scene }, pane) => new Painter(scene, ageColouring(this.painters[pane]?.ageColouring)),
    );
    this.camera.snaps = Boolean(timelines[0] && !timelines[0].scene.graph && timelines[0].scene.show !== "projection");
    // The panes share a camera, so rules on different tilings are compared as squares.
    const shapes = new Set(timelines.map(({ scene }) => JSON.stringify(scene.shape)));
    this.camera.shape = shapes.size === 1 ? timelines[0].scene.shape : null;
    this.#layOutPanes();
    fill(this.legend, ...(this.painters.length === 1 ? legendOf(this.painters[0]) : []));
    this.session.refresh();
  }

  /** @returns {Area | null} */
  #extent() {
    if (this.session.scene?.graph) return [0, 0, GRAPH_SIDE, GRAPH_SIDE];
    const areas = (this.session.frame?.timelines ?? []).flatMap(({ extent }) => (extent ? [extent] : []));
    const [x, y] = [0, 1].map((axis) => Math.min(...areas.map((area) => area[axis])));
    const [right, bottom] = [0, 1].map((axis) => Math.max(...areas.map((area) => area[axis] + area[axis + 2])));
    return areas.length > 0 ? [x, y, Math.max(1, right - x), Math.max(1, bottom - y)] : null;
  }

  /** @param {Area | null} [area] */
  fit(area) {
    const [gridArea, max] = [this.session.frame?.timelines[0].gridArea, FITTED_CELL_PIXELS * this.density];
    if (area) this.camera.fit(area, 0.7, 2 * max);
    else if (this.home) this.camera.fit(this.home, 0.98);
    else this.camera.fit(this.#extent() ?? [-1, -1, 2, 2], gridArea ? 0.99 : 0.6, gridArea ? undefined : max);
    this.#isFitted = !area;
    this.session.refresh();
  }

  /** It moves only when the cells leave the view or become small in it, so the picture does not jitter. */
  #keepFitted() {
    const extent = this.#extent();
    if (!extent) return;
    const [[left, top, width, height], size] = [this.camera.toBox(extent), this.camera.size];
    const isOutside = left < 0 || top < 0 || left + width > size[0] || top + height > size[1];
    if (isOutside || Math.max(width / size[0], height / size[1]) < 0.25) this.fit();
  }

  /** @param {(camera: Camera) => void} move */
  moveCamera(move) {
    move(this.camera);
    [this.#isFitted, this.keepsFitted] = [false, false];
    this.session.refresh();
  }

  /**
   * Moves the camera to a cell, if the board has shrunk and hidden it.
   * @param {Point} cell
   */
  reveal(cell) {
    this.#resize();
    const isHidden = this.camera.toPixel(cell).some((along, axis) => along < 0 || along >= this.camera.size[axis]);
    if (isHidden && !this.session.scene?.graph) this.moveCamera((camera) => (camera.centre = cell));
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.moveCamera((camera) => camera.zoomBy(factor));
  }

  /**
   * @param {{ clientX: number, clientY: number }} event
   * @param {number} [pane] The pane in which a drag began.
   */
  locate({ clientX, clientY }, pane) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const pixel = [(clientX - left) * this.density, (clientY - top) * this.density];
    const side = this.camera.size[this.#axis];
    pane ??= this.painters.length > 1 && pixel[this.#axis] >= side ? 1 : 0;
    pixel[this.#axis] -= pane * side;
    return { pixel, pane, cell: this.#cellAt(this.camera.toCell(pixel)) };
  }

  /**
   * @param {Point} place
   * @returns {Point}
   */
  #cellAt([x, y]) {
    const [graph, gridArea] = [this.session.scene?.graph, this.session.frame?.timelines[0].gridArea];
    if (this.camera.shape) return polygonAt(this.camera.shape, [x, y]);
    if (!graph || !gridArea) return [Math.floor(x), Math.floor(y)];
    const distances = graph.places.map((place) => Math.hypot(place[0] * GRAPH_SIDE - x, place[1] * GRAPH_SIDE - y));
    return [gridArea[0] + distances.indexOf(Math.min(...distances)), gridArea[1]];
  }

  /**
   * The pixels of a cell or of a node.
   * @param {number[]} cell
   */
  boxOf([x, y]) {
    const [graph, gridArea] = [this.session.scene?.graph, this.session.frame?.timelines[0].gridArea];
    if (!graph || !gridArea) return this.camera.toBox([x, y, 1, 1]);
    const [across, down] = (graph.places[x - gridArea[0]] ?? [-9, -9]).map((share) => share * GRAPH_SIDE);
    const reach = graph.radius * 1.3 * GRAPH_SIDE;
    return this.camera.toBox([across - reach, down - reach, 2 * reach, 2 * reach]);
  }

  /**
   * The edge of a cell or of a node.
   * @param {number[]} cell
   */
  outlineOf(cell) {
    if (this.camera.shape) return this.camera.outline([...cell, 1, 1]);
    const path = new Path2D();
    path.rect(...this.boxOf(cell));
    return path;
  }

  /**
   * The state of a cell as it is drawn, or 0 if cells are too small to tell.
   * @param {number[]} cell
   */
  stateAt([x, y]) {
    const timeline = this.session.frame?.timelines[0];
    if (!timeline?.picture || timeline.picture.zoom > 0) return 0;
    const [{ corner, size }, { palette, states }] = [timeline.picture, timeline.scene];
    const [column, row] = [x - corner[0], y - corner[1]];
    const state = column >= 0 && column < size[0] ? palette[timeline.colourIndices[row * size[0] + column] ?? 0][3] : 0;
    return state < states.length ? state : 0;
  }

  #sendView() {
    const view = { ...this.camera.view, ...this.shown };
    if (JSON.stringify(view) === this.#sent) return;
    this.#sent = JSON.stringify(view);
    this.session.connection.send("view", view);
  }

  #paint() {
    const [frame, context, { size }] = [this.session.frame, this.context, this.camera];
    this.#sendView();
    frame?.timelines.forEach((timeline, pane) => {
      context.save();
      context.translate(this.#axis ? 0 : pane * size[0], this.#axis ? pane * size[1] : 0);
      context.beginPath();
      context.rect(0, 0, ...size);
      context.clip();
      this.painters[pane].isRunning = frame.isRunning;
      this.painters[pane].paint(context, this.camera, timeline, frame.generation);
      this.overlays.forEach((overlay) => overlay(context, pane));
      context.restore();
    });
  }
}

/**
 * @param {number[][]} colours
 * @param {Scene} scene
 * @param {number} [species] The state whose shape it has.
 */
function swatch(colours, scene, species) {
  const [width, shown] = [colours.length > 1 ? 96 : 32, themedScene(scene)];
  const canvas = el("canvas", { width, height: 32, "aria-hidden": "true" });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  (species ? [scene.colours[0]] : colours).forEach((colour, index, all) => {
    context.fillStyle = css(all.length > 1 ? colour : shown(colour));
    context.fillRect(Math.floor((index * width) / all.length), 0, width, 32);
  });
  if (species) {
    context.fillStyle = css(colours[0]);
    addShape(context, species, 16, 16, 12);
    context.fill();
  }
  return canvas;
}

/** @param {Painter} painter */
function legendOf({ scene, ageColouring, background }) {
  if (ageColouring) {
    const [from, to] = ageColouring.kind === "age" ? ["new", "old"] : ["quiet", "busy"];
    const colours = Array.from({ length: 24 }, (_, index) => rampColour(ageColouring.kind, background, index / 23));
    return [el("span", {}, from, swatch(colours, scene), to)];
  }
  if (scene.legend.length < 2 && !scene.model) return [];
  const entries = scene.legend.slice(0, MAX_IN_LEGEND).map(([words, colours]) => {
    const species = scene.hasSpecies && colours.length === 1 ? Math.max(0, scene.states.indexOf(words)) : 0;
    return el("span", {}, swatch(colours, scene, species), words);
  });
  const omitted = scene.legend.length - MAX_IN_LEGEND;
  return [...entries, omitted > 0 && el("span", {}, `and ${omitted} more`)];
}
