// Keeps a copy of a tab's document in the browser, so that it survives a restart of the server. A lab that runs in the
// browser loses its session at each reload, so there an edit is copied at once.

import { notify } from "../common/notifications.js";
import { browser, tab } from "../common/storage.js";
import { runsInBrowser } from "../common/transport.js";

/** @import { Explore } from "./explore.js" */
/** @import { SavedDocument } from "../protocol.js" */

const AFTER_CHANGE_MS = 400;
const WHILE_RUNNING_MS = 5000;

/** A browser stores about five million characters for a site, and the lessons need some. */
const MAX_STORED_LETTERS = 4_000_000;

/**
 * Returns whether this tab would get all of the document back. One that does not fit leaves the last that did.
 * @param {SavedDocument} saved
 */
function store(saved) {
  const fits = saved.omitted !== "everything" && JSON.stringify(saved).length <= MAX_STORED_LETTERS;
  const [isStored] = [tab, browser].map((storage) => {
    const isStored = fits && storage.set("work", saved);
    storage.set("work-is-outdated", !isStored);
    return isStored;
  });
  return isStored && !saved.omitted;
}

/** @param {Explore} explore */
export function persistWork({ session, boardView }) {
  const isOnlyCopy = runsInBrowser("explore");
  /** What the last copy was made of. */
  let kept = { cells: "", view: "" };
  /** When the next copy is due, and its timer. */
  let [dueAt, timer] = [Infinity, 0];
  /** Copies may be finished in any order, so only one is made at a time. */
  let isKeeping = false;
  let isWhole = true;

  const present = () => ({
    cells: `${session.frame?.lastRequest} ${session.frame?.generation}`,
    view: JSON.stringify(boardView.saved),
  });

  async function keep() {
    [dueAt, isKeeping] = [Infinity, true];
    const [asked, save] = [present(), { destination: "browser", presentation: { view: boardView.saved } }];
    const saved = await session.connection.ask("task", { save }).catch(() => null);
    isKeeping = false;
    if (!saved) return;
    const wasWhole = isWhole;
    [kept, isWhole] = [asked, store(saved)];
    if (isOnlyCopy && wasWhole && !isWhole)
      notify("The browser cannot keep all of this, so save it as a file before you leave.");
    plan();
  }

  function plan() {
    const [{ frame, connection }, { cells, view }] = [session, present()];
    if (isKeeping || !connection.isOpen || !frame || frame.goal || (cells === kept.cells && view === kept.view)) return;
    const isOnlyRunning = frame.isRunning && kept.cells.startsWith(`${frame.lastRequest} `);
    const delay = isOnlyRunning ? WHILE_RUNNING_MS : isOnlyCopy && cells !== kept.cells ? 0 : AFTER_CHANGE_MS;
    if (performance.now() + delay >= dueAt) return;
    clearTimeout(timer);
    [dueAt, timer] = [performance.now() + delay, setTimeout(keep, delay)];
  }

  session.on("refresh", plan);
  session.on("hello", ({ isNew }) => {
    clearTimeout(timer);
    [dueAt, kept] = [Infinity, { cells: "", view: "" }];
    const view = tab.get("view");
    if (!isNew && !session.frame && view) boardView.restore(view);
  });
  addEventListener("beforeunload", (event) => isOnlyCopy && !isWhole && event.preventDefault());
  addEventListener("pagehide", () => session.frame && tab.set("view", boardView.saved));
}
