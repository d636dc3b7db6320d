// The tools of Explore: drawing, the selection, and pasting.

import { notify } from "../common/notifications.js";
import { themeColour } from "../common/preferences.js";
import { copyText } from "../common/files-and-clipboard.js";
import { Cursor } from "../lab/cursor.js";
import { watchPointers } from "../lab/gestures.js";
import { bitmapOf, themedScene } from "../lab/colours.js";
import { MIN_DRAWN_SCALE, DrawingTool } from "../lab/drawing-tool.js";
import { CellExplainer } from "../lab/cell-explanation.js";

/** @import { Drag, Spot } from "../lab/gestures.js" */
/** @import { BoardView } from "../lab/board-view.js" */
/** @import { Area, Edit, PastePreview, StartSpec } from "../protocol.js" */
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
  /** @type {Area | null} */
  selection = null;
  /** What is about to be pasted. @type {Pasting | null} */
  pasting = null;
  /** The density of a random fill. */
  density = 0.5;
  /** A selection being moved: its offset and its pixels. @type {{ by: Point, pixels: ImageData } | null} */
  #moving = null;
  /** A drag that the keyboard has begun. @type {Drag | null} */
  #typed = null;

  /** @param {BoardView} boardView */
  constructor(boardView) {
    this.boardView = boardView;
    this.session = boardView.session;
    boardView.overlays.push((context, pane) => this.#paint(context, pane));
    this.drawingTool = new DrawingTool(boardView);
    this.explainer = new CellExplainer(boardView);
    this.cursor = new Cursor(boardView);
    watchPointers(boardView, {
      press: (spot, isTouch) => this.#press(spot, isTouch),
      hover: (spot) => this.cursor.moveTo(spot),
    });
    this.session.on("opened", () => this.dropAll());
  }

  /** Whether the cells that are shown lie on a plane, so that an area can be selected. */
  get hasAreas() {
    return Boolean(this.session.scene?.hasCells && !this.session.scene.graph);
  }

  /** @param {ToolName} tool */
  use(tool) {
    [this.tool, this.#typed] = [tool, null];
    this.session.refresh();
  }

  /** @param {Area | null} area It is clipped to the grid. */
  select(area) {
    const gridArea = this.session.frame?.timelines[0].gridArea;
    if (area && gridArea) {
      const [x, y] = [0, 1].map((axis) => Math.max(area[axis], gridArea[axis]));
      const [right, bottom] = [0, 1].map((axis) =>
        Math.min(area[axis] + area[axis + 2], gridArea[axis] + gridArea[axis + 2]),
      );
      this.selection = x < right && y < bottom ? [x, y, right - x, bottom - y] : null;
    } else this.selection = area;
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
    this.cursor.moveTo(spot);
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
      this.select(null);
      return { move: ({ cell }) => this.select(spanning(first, cell)) };
    }
    const [left, top, width, height] = this.boardView.camera.toBox(area);
    const moving = (this.#moving = {
      by: /** @type {Point} */ ([0, 0]),
      pixels: this.boardView.context.getImageData(left, top, width, height),
    });
    return {
      move: ({ cell }) => {
        moving.by = [cell[0] - first[0], cell[1] - first[1]];
        this.session.refresh();
      },
      end: async () => {
        const [dx, dy] = moving.by;
        const isMoved = (dx || dy) && (await this.session.act("edit", { move: { area, by: moving.by } })) !== undefined;
        this.#moving = null;
        this.select(isMoved ? [area[0] + dx, area[1] + dy, area[2], area[3]] : area);
      },
    };
  }

  /** @param {Partial<StartSpec>} spec */
  async startPaste(spec) {
    if (!this.hasAreas) return notify("A pattern can be pasted only where the cells of a flat grid are shown.");
    const pasting = await this.session.act("startPaste", spec);
    this.#setPasting(pasting);
    if (pasting && pasting.rule !== this.session.scene?.rule) {
      notify(`This pattern was made for ${pasting.rule}.`, {
        action: ["Open it in that rule", () => this.session.open({ spec })],
      });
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
  #areaOf({ size: [width, height] }) {
    const [x, y] = this.cursor.spotOrMiddle.cell;
    return [x - Math.floor(width / 2), y - Math.floor(height / 2), width, height];
  }

  async #place() {
    const area = this.pasting && (await this.session.act("edit", { place: this.#areaOf(this.pasting).slice(0, 2) }));
    if (!area) return;
    this.pasting = null;
    this.select(area);
  }

  /** @param {(area: Area) => Edit} edit */
  async #editSelection(edit) {
    if (!this.selection) return notify("Select some cells first.");
    const area = await this.session.act("edit", edit(this.selection));
    if (area) this.select(area);
  }

  /** @param {string} turn */
  async turn(turn) {
    if (this.pasting) this.#setPasting(await this.session.act("turnPaste", turn));
    else await this.#editSelection((area) => ({ turn: { area, turn } }));
  }

  clear() {
    return this.#editSelection((area) => ({ clear: area }));
  }

  crop() {
    return this.#editSelection((area) => ({ crop: area }));
  }

  fillAtRandom() {
    return this.#editSelection((area) => ({ fill: { area, density: this.density } }));
  }

  /** Returns whether it was copied. */
  async copy() {
    const text = await this.session.act("task", { copy: this.selection });
    if (text) await copyText(text, this.selection ? "The selection" : "The pattern");
    return Boolean(text);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} pane
   */
  #paint(context, pane) {
    const { camera, density } = this.boardView;
    let area = this.pasting ? this.#areaOf(this.pasting) : this.selection;
    if (!area || !this.hasAreas) return;
    if (this.#moving && pane === 0) {
      const [[left, top, width, height], { by, pixels }] = [camera.toBox(area), this.#moving];
      context.fillStyle = this.boardView.painters[pane].stateColours[0];
      context.fillRect(left, top, width, height);
      context.putImageData(pixels, left + by[0] * camera.scale, top + by[1] * camera.scale);
      area = [area[0] + by[0], area[1] + by[1], area[2], area[3]];
    } else if (this.pasting) {
      const [{ bitmap, picture }, [left, top]] = [this.pasting, camera.toPixel(area)];
      const sample = camera.scale * 2 ** picture.zoom;
      [context.imageSmoothingEnabled, context.globalAlpha] = [sample < 1, 0.75];
      if (sample < 1e4) context.drawImage(bitmap, left, top, bitmap.width * sample, bitmap.height * sample);
    }
    context.fillStyle = context.strokeStyle = themeColour("mark");
    [context.globalAlpha, context.lineWidth] = [0.12, 1.5 * density];
    context.fillRect(...camera.toBox(area));
    context.globalAlpha = 1;
    context.strokeRect(...camera.toBox(area));
  }
}
