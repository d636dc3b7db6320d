// Work that outlasts the server: a copy in the browser, and links that hold a whole pattern.

import { Refusal } from "../common/link.js";
import { notify } from "../common/notices.js";
import { browser, tab } from "../common/storage.js";
import { fromBase64, toBase64 } from "../common/transfer.js";

/** @import { Explore } from "./explore.js" */

const AFTER_CHANGE_MS = 400;
const WHILE_RUNNING_MS = 5000;
const MAX_LINK_LETTERS = 1_000_000;
const MAX_UNPACKED_BYTES = 32 << 20;

/** @param {object} recipe */
export async function linkTo(recipe) {
  const packed = new Blob([JSON.stringify(recipe)]).stream().pipeThrough(new CompressionStream("deflate"));
  const letters = (await toBase64(await new Response(packed).blob()))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  if (letters.length > MAX_LINK_LETTERS) throw new Error("The pattern is too large for a link, so export it.");
  return `${location.origin}/#explore/open/${letters}`;
}

/** @param {string} letters */
export async function recipeInLink(letters) {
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
 * Keeps the cells and the view from now on. Gives a function that opens the kept cells, and says whether it did.
 * @param {Explore} explore
 */
export function keepWork({ bench, stage, editor }) {
  const { camera } = stage;
  const look = () => ({
    centre: camera.centre,
    scale: camera.wanted,
    shown: stage.shown,
    speed: bench.speed,
    selection: editor.selection,
  });
  /** @param {ReturnType<typeof look> | null} kept */
  const lookAs = (kept) => {
    if (!kept) return;
    stage.moveCamera(() => ([camera.centre, camera.wanted, stage.shown] = [kept.centre, kept.scale, kept.shown]));
    bench.setSpeed(kept.speed);
    editor.select(kept.selection);
  };
  /** The view to go back to once the pattern is there again. @type {ReturnType<typeof look> | null} */
  let awaited = null;
  let [kept, timer] = ["", 0];

  const state = () => `${bench.frame?.generation} ${bench.frame?.heard}`;
  const keep = async () => {
    kept = state();
    // A pattern that is too large for this stays on the server alone.
    const recipe = await bench.link.ask("task", "keep").catch((error) => (error instanceof Refusal ? false : null));
    if (recipe !== null) [tab, browser].forEach((store) => store.set("work", { recipe, look: look() }));
    timer = 0;
    if (bench.link.isOpen) plan();
  };
  const plan = () => {
    if (timer || !bench.frame || bench.frame.goal || kept === state()) return;
    timer = setTimeout(keep, bench.frame.isRunning ? WHILE_RUNNING_MS : AFTER_CHANGE_MS);
  };
  bench.on("frame", plan);
  bench.on("hello", ({ isNew }) => {
    clearTimeout(timer);
    timer = 0;
    if (!isNew && !bench.frame) lookAs(tab.get("look"));
  });
  bench.on("opened", () => {
    lookAs(awaited);
    awaited = null;
  });
  addEventListener("pagehide", () => bench.frame && tab.set("look", look()));

  return async () => {
    const work = tab.get("work") ?? browser.get("work");
    // Opening another pattern clears the notices, so this one follows it.
    if (work && !work.recipe)
      setTimeout(notify, AFTER_CHANGE_MS, "Your last pattern was too large to outlast the server.");
    if (!work?.recipe) return false;
    awaited = bench.frame ? look() : work.look;
    return bench.open(work.recipe).then(
      () => true,
      () => Boolean((awaited = null)),
    );
  };
}
