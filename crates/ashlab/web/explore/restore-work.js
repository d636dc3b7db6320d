// Opens the copy of a document that the browser has kept.

import { ServerError } from "../common/connection.js";
import { download } from "../common/files-and-clipboard.js";
import { notify } from "../common/notifications.js";
import { browser, tab } from "../common/storage.js";
import { keepsFailing } from "../common/transport.js";

/** @import { Explore } from "./explore.js" */

/** Opening a pattern clears the notices, so these come after it. */
const NOTICE_DELAY_MS = 400;

/** @param {Parameters<typeof notify>} notice */
function tell(...notice) {
  setTimeout(() => notify(...notice), NOTICE_DELAY_MS);
}

/**
 * Version 1 kept a pattern, or false if that was too large, and beside it the view and the selection.
 * @param {{ recipe: any, look: any }} work
 * @param {Explore} explore
 */
function fromVersion1({ recipe, look: { centre, scale, shown, speed, selection } }, { boardView }) {
  const view = { ...boardView.saved, ...shown, centre, scale: scale / boardView.density, speed };
  return recipe && { ...recipe, state: { selection }, presentation: { view } };
}

/** A copy that could not be opened is offered at each start, until it has been saved as a file. */
function offerUnopened() {
  const unopened = browser.get("unopened-work");
  if (!unopened) return;
  const save = () => {
    download("work.ashlab", JSON.stringify(unopened.saved));
    browser.set("unopened-work", null);
  };
  tell(`An earlier pattern could not be opened: ${unopened.reason}`, { action: ["Save it", save] });
}

/**
 * @param {Explore} explore
 * @param {any} saved
 */
async function open({ session, boardView }, saved) {
  try {
    if (keepsFailing()) throw new ServerError("it needs more than this browser has", null);
    // The user may move the view until the first frame comes, so it is read only then.
    const present = {
      get view() {
        return boardView.saved;
      },
    };
    await session.open({ saved }, session.frame ? present : undefined);
    return true;
  } catch (error) {
    // The next copy replaces this one, so it is set aside.
    if (error instanceof ServerError) browser.set("unopened-work", { saved, reason: error.message });
    return false;
  }
}

/**
 * Returns whether there was a copy, and it opened.
 * @param {Explore} explore
 */
export async function restoreWork(explore) {
  const store = tab.get("work") || tab.get("work-is-outdated") ? tab : browser;
  const work = store.get("work");
  const saved = work?.recipe === undefined ? work : fromVersion1(work, explore);
  const isOpen = Boolean(saved) && (await open(explore, saved));
  if (store.get("work-is-outdated") || saved === false)
    tell(
      `Your last pattern was too large for the browser to keep.${isOpen ? " This is the last copy that fitted." : ""}`,
    );
  else if (isOpen && saved.omitted)
    tell("The run was too large for the browser to keep, so only its present generation is back.");
  offerUnopened();
  return isOpen;
}
