// The cell under the pointer or the keyboard's cursor, so that all that a pointer does can be done with keys.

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
      if (
        !this.spot ||
        !boardView.session.scene?.hasCells ||
        (boardView.camera.scale < 4 && !boardView.session.scene.graph)
      )
        return;
      [context.strokeStyle, context.lineWidth] = [themeColour("mark"), 1.5 * boardView.density];
      context.strokeRect(...boardView.boxOf(this.spot.cell));
    });
  }

  /** @param {Spot | null} spot */
  moveTo(spot) {
    if (String(spot?.cell) !== String(this.spot?.cell)) this.boardView.session.refresh();
    this.spot = spot;
  }

  /** Where it is, or else the middle of the view. */
  get spotOrMiddle() {
    const [{ left, top }, { camera, density }] = [this.boardView.canvas.getBoundingClientRect(), this.boardView];
    return (
      this.spot ??
      this.boardView.locate({
        clientX: left + camera.size[0] / 2 / density,
        clientY: top + camera.size[1] / 2 / density,
      })
    );
  }

  /**
   * An arrow moves the camera, and with Shift the cursor. Returns whether the key was one.
   * @param {KeyboardEvent} event
   */
  takeArrow({ key, shiftKey }) {
    const [way, { boardView }] = [ARROWS[key], this];
    if (!way) return false;
    const pixels = way.map((along) => along * PAN_PIXELS * boardView.density);
    if (boardView.session.scene?.show === "projection")
      rotateProjection(
        boardView,
        pixels.map((along) => along / 3),
      );
    else if (!shiftKey) boardView.moveCamera((camera) => camera.pan(pixels.map((along) => -along)));
    else {
      const [
        {
          cell: [x, y],
          pane,
        },
        stride,
      ] = [this.spotOrMiddle, boardView.session.scene?.graph ? 1 : 2 ** boardView.camera.zoom];
      /** @type {[number, number]} */
      const cell = boardView.session.scene?.graph
        ? [x + way[0] + way[1], y]
        : [x + way[0] * stride, y + way[1] * stride];
      const pixel = boardView.boxOf(cell).slice(0, 2);
      if (pixel.some((along, axis) => along < 0 || along >= boardView.camera.size[axis])) {
        boardView.moveCamera((camera) => camera.pan(pixels.map((along) => -along)));
      }
      this.moveTo({ cell, pane, pixel });
    }
    return true;
  }
}
