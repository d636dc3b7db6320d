// The tools of Explore: drawing, the selection, and pasting.

import { messageOf, notify, showError } from "../common/notifications.js";
import { el } from "../common/dom.js";
import { ServerError } from "../common/connection.js";
import { themeColour } from "../common/preferences.js";
import { copyText } from "../common/files-and-clipboard.js";
import { Cursor } from "../lab/cursor.js";
import { watchPointers } from "../lab/gestures.js";
import { bitmapOf, themedScene } from "../lab/colours.js";
import { countedFrom, drawSamples } from "../lab/polygons.js";
import { MIN_DRAWN_SCALE, DrawingTool } from "../lab/drawing-tool.js";
import { CellExplainer } from "../lab/cell-explanation.js";

/** @import { Drag, Spot } from "../lab/gestures.js" */
/** @import { BoardView } from "../lab/board-view.js" */
/** @import { Area, Edit, PastePreview, Scope, StartSpec } from "../protocol.js" */
/** @import { Point } from "../lab/camera.js" */

/** @typedef {"draw" | "erase" | "select" | "pan" | "why"} ToolName */
/** @typedef {PastePreview & { bitmap: HTMLCanvasElement }} Pasting */

/**
 * @param {Point} a
 * @param {Point} b
 * @returns {Area}
 */
function spanning(a, b) {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.abs(a[0] - b[0]) + 1, Math.abs(a[1] - b[1]) + 1];
}

export class Editor {
  /** @type {ToolName} */
  tool = matchMedia("(pointer: coarse)").matches ? "pan" : "draw";
  /** A selection that no frame has yet, and the request that made it. @type {{ area: Area | null, id: number } | null} */
  #chosen = null;
  /** What is about to be pasted. @type {Pasting | null} */
  pasting = null;
  /** The density of a random fill. */
  density = 0.5;
  /** A selection being moved: where it was, its offset and its pixels.
   * @type {{ area: Area, by: Point, pixels: HTMLCanvasElement } | null} */
  #moving = null;
  /** A drag that the keyboard has begun. @type {Drag | null} */
  #typed = null;

