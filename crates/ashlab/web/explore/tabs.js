// Tabs whose panels are made when they are first chosen.

import { el } from "../common/dom.js";
import { tab as storage } from "../common/storage.js";

/** @param {Record<string, () => HTMLElement>} makers */
export function tabs(makers) {
  const names = Object.keys(makers);
  const panels = names.map((name) =>
    el("div", { role: "tabpanel", id: `panel-${name}`, "aria-labelledby": `tab-${name}`, tabindex: 0 }),
  );
  const buttons = names.map((name) => {
    const attributes = { type: "button", role: "tab", id: `tab-${name}`, "aria-controls": `panel-${name}` };
    return el("button", { ...attributes, onclick: () => choose(name) }, name);
  });

  /** @param {string} chosen */
  function choose(chosen) {
    names.forEach((name, index) => {
      buttons[index].setAttribute("aria-selected", String(name === chosen));
      buttons[index].tabIndex = name === chosen ? 0 : -1;
      panels[index].hidden = name !== chosen;
      if (name === chosen && !panels[index].firstChild) panels[index].append(makers[name]());
    });
    storage.set("panel", chosen);
  }

  const list = el("div", { role: "tablist", "aria-label": "Panels" }, ...buttons);
  list.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: names.length - 1, ArrowRight: 1 }[event.key];
    if (!way) return;
    const next = (buttons.findIndex((button) => button === event.target) + way) % names.length;
    event.stopPropagation();
    buttons[next].focus();
    choose(names[next]);
  });
  choose(names.includes(storage.get("panel")) ? storage.get("panel") : names[0]);
  return { elements: [list, ...panels], choose };
}
