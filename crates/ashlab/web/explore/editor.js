// The tools of Explore: drawing, the selection, and the pattern in hand.

import { notify } from "../common/notices.js";
import { themeColour } from "../common/preferences.js";
import { copyText } from "../common/transfer.js";
import { Cursor } from "../lab/cursor.js";
import { watchPointers } from "../lab/gestures.js";
import { bitmapOf, themedScene } from "../lab/looks.js";
import { MIN_DRAWN_SCALE, Pencil } from "../lab/pencil.js";
import { Why } from "../lab/why.js";

/** @import { Drag, Spot } from "../lab/gestures.js" */
/** @import { Stage } from "../lab/stage.js" */
/** @import { Area, Point, Thumbnail } from "../lab/types.js" */

/** @typedef {"draw" | "erase" | "select" | "pan" | "why"} ToolName */
/** @typedef {{ size: Point, picture: Thumbnail, bitmap: HTMLCanvasElement }} Held */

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
  /** What is about to be pasted. @type {Held | null} */
  held = null;
  /** That of a random fill. */
  density = 0.5;
  /** A selection on its way: how far it has been dragged, and its pixels. @type {{ by: Point, pixels: ImageData } | null} */
  #moving = null;
  /** A drag that the keyboard has begun. @type {Drag | null} */
  #typed = null;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.bench = stage.bench;
    stage.overlays.push((pen, pane) => this.#paint(pen, pane));
    this.pencil = new Pencil(stage);
    this.why = new Why(stage);
    this.cursor = new Cursor(stage);
    watchPointers(stage, { press: (spot) => this.#press(spot), hover: (spot) => this.cursor.moveTo(spot) });
    this.bench.on("opened", () => this.dropAll());
  }

  /** Whether the cells that are shown lie on a plane, where an area means something. */
  get hasAreas() {
    return Boolean(this.bench.scene?.hasCells && !this.bench.scene.graph);
  }

  /** @param {ToolName} tool */
  use(tool) {
    [this.tool, this.#typed] = [tool, null];
    this.bench.refresh();
  }

  /** @param {Area | null} area It is cut to the grid. */
  select(area) {
    const room = this.bench.frame?.tracks[0].room;
    if (area && room) {
      const [x, y] = [0, 1].map((axis) => Math.max(area[axis], room[axis]));
      const [right, bottom] = [0, 1].map((axis) => Math.min(area[axis] + area[axis + 2], room[axis] + room[axis + 2]));
      this.selection = x < right && y < bottom ? [x, y, right - x, bottom - y] : null;
    } else this.selection = area;
    this.bench.refresh();
  }

  selectAll() {
    if (this.hasAreas) this.select(this.bench.frame?.tracks[0].extent ?? null);
  }

  dropAll() {
    [this.held, this.#typed, this.#moving] = [null, null, null];
    this.why.close();
    this.select(null);
  }

  /**
   * @param {Spot} spot
   * @returns {Drag | null}
   */
  #press(spot) {
    const { scene } = this.bench;
    this.cursor.moveTo(spot);
    if (scene && !scene.hasCells && !scene.isFlat && ["draw", "erase"].includes(this.tool))
      notify("This view has no single cells to draw on. Show one slice to draw.");
    if (!scene?.hasCells) return null;
    if (this.held) return { move: (next) => this.cursor.moveTo(next), end: () => this.#place() };
    if (this.tool === "why") return { end: () => this.why.ask(spot) };
    if (this.tool === "select") return this.hasAreas ? this.#pressToSelect(spot) : null;
    if (this.tool === "pan") return null;
    if (this.stage.camera.scale >= MIN_DRAWN_SCALE) return this.pencil.press(spot, this.tool === "erase");
    notify("Cells are too small to draw here, so a drag moves the view. Zoom in to draw.");
    return null;
  }

  /** Uses the tool at the keyboard's cursor. A selection takes one press for each corner. */
  pressAtCursor() {
    const drag = this.#typed ?? this.#press(this.cursor.spotOrMiddle);
    const staysDown = !this.#typed && !this.held && this.tool === "select";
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
    const [left, top, width, height] = this.stage.camera.toBox(area);
    const moving = (this.#moving = {
      by: /** @type {Point} */ ([0, 0]),
      pixels: this.stage.pen.getImageData(left, top, width, height),
    });
    return {
      move: ({ cell }) => {
        moving.by = [cell[0] - first[0], cell[1] - first[1]];
        this.bench.refresh();
      },
      end: async () => {
        const [dx, dy] = moving.by;
        const isMoved = (dx || dy) && (await this.bench.act("edit", { move: { area, by: moving.by } })) !== undefined;
        this.#moving = null;
        this.select(isMoved ? [area[0] + dx, area[1] + dy, area[2], area[3]] : area);
      },
    };
  }

  /** @param {{ text: string, ignoresScript?: boolean } | { name: string }} recipe */
  async hold(recipe) {
    if (!this.hasAreas) return notify("A pattern can be pasted only where the cells of a flat grid are shown.");
    const held = await this.bench.act("hold", recipe);
    this.#takeUp(held);
    if (held && held.rule !== this.bench.scene?.rule) {
      notify(`This pattern was made for ${held.rule}.`, {
        action: ["Open it in that rule", () => this.bench.open(recipe)],
      });
    }
  }

  /** @param {Held | undefined} held */
  #takeUp(held) {
    const { scene } = this.bench;
    if (!held || !scene) return;
    this.held = { ...held, bitmap: bitmapOf(held.picture, scene.colours.map(themedScene(scene))) };
    this.select(null);
  }

  /**
   * It hangs from the cursor by its middle.
   * @param {Held} held
   * @returns {Area}
   */
  #areaOf({ size: [width, height] }) {
    const [x, y] = this.cursor.spotOrMiddle.cell;
    return [x - Math.floor(width / 2), y - Math.floor(height / 2), width, height];
  }

  async #place() {
    const area = this.held && (await this.bench.act("edit", { place: this.#areaOf(this.held).slice(0, 2) }));
    if (!area) return;
    this.held = null;
    this.select(area);
  }

  /** @param {(area: Area) => object} edit */
  async #editSelection(edit) {
    if (!this.selection) return notify("Select some cells first.");
    const area = await this.bench.act("edit", edit(this.selection));
    if (area) this.select(area);
  }

  /** @param {string} turn */
  async turn(turn) {
    if (this.held) this.#takeUp(await this.bench.act("turnHeld", turn));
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

  /** Says whether it was copied. */
  async copy() {
    const text = await this.bench.act("task", { copy: this.selection });
    if (text) await copyText(text, this.selection ? "The selection" : "The pattern");
    return Boolean(text);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} pane
   */
  #paint(pen, pane) {
    const { camera, density } = this.stage;
    let area = this.held ? this.#areaOf(this.held) : this.selection;
    if (!area || !this.hasAreas) return;
    if (this.#moving && pane === 0) {
      const [[left, top, width, height], { by, pixels }] = [camera.toBox(area), this.#moving];
      pen.fillStyle = this.stage.painters[pane].stateColours[0];
      pen.fillRect(left, top, width, height);
      pen.putImageData(pixels, left + by[0] * camera.scale, top + by[1] * camera.scale);
      area = [area[0] + by[0], area[1] + by[1], area[2], area[3]];
    } else if (this.held) {
      const [{ bitmap, picture }, [left, top]] = [this.held, camera.toPixel(area)];
      const sample = camera.scale * 2 ** picture.zoom;
      [pen.imageSmoothingEnabled, pen.globalAlpha] = [sample < 1, 0.75];
      if (sample < 1e4) pen.drawImage(bitmap, left, top, bitmap.width * sample, bitmap.height * sample);
    }
    pen.fillStyle = pen.strokeStyle = themeColour("mark");
    [pen.globalAlpha, pen.lineWidth] = [0.12, 1.5 * density];
    pen.fillRect(...camera.toBox(area));
    pen.globalAlpha = 1;
    pen.strokeRect(...camera.toBox(area));
  }
}