  /** @param {BoardView} boardView */
  constructor(boardView) {
    this.boardView = boardView;
    this.session = boardView.session;
    boardView.overlays.push((context, pane) => this.#paint(context, pane));
    this.drawingTool = new DrawingTool(boardView);
    this.drawingTool.stopsRun = false;
    this.explainer = new CellExplainer(boardView, ({ cell }) => boardView.reveal(cell));
    this.cursor = new Cursor(boardView);
    watchPointers(boardView, {
      press: (spot, isTouch) => this.#press(spot, isTouch),
      hover: (spot) => this.cursor.moveTo(spot),
    });
    this.session.on("hello", () => (this.#chosen = null));
    let isFirstFrame = true;
    this.session.on("frame", ({ lastRequest, isRunning }) => {
      if (isFirstFrame && isRunning) this.use("pan");
      isFirstFrame = false;
      if (this.#chosen && this.#chosen.id <= lastRequest) this.#chosen = null;
    });
    this.session.on("opened", () => {
      [this.pasting, this.#typed, this.#moving] = [null, null, null];
      const isEmpty = this.session.frame?.timelines[0].population === "0" && !this.session.scene?.model;
      if (isEmpty && this.tool === "pan") this.use("draw");
    });
  }

  /** The document has the selection, so that it follows each edit and undo. */
  get selection() {
    return this.#chosen ? this.#chosen.area : (this.session.frame?.selection ?? null);
  }

  /** @returns {Scope} */
  get scope() {
    return this.selection ? "selection" : "all";
  }

  /** Whether the cells that are shown lie on a plane, so that an area can be selected. */
  get hasAreas() {
    return Boolean(this.session.scene?.hasCells && !this.session.scene.graph);
  }

  /**
   * Choosing the pencil stops a run, in which new cells would die at once. The user can start it again, and draw in it.
   * @param {ToolName} tool
   */
  use(tool) {
    if (tool === "draw" || tool === "erase") this.session.stopIfRunning();
    [this.tool, this.#typed] = [tool, null];
    this.session.refresh();
  }

  /** @param {Area | null} area It will be clipped to the grid. */
  select(area) {
    this.session.act("select", area);
    this.#chosen = { area, id: this.session.connection.asked };
    this.session.refresh();
  }

  selectAll() {
    if (this.hasAreas) this.select(this.session.frame?.timelines[0].extent ?? null);
  }

  dropAll() {
    [this.pasting, this.#typed, this.#moving] = [null, null, null];
    this.explainer.close();
    this.select(null);
  }

  /**
   * @param {Spot} spot
   * @returns {Drag | null}
   */
  #press(spot, isTouch = false) {
    const { scene } = this.session;
    this.cursor.moveTo(isTouch && !this.pasting ? null : spot);
    if (scene && !scene.hasCells && !scene.isFlat && ["draw", "erase"].includes(this.tool))
      notify("This view has no single cells to draw on. Show one slice to draw.");
    if (!scene?.hasCells) return null;
    if (this.pasting) return { move: (next) => this.cursor.moveTo(next), end: () => this.#place() };
    if (this.tool === "why") return { end: () => this.explainer.ask(spot) };
    if (this.tool === "select") return this.hasAreas ? this.#pressToSelect(spot) : null;
    if (this.tool === "pan") return null;
    if (this.boardView.camera.scale >= MIN_DRAWN_SCALE)
      return this.drawingTool.press(spot, this.tool === "erase", isTouch);
    notify("Cells are too small to draw here, so a drag moves the view. Zoom in to draw.");
    return null;
  }

  /** Uses the tool at the keyboard's cursor. A selection takes one press for each corner. */
  pressAtCursor() {
    const drag = this.#typed ?? this.#press(this.cursor.spotOrMiddle);
    const staysDown = !this.#typed && !this.pasting && this.tool === "select";
    this.#typed = staysDown ? drag : null;
    if (!staysDown) drag?.end?.();
  }

  followCursor() {
    if (this.cursor.spot) this.#typed?.move?.(this.cursor.spot);
  }

  /**
   * @param {Spot} spot
   * @returns {Drag}
   */
  #pressToSelect({ cell: first }) {
    const area = this.selection;
    if (!area || [0, 1].some((axis) => first[axis] < area[axis] || first[axis] >= area[axis] + area[axis + 2])) {
      let last = first;
      const move = (/** @type {Spot} */ { cell }) => {
        if (String(cell) !== String(last)) this.select(spanning(first, (last = cell)));
      };
      return { move, end: () => last === first && this.select(null), cancel: () => this.select(area) };
    }
    const { canvas, camera } = this.boardView;
    const pixels = el("canvas", { width: canvas.width, height: canvas.height });
    pixels.getContext("2d")?.drawImage(canvas, 0, 0);
    const moving = (this.#moving = { area, by: /** @type {Point} */ ([0, 0]), pixels });
    return {
      move: ({ cell }) => {
        const [dx, dy] = [cell[0] - first[0], cell[1] - first[1]];
        // After an odd number of steps, each triangle would point the other way.
        moving.by = [dx + (camera.shape?.outlines[0].length === 3 ? (dx ^ dy) & 1 : 0), dy];
        this.session.refresh();
      },
      cancel: () => (this.#moving = null),
      end: async () => {
        if (moving.by.some(Boolean)) await this.session.act("edit", { move: moving.by });
        await this.session.caughtUp();
        if (this.#moving === moving) this.#moving = null;
        this.session.refresh();
      },
    };
  }

  /**
   * @param {Partial<StartSpec>} spec
   * @param {boolean} [ignoresRule] Whether to read its cells in the present rule, whatever rule it names.
   */
  async startPaste(spec, ignoresRule = false) {
    if (!this.hasAreas) return notify("A pattern can be pasted only where the cells of a flat grid are shown.");
    try {
      const pasting = await this.session.ask("startPaste", { spec, ignoresRule });
      this.#setPasting(pasting);
      if (pasting.rule === this.session.scene?.rule) return;
      const open = () => this.session.open({ spec }).catch(showError);
      notify(`This pattern was made for ${pasting.rule}.`, { action: ["Open it in that rule", open] });
    } catch (error) {
      if (ignoresRule || !(error instanceof ServerError) || !/\brule\b/.test(error.message)) return showError(error);
      notify(messageOf(error), { isError: true, action: ["Paste only its cells", () => this.startPaste(spec, true)] });
    }
  }

  /** @param {PastePreview | undefined} pasting */
  #setPasting(pasting) {
    const { scene } = this.session;
    if (!pasting || !scene) return;
    this.pasting = { ...pasting, bitmap: bitmapOf(pasting.picture, scene.colours.map(themedScene(scene))) };
    this.select(null);
  }

  /**
   * It is centred on the cursor.
   * @param {Pasting} pasting
   * @returns {Area}
   */
  #areaOf({ size: [width, height], picture }) {
    const [x, y] = this.cursor.spotOrMiddle.cell;
    const [{ shape }, left, top] = [this.boardView.camera, x - Math.floor(width / 2), y - Math.floor(height / 2)];
    // Triangles must go on pointing the way that they do.
    const turnsOver =
      shape &&
      picture.shape?.axes[0] === shape.axes[0] &&
      String(countedFrom(shape, [left, top]).outlines) !== String(picture.shape.outlines);
    return [left + (turnsOver ? 1 : 0), top, width, height];
  }

  async #place() {
    const { pasting } = this;
    if (!pasting) return;
    this.pasting = null;
    const answer = await this.session.act("edit", { place: this.#areaOf(pasting).slice(0, 2) });
    if (answer === undefined) this.pasting = pasting;
    this.session.refresh();
  }

  /** @param {Edit} edit */
  #editSelection(edit) {
    this.#typed = null;
    this.session.act("edit", edit);
  }

  /** @param {string} turn */
  async turn(turn) {
    if (this.pasting) this.#setPasting(await this.session.act("turnPaste", turn));
    else this.#editSelection({ turn });
  }

  clear() {
    this.#editSelection("clear");
  }

  crop() {
    this.#editSelection("crop");
  }

  fillAtRandom() {
    this.#editSelection({ fill: this.density });
  }

  /**
   * Returns what the clipboard took, if it did.
   * @param {Scope} [scope]
   * @returns {Promise<{ text: string, area: Area | null } | null>}
   */
  async copy(scope = this.scope) {
    const copied = this.session.ask("task", { copy: scope });
    const text = copied.then((answer) => answer?.text ?? Promise.reject(new Error("The copy was cancelled.")));
    const isCopied = await copyText(text, scope === "all" ? "The pattern" : "The selection").catch(showError);
    return isCopied ? copied : null;
  }

  /** A run is stopped first, so that the cells that go are those that were copied. */
  async cut() {
    this.session.stopIfRunning();
    const area = (await this.copy("selection"))?.area;
    if (area) this.#editSelection({ cut: area });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} pane
   */
  #paint(context, pane) {
    const { camera, density } = this.boardView;
    let area = this.pasting ? this.#areaOf(this.pasting) : (this.#moving?.area ?? this.selection);
    if (!area || !this.hasAreas) return;
    if (this.#moving && pane === 0) {
      const [{ by, pixels }, from] = [this.#moving, camera.toPixel(area)];
      context.fillStyle = this.boardView.painters[pane].stateColours[0];
      context.fill(camera.outline(area));
      area = [area[0] + by[0], area[1] + by[1], area[2], area[3]];
      const to = camera.toPixel(area);
      context.save();
      context.clip(camera.outline(area));
      context.drawImage(pixels, to[0] - from[0], to[1] - from[1]);
      context.restore();
    } else if (this.pasting) {
      const [{ bitmap, picture }, [left, top]] = [this.pasting, camera.toPixel(area)];
      const sample = camera.scale * 2 ** picture.zoom;
      [context.imageSmoothingEnabled, context.globalAlpha] = [sample < 1, 0.75];
      const shape = camera.shape && countedFrom(camera.shape, area);
      if (sample < 1e4) drawSamples(context, bitmap, { shape, corner: [left, top], side: sample });
    }
    context.fillStyle = context.strokeStyle = themeColour("mark");
    [context.globalAlpha, context.lineWidth] = [0.12, 1.5 * density];
    context.fill(camera.outline(area));
    context.globalAlpha = 1;
    context.stroke(camera.outline(area));
  }
}
