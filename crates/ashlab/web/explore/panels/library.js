// The built-in patterns, with pictures and a search.

import { div, el, fill, iconButton, matching, select, setText } from "../../common/dom.js";
import { showError } from "../../common/notifications.js";
import { onPreferences } from "../../common/preferences.js";
import { thumbnail } from "../../lab/colours.js";
import { catalogue } from "./fetch-catalogue.js";

/** @import { Explore } from "../explore.js" */
/** @import { PatternEntry } from "../../protocol.js" */

/** In the order of the list. */
const KINDS = {
  gun: "Guns",
  spaceship: "Spaceships",
  puffer: "Puffers",
  growing: "Growth",
  settles: "Methuselahs",
  oscillator: "Oscillators",
  "still-life": "Still lifes",
};

/** Drawing every tile at each keystroke would be slow. */
const FIRST_TILES = 150;

/** An apgcode, or the id of one of Catagolue's soups. */
const CODE = /^x[spq]\d+_\w+$|^[k-n]_\w*\d$|(^|\/)[CD\d][\w+%]*\/[\w-]*\d(\/|$)/;

/** @param {PatternEntry} entry */
function groupOf({ kind }) {
  return { dies: "settles", unknown: "growing" }[kind] ?? kind;
}

/** @param {Explore} explore */
export function libraryPanel(explore) {
  const search = el("input", {
    type: "search",
    placeholder: "glider, p3, Gosper…",
    "aria-label": "Search the library",
  });
  search.oninput = list;
  const kinds = select({ "": "All kinds", ...KINDS }, list);
  const [tiles, count] = [el("ul", { class: "tiles" }), el("p", { class: "muted small", role: "status" })];
  kinds.ariaLabel = "Kind";
  const more = el("button", { type: "button", hidden: true }, "Show all");
  const openCode = () => explore.open({ spec: { source: { named: search.value.trim() } } }, true);
  const byCode = el("button", { type: "button", hidden: true, onclick: openCode }, "Open this code");

  /** @param {PatternEntry} entry */
  function tile({ name, title, picture, description, speed, period, kind, rule }) {
    const motion = speed?.split(" ")[0] ?? (period && kind !== "still-life" && `p${period}`);
    const facts = [motion, rule !== "B3/S23" && rule].filter(Boolean);
    const spec = { source: { named: name } };
    const open = el(
      "button",
      { type: "button", class: "tile", title: description, onclick: () => explore.open({ spec }, true) },
      thumbnail(picture, 100),
      el("span", {}, title),
      el("small", {}, facts.join(" · ")),
    );
    const paste = iconButton("copy", `Paste ${title} into the board`, () => explore.editor.startPaste(spec));
    return el("li", {}, open, paste);
  }

  async function list() {
    const [{ patterns }, fits] = [await catalogue(), matching(search.value)];
    const wanted = patterns.filter((entry) => {
      const { name, title, aliases, tags, kind, speed, period, discoverer, year, rule, description } = entry;
      return fits([name, title, ...aliases, ...tags, kind, speed, `p${period}`, discoverer, year, rule, description]);
    });
    const shown = Object.keys(KINDS).flatMap((kind) =>
      wanted.filter((entry) => groupOf(entry) === kind && [kind, ""].includes(kinds.value)),
    );
    const rank = (/** @type {PatternEntry} */ { title }) =>
      title.toLowerCase() === search.value.trim().toLowerCase() ? 0 : fits([title]) ? 1 : 2;
    shown.sort((a, b) => rank(a) - rank(b));
    fill(tiles, ...shown.slice(0, FIRST_TILES).map(tile));
    more.hidden = shown.length <= FIRST_TILES;
    more.onclick = () => {
      tiles.append(...shown.slice(FIRST_TILES).map(tile));
      more.hidden = true;
    };
    byCode.hidden = !CODE.test(search.value.trim());
    setText(count, shown.length === 1 ? "1 pattern" : `${shown.length || "No"} patterns`);
  }

  list().catch(showError);
  onPreferences(list);
  return div("stack", div("search", search, kinds), count, byCode, tiles, more);
}
