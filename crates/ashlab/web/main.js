// The owner's page. Each section is loaded when it is first shown, and keeps its state when it is left.

import { requireAccess } from "./common/access.js";
import { showLoadFailure } from "./common/connection.js";
import { query } from "./common/dom.js";
import { dismissAll } from "./common/notifications.js";
import { showPreferences } from "./common/preferences.js";
import { runsInBrowser } from "./common/transport.js";
import { Explore } from "./explore/explore.js";

/** @typedef {{ show(route: string[]): void, hide?(): void }} Section */

/** @type {Record<string, (root: HTMLElement) => Promise<Section>>} */
const makers = {
  explore: async (root) => new Explore(root),
  play: async (root) => new (await import("./play/play.js")).Play(root),
  learn: async (root) => (await import("./learn/learn.js")).Learn.load(root),
};

/** The guests of a shared lab have come to play. */
const FIRST_SECTION = runsInBrowser("explore") && !runsInBrowser("play") ? "play" : "explore";

/** @type {Map<string, Promise<Section>>} */
const sections = new Map();

async function route() {
  const hash = location.hash;
  dismissAll();
  const [first, ...rest] = hash.slice(1).split("/");
  const wanted = Object.hasOwn(makers, first) ? first : FIRST_SECTION;
  for (const name of Object.keys(makers)) {
    query(`[data-view=${name}]`).hidden = name !== wanted;
    query(`nav a[href="#${name}"]`).setAttribute("aria-current", name === wanted ? "page" : "false");
    if (name !== wanted) sections.get(name)?.then((section) => section.hide?.());
  }
  document.title = `${wanted[0].toUpperCase()}${wanted.slice(1)} · ashlab`;
  const section = sections.get(wanted) ?? makers[wanted](query(`[data-view=${wanted}]`));
  sections.set(wanted, section);
  try {
    const ready = await section;
    if (hash === location.hash) ready.show(rest);
  } catch (error) {
    sections.delete(wanted);
    showLoadFailure(error);
  }
}

showPreferences();
await requireAccess();
addEventListener("hashchange", route);
route();
