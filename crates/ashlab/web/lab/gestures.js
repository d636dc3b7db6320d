// Pointers on the board. The wheel, two fingers and the other buttons move the camera; the rest goes to a tool.

/** @import { BoardView } from "./board-view.js" */
/** @import { Point } from "./camera.js" */

/** @typedef {{ pixel: number[], pane: number, cell: Point }} Spot */
/** @typedef {{ move?(spot: Spot): void, end?(): void, cancel?(): void }} Drag */

/**
 * @typedef {object} Tool
 * @property {(spot: Spot, isTouch: boolean) => Drag | null} press Null leaves the drag to the camera. A touch may
 *   turn into a pinch or a scroll, which cancels its drag, so it must change nothing until it ends.
 * @property {(spot: Spot | null) => void} hover
 */

const RADIANS_PER_PIXEL = 0.008;

/** A finger that moves less than this many CSS pixels is tapping. */
const TAP_SLOP = 8;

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
 * @param {{ isInPage?: boolean }} [options] On a board in a page of text, the wheel and a swipe scroll that page. A
 *   finger then reaches the tool only by a tap, and the wheel zooms only with Ctrl.
 */
export function watchPointers(boardView, tool, { isInPage = false } = {}) {
  const { canvas } = boardView;
  /** @type {Map<number, Spot>} */
  const pointers = new Map();
  /** @type {Drag | null} */
  let drag = null;
  /** Whether the only finger is still where it landed. */
  let isTapping = false;
  const cancel = () => {
    drag?.cancel?.();
    [drag, isTapping] = [null, false];
  };
  canvas.classList.toggle("in-page", isInPage);

  canvas.addEventListener("pointerdown", (event) => {
    const spot = boardView.locate(event, [...pointers.values()][0]?.pane);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, spot);
    cancel();
    if (pointers.size > 1 || event.button !== 0) return;
    isTapping = event.pointerType === "touch";
    drag = tool.press(spot, isTapping);
  });

  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    const spot = boardView.locate(event, last?.pane);
    if (!last) return tool.hover(spot);
    const distance = Math.hypot(spot.pixel[0] - last.pixel[0], spot.pixel[1] - last.pixel[1]) / boardView.density;
    if (isTapping && distance < TAP_SLOP) return;
    isTapping = false;
    pointers.set(event.pointerId, spot);
    if (isInPage && event.pointerType === "touch" && pointers.size === 1) return cancel();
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

  canvas.addEventListener("pointerup", (event) => {
    pointers.delete(event.pointerId);
    drag?.end?.();
    drag = null;
  });
  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    cancel();
  });
  // Otherwise the browser would take two fingers for a scroll too.
  const keepPinch = (/** @type {TouchEvent} */ event) =>
    event.targetTouches.length > 1 && event.cancelable && event.preventDefault();
  if (isInPage) canvas.addEventListener("touchmove", keepPinch, { passive: false });
  canvas.addEventListener("pointerleave", () => tool.hover(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  const zoom = (/** @type {WheelEvent} */ event) => {
    if (isInPage && !event.ctrlKey) return;
    event.preventDefault();
    const notches = Math.max(-3, Math.min(3, event.deltaY / (event.deltaMode ? 3 : event.ctrlKey ? 25 : 100)));
    // When the view is zoomed far out, each notch zooms more.
    const base = boardView.camera.scale < 1 / 64 ? 2 : 1.3;
    boardView.moveCamera((camera) => camera.zoomBy(base ** -notches, boardView.locate(event).pixel));
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
