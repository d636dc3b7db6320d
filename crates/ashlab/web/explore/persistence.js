// Work that survives a restart of the server: a copy in the browser, and links that hold a whole pattern.

import { ServerError } from "../common/connection.js";
import { notify } from "../common/notifications.js";
import { browser, tab } from "../common/storage.js";
import { fromBase64, toBase64 } from "../common/files-and-clipboard.js";

/** @import { Explore } from "./explore.js" */

const AFTER_CHANGE_MS = 400;
const WHILE_RUNNING_MS = 5000;
const MAX_LINK_LETTERS = 1_000_000;
const MAX_UNPACKED_BYTES = 32 << 20;

/** @param {import("../protocol.js").SavedPattern} saved */
export async function linkTo(saved) {
  const packed = new Blob([JSON.stringify(saved)]).stream().pipeThrough(new CompressionStream("deflate"));
  const base64 = await toBase64(await new Response(packed).blob());
  const letters = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (letters.length > MAX_LINK_LETTERS) throw new Error("The pattern is too large for a link, so export it.");
  return `${location.origin}/#explore/open/${letters}`;
}

/** @param {string} letters */
export async function savedInLink(letters) {
  try {
    let bytes = 0;
    const limit = new TransformStream({
      transform(chunk, next) {
        if ((bytes += chunk.length) > MAX_UNPACKED_BYTES) next.error(new RangeError());
        else next.enqueue(chunk);
      },
    });
    const packed = new Blob([fromBase64(letters.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    return await new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
  } catch {
    throw new Error("This link is damaged or cut short.");
  }
}

/**
 * Saves the cells and the view from now on. Returns a function that restores them, and returns whether it did.
 * @param {Explore} explore
 */
export function persistWork({ session, boardView, editor }) {
  const { camera } = boardView;
  const look = () => ({
    centre: camera.centre,
    scale: camera.wanted,
    shown: boardView.shown,
    speed: session.speed,
    selection: editor.selection,
  });
  /** @param {ReturnType<typeof look> | null} kept */
  const restoreLook = (kept) => {
    if (!kept) return;
    boardView.moveCamera(
      () => ([camera.centre, camera.wanted, boardView.shown] = [kept.centre, kept.scale, kept.shown]),
    );
    session.setSpeed(kept.speed);
    editor.select(kept.selection);
  };
  /** The view to restore once the pattern has opened. @type {ReturnType<typeof look> | null} */
  let awaited = null;
  let [kept, timer] = ["", 0];

  const state = () => `${session.frame?.generation} ${session.frame?.lastRequest}`;
  const keep = async () => {
    kept = state();
    // A pattern that is too large for this is kept only on the server.
    const saved = await session.connection
      .ask("task", "keep")
      .catch((error) => (error instanceof ServerError ? false : null));
    if (saved !== null) [tab, browser].forEach((store) => store.set("work", { recipe: saved, look: look() }));
    timer = 0;
    if (session.connection.isOpen) plan();
  };
  const plan = () => {
    if (timer || !session.frame || session.frame.goal || kept === state()) return;
    timer = setTimeout(keep, session.frame.isRunning ? WHILE_RUNNING_MS : AFTER_CHANGE_MS);
  };
  session.on("frame", plan);
  session.on("hello", ({ isNew }) => {
    clearTimeout(timer);
    timer = 0;
    if (!isNew && !session.frame) restoreLook(tab.get("look"));
  });
  session.on("opened", () => {
    restoreLook(awaited);
    awaited = null;
  });
  addEventListener("pagehide", () => session.frame && tab.set("look", look()));

  return async () => {
    const work = tab.get("work") ?? browser.get("work");
    // Opening another pattern clears the notices, so this one follows it.
    if (work && !work.recipe)
      setTimeout(notify, AFTER_CHANGE_MS, "Your last pattern was too large to outlast the server.");
    if (!work?.recipe) return false;
    awaited = session.frame ? look() : work.look;
    return session.open({ saved: work.recipe }).then(
      () => true,
      () => Boolean((awaited = null)),
    );
  };
}
