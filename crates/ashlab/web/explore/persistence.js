// The copy of a tab's document that the browser keeps, so that it survives a restart of the server. A lab that runs
// in the browser loses its session at each reload, so there the copy is made at once.

import { ServerError } from "../common/connection.js";
import { download } from "../common/files-and-clipboard.js";
import { messageOf, notify } from "../common/notifications.js";
import { browser, tab } from "../common/storage.js";
import { runsInBrowser } from "../common/transport.js";

/** @import { Explore } from "./explore.js" */
/** @import { SavedDocument } from "../protocol.js" */

const AFTER_CHANGE_MS = 400;
const WHILE_RUNNING_MS = 5000;

/** A browser stores about five million characters for a site, and the lessons need some. */
const MAX_STORED_LETTERS = 4_000_000;
const TOO_LARGE = { version: 2, omitted: "everything" };

/**
 * Version 1 kept a pattern, or false if that was too large, and beside it the view and the selection.
 * @param {{ recipe: any, look: any }} work
 * @param {Explore} explore
 */
function fromVersion1({ recipe, look: { centre, scale, shown, speed, selection } }, { boardView }) {
  const view = { ...boardView.saved, ...shown, centre, scale: scale / boardView.density, speed };
  return recipe ? { ...recipe, state: { selection }, presentation: { view } } : TOO_LARGE;
}

/**
 * Stores the document from now on. Returns a function that opens the stored one, and returns whether it did.
 * @param {Explore} explore
 */
export function persistWork(explore) {
  const { session, boardView } = explore;
  let [kept, timer, wasRunning] = ["", 0, false];
  /** Copies may be finished in any order, so only one is made at a time. */
  let isKeeping = false;

  const isOnlyCopy = runsInBrowser("explore");
  let [keptRequest, isTooLarge, isRestoring] = [-1, false, false];

  const state = () => JSON.stringify([session.frame?.generation, session.frame?.lastRequest, boardView.saved]);
  const keep = async () => {
    [timer, isKeeping] = [0, true];
    const [asked, request] = [state(), { destination: "browser", presentation: { view: boardView.saved } }];
    keptRequest = session.frame?.lastRequest ?? -1;
    /** @type {SavedDocument | null} */
    const saved = await session.connection.ask("task", { save: request }).catch(() => null);
    if (saved) {
      const work = JSON.stringify(saved).length > MAX_STORED_LETTERS ? TOO_LARGE : saved;
      [tab, browser].forEach((store) => store.set("work", work));
      [kept, isTooLarge] = [asked, work.omitted === "everything"];
    }
    isKeeping = false;
    plan();
  };
  const plan = () => {
    const { frame, connection } = session;
    if (timer || isKeeping || !connection.isOpen || !frame || frame.goal || kept === state()) return;
    const isEdited = frame.lastRequest !== keptRequest || !frame.isRunning;
    const delay = frame.isRunning ? WHILE_RUNNING_MS : AFTER_CHANGE_MS;
    timer = setTimeout(keep, isOnlyCopy && isEdited ? 0 : delay);
  };
  session.on("frame", ({ isRunning }) => {
    if (wasRunning && !isRunning) {
      clearTimeout(timer);
      timer = 0;
    }
    wasRunning = isRunning;
  });
  session.on("refresh", plan);
  session.on("hello", ({ isNew }) => {
    clearTimeout(timer);
    [timer, kept] = [0, ""];
    const view = tab.get("view");
    if (!isNew && !session.frame && view) boardView.restore(view);
  });
  addEventListener("beforeunload", (event) => isOnlyCopy && isTooLarge && event.preventDefault());
  addEventListener("pagehide", () => session.frame && tab.set("view", boardView.saved));

  return async () => {
    const work = tab.get("work") ?? browser.get("work");
    if (!work) return false;
    const saved = "recipe" in work ? fromVersion1(work, explore) : work;
    // Opening another pattern clears the notices, so these follow it.
    const tell = (/** @type {string} */ words) => setTimeout(notify, AFTER_CHANGE_MS, words);
    if (saved.omitted === "everything") {
      tell("Your last pattern was too large for the browser to keep.");
      return false;
    }
    try {
      // If it ended the worker that opened it, it would end this one too.
      if (isOnlyCopy && isRestoring) throw new ServerError("it is too large for this browser", null);
      isRestoring = true;
      await session.open({ saved: session.frame ? { ...saved, presentation: { view: boardView.saved } } : saved });
    } catch (error) {
      // The next copy replaces this one, so it is set aside.
      if (!(error instanceof ServerError)) return false;
      browser.set("unopened-work", saved);
      isRestoring = false;
      const action = /** @type {[string, () => void]} */ ([
        "Save it",
        () => download("work.ashlab", JSON.stringify(saved)),
      ]);
      setTimeout(notify, AFTER_CHANGE_MS, `Your last pattern could not be opened: ${messageOf(error)}`, { action });
      return false;
    }
    isRestoring = false;
    if (saved.omitted) tell("The run was too large for the browser to keep, so only its present generation is back.");
    return true;
  };
}
