// Drawing cells. The page paints a stroke itself until a frame from the server includes it.

/** @import { Drag, Spot } from "./gestures.js" */
/** @import { BoardView } from "./board-view.js" */
/** @import { Point } from "./camera.js" */

/** At a smaller scale, a stroke would set millions of cells that are too small to see. */
export const MIN_DRAWN_SCALE = 1 / 20;
const WHOLE_PLANE = [-(2 ** 52), -(2 ** 52), 2 ** 53, 2 ** 53];

/**
 * The cells after `from`, up to `to`.
 * @param {Point} from
 * @param {Point} to
 * @returns {Point[]}
 */
function line(from, to) {
  const length = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
  const along = (/** @type {number} */ axis, /** @type {number} */ step) =>
    from[axis] + Math.round(((to[axis] - from[axis]) * step) / length);
  return Array.from({ length }, (_, index) => [along(0, index + 1), along(1, index + 1)]);
}

export class DrawingTool {
  /** The state that it draws. */
  state = 1;
  /** Whether a stroke stops a run, in which its cells would die at once. */
  stopsRun = true;
  /** @type {{ cells: Point[], state: number, id: number }[]} */
  #pendingStrokes = [];

  /** @param {BoardView} boardView */
  constructor(boardView) {
    this.boardView = boardView;
    const { session } = boardView;
    session.on("frame", ({ lastRequest }) => {
      this.#pendingStrokes = this.#pendingStrokes.filter(({ id }) => id > lastRequest);
    });
    session.on("hello", () => (this.#pendingStrokes = []));
    session.on("scene", ({ timelines: [{ scene }] }) => (this.state = Math.min(this.state, scene.states.length - 1)));
    boardView.overlays.push((context, pane) => {
      for (const { cells, state } of boardView.session.scene?.graph ? [] : this.#pendingStrokes) {
        context.fillStyle = boardView.painters[pane].stateColours[state];
        cells.forEach((cell) => context.fill(boardView.outlineOf(cell)));
      }
    });
  }

  /**
   * As in Golly, a stroke that begins on a cell in its own state erases.
   * @param {Spot} spot
   * @param {boolean} erases
   * @param {boolean} isTouch If so, nothing is sent until the stroke ends.
   * @returns {Drag}
   */
  press({ cell }, erases, isTouch) {
    const { session } = this.boardView;
    const state = erases || this.boardView.stateAt(cell) === this.state ? 0 : this.state;
    const isOnGrid = (/** @type {Point} */ [x, y]) => {
      const [left, top, width, height] = session.frame?.timelines[0].gridArea ?? WHOLE_PLANE;
      return x >= left && y >= top && x < left + width && y < top + height;
    };
    let [last, continues, isSending, isFirst] = [cell, false, false, true];
    /** @type {{ cells: Point[], state: number, id: number } | null} */
    let unsent = null;
    // Each edit restarts the engine, so cells drawn while one is in flight are sent together.
    const send = async () => {
      if (!continues && this.stopsRun) session.stopIfRunning();
      for (isSending = true; unsent; continues = true) {
        const [piece, answer] = [unsent, session.act("edit", { stroke: { cells: unsent.cells, state, continues } })];
        [piece.id, unsent] = [session.connection.asked, null];
        if ((await answer) !== undefined) continue;
        this.#pendingStrokes = this.#pendingStrokes.filter((stroke) => stroke !== piece);
        session.refresh();
      }
      isSending = false;
    };
    const move = (/** @type {{ cell: Point }} */ { cell }) => {
      const cells = (isFirst || session.scene?.graph ? [cell] : line(last, cell)).filter(isOnGrid);
      [last, isFirst] = [cell, false];
      if (cells.length === 0) return;
      if (!unsent) this.#pendingStrokes.push((unsent = { cells: [], state, id: Infinity }));
      unsent.cells = unsent.cells.concat(cells);
      session.refresh();
      if (!isSending && !isTouch) send();
    };
    const cancel = () => {
      this.#pendingStrokes = this.#pendingStrokes.filter((stroke) => stroke !== unsent);
      session.refresh();
    };
    move({ cell });
    return isTouch ? { move, cancel, end: () => unsent && send() } : { move };
  }
}
