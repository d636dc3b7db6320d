// Pointers on the board. The wheel, two fingers and the other buttons always move the camera; the rest goes to a tool.

/** @import { BoardView } from "./board-view.js" */
/** @import { Point } from "./camera.js" */

/** @typedef {{ pixel: number[], pane: number, cell: Point }} Spot */
/** @typedef {{ move?(spot: Spot): void, end?(): void }} Drag */

/**
 * @typedef {object} Tool
 * @property {(spot: Spot) => Drag | null} press Null leaves the drag to the camera.
 * @property {(spot: Spot | null) => void} hover
 */

const RADIANS_PER_PIXEL = 0.008;

/** A finger waits this long for a second one, so that a pinch draws nothing. */
const SECOND_FINGER_MS = 70;

/**
 * Turns a projection.
 * @param {BoardView} boardView
 * @param {number[]} pixels
 */
export function rotateProjection(boardView, [dx, dy]) {
  const [[around, above], rate] = [boardView.shown.angles, RADIANS_PER_PIXEL / boardView.density];
  boardView.shown.angles = [around - dx * rate, Math.max(-1.55, Math.min(1.55, above + dy * rate))];
  boardView.session.refresh();
}

/**
 * @param {BoardView} boardView
 * @param {Tool} tool
 */
export function watchPointers(boardView, tool) {
  const { canvas } = boardView;
  /** @type {Map<number, Spot>} */
  const pointers = new Map();
  /** @type {Drag | null} */
  let drag = null;
  /** Starts the tool for a single touch. @type {(() => void) | null} */
  let waiting = null;
  const begin = () => {
    waiting?.();
    waiting = null;
  };

  canvas.addEventListener("pointerdown", (event) => {
    const spot = boardView.locate(event, [...pointers.values()][0]?.pane);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, spot);
    drag?.end?.();
    [drag, waiting] = [null, null];
    if (pointers.size > 1 || event.button !== 0) return;
    waiting = () => (drag = tool.press(spot));
    if (event.pointerType === "touch") setTimeout(begin, SECOND_FINGER_MS);
    else begin();
  });

  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    const spot = boardView.locate(event, last?.pane);
    if (!last) return tool.hover(spot);
    if (waiting) return;
    pointers.set(event.pointerId, spot);
    const other = [...pointers.values()].find((own) => own !== spot)?.pixel;
    const moved = [0, 1].map((axis) => (spot.pixel[axis] - last.pixel[axis]) / pointers.size);
    if (drag) return drag.move?.(spot);
    if (!other && event.buttons === 1 && boardView.session.scene?.show === "projection")
      return rotateProjection(boardView, moved);
    boardView.moveCamera((camera) => {
      camera.pan(moved);
      if (!other) return;
      const span = (/** @type {Spot} */ { pixel }) => Math.hypot(pixel[0] - other[0], pixel[1] - other[1]) + 1;
      const middle = [0, 1].map((axis) => (spot.pixel[axis] + other[axis]) / 2);
      camera.zoomBy(span(spot) / span(last), middle);
    });
  });

  for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(name, (event) => {
      begin();
      pointers.delete(event.pointerId);
      drag?.end?.();
      drag = null;
    });
  }
  canvas.addEventListener("pointerleave", () => tool.hover(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  const zoom = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const notches = Math.max(-3, Math.min(3, event.deltaY / (event.deltaMode ? 3 : event.ctrlKey ? 25 : 100)));
    // When the view is zoomed far out, each notch zooms more.
    const base = boardView.camera.scale < 1 / 64 ? 2 : 1.3;
    boardView.moveCamera((camera) => camera.zoomBy(base ** -notches, boardView.locate(event).pixel));
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
