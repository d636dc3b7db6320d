// The cell under the pointer or the keyboard's cursor, so that every tool also works with keys.

import { themeColour } from "../common/preferences.js";
import { rotateProjection } from "./gestures.js";

/** @import { Spot } from "./gestures.js" */
/** @import { BoardView } from "./board-view.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_PIXELS = 60;

export class Cursor {
  /** @type {Spot | null} */
  spot = null;

  /** @param {BoardView} boardView */
  constructor(boardView) {
    this.boardView = boardView;
    boardView.overlays.push((context) => {
      const { scene } = boardView.session;
      if (!this.spot || !scene?.hasCells || (boardView.camera.scale < 4 && !scene.graph)) return;
      [context.strokeStyle, context.lineWidth] = [themeColour("mark"), 1.5 * boardView.density];
      context.stroke(boardView.outlineOf(this.spot.cell));
    });
  }

  /** @param {Spot | null} spot */
  moveTo(spot) {
    if (String(spot?.cell) !== String(this.spot?.cell)) this.boardView.session.refresh();
    this.spot = spot;
  }

  /** Where it is, or else the middle of the view. */
  get spotOrMiddle() {
    if (this.spot) return this.spot;
    const { canvas, camera, density } = this.boardView;
    const { left, top } = canvas.getBoundingClientRect();
    const [dx, dy] = camera.size.map((pixels) => pixels / 2 / density);
    return this.boardView.locate({ clientX: left + dx, clientY: top + dy });
  }

  /**
   * An arrow moves the camera, and with Shift the cursor. Returns whether the key was an arrow.
   * @param {KeyboardEvent} event
   */
  takeArrow({ key, shiftKey }) {
    const way = ARROWS[key];
    if (!way) return false;
    const { boardView } = this;
    const { camera, session } = boardView;
    const pixels = (/** @type {number} */ length) => way.map((along) => along * length * boardView.density);
    const pan = () => boardView.moveCamera(() => camera.pan(pixels(-PAN_PIXELS)));
    if (session.scene?.show === "projection") rotateProjection(boardView, pixels(PAN_PIXELS / 3));
    else if (!shiftKey) pan();
    else {
      const { cell: from, pane } = this.spotOrMiddle;
      const [dx, dy] = session.scene?.graph ? [way[0] + way[1], 0] : way.map((along) => along * 2 ** camera.zoom);
      /** @type {[number, number]} */
      const cell = [from[0] + dx, from[1] + dy];
      const pixel = boardView.boxOf(cell).slice(0, 2);
      if (pixel.some((along, axis) => along < 0 || along >= camera.size[axis])) pan();
      this.moveTo({ cell, pane, pixel });
    }
    return true;
  }
}
