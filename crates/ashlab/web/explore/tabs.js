// Tabs whose panels are made when they are first chosen. On a narrow screen the chosen one can be closed again, which
// leaves its room to the board.

import { showLoadFailure } from "../common/connection.js";
import { el } from "../common/dom.js";
import { tab as storage } from "../common/storage.js";

const NARROW = matchMedia("(max-width: 760px) and (min-height: 501px)");

/** @param {Record<string, () => HTMLElement | Promise<HTMLElement>>} makers */
export function tabs(makers) {
  const names = Object.keys(makers);
  const panels = names.map((name) =>
    el("div", { role: "tabpanel", id: `panel-${name}`, "aria-labelledby": `tab-${name}`, tabindex: 0 }),
  );
  const buttons = names.map((name) => {
    const attributes = { type: "button", role: "tab", id: `tab-${name}`, "aria-controls": `panel-${name}` };
    return el(
      "button",
      { ...attributes, onclick: () => choose(NARROW.matches && name === chosen ? null : name) },
      name,
    );
  });

  /** @type {string | null} */
  let chosen = null;
  const made = new Set();

  /** @param {string | null} wanted */
  function choose(wanted) {
    chosen = wanted && names.includes(wanted) ? wanted : NARROW.matches ? null : names[0];
    names.forEach((name, index) => {
      buttons[index].setAttribute("aria-selected", String(name === chosen));
      buttons[index].tabIndex = name === (chosen ?? names[0]) ? 0 : -1;
      panels[index].hidden = name !== chosen;
      if (name !== chosen || made.has(name)) return;
      made.add(name);
      const panel = makers[name]();
      if (panel instanceof Promise) panel.then((loaded) => panels[index].append(loaded), showLoadFailure);
      else panels[index].append(panel);
    });
    storage.set("panel", chosen);
  }

  const list = el("div", { role: "tablist", "aria-label": "Panels" }, ...buttons);
  list.addEventListener("keydown", (event) => {
    const shown = buttons.filter((button) => !button.hidden);
    const way = { ArrowLeft: shown.length - 1, ArrowRight: 1 }[event.key];
    if (!way) return;
    const next = buttons.indexOf(shown[(shown.findIndex((button) => button === event.target) + way) % shown.length]);
    event.stopPropagation();
    buttons[next].focus();
    choose(names[next]);
  });
  /**
   * @param {string} name
   * @param {boolean} isOffered
   */
  function offer(name, isOffered) {
    buttons[names.indexOf(name)].hidden = !isOffered;
    if (!isOffered && chosen === name) choose(null);
  }

  NARROW.addEventListener("change", () => choose(chosen));
  choose(storage.get("panel"));
  return { elements: [list, ...panels], choose, offer };
}
