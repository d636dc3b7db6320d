// Theme and motion. Each follows the system until it is chosen here.

import { fill, iconButton, press, query } from "./dom.js";
import { browser } from "./storage.js";

const QUERIES = {
  light: matchMedia("(prefers-color-scheme: light)"),
  calm: matchMedia("(prefers-reduced-motion: reduce)"),
};

export const preferences = { light: false, calm: false };

/** @type {Map<string, string>} */
const colours = new Map();

/**
 * A colour of the theme, for a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  if (!colours.has(name))
    colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  return colours.get(name) ?? "";
}

/** @param {() => void} listener */
export function onPreferences(listener) {
  addEventListener("preferences", listener);
}

export function showPreferences() {
  const chosen = browser.get("preferences") ?? {};
  const toggle = (/** @type {"light" | "calm"} */ name) => () => {
    chosen[name] = !preferences[name];
    browser.set("preferences", chosen);
    apply();
  };
  const buttons = {
    calm: iconButton("calm", "Reduce motion", toggle("calm")),
    light: iconButton("theme", "Light theme", toggle("light")),
  };
  function apply() {
    for (const name of /** @type {const} */ (["light", "calm"])) {
      preferences[name] = chosen[name] ?? QUERIES[name].matches;
      document.documentElement.classList.toggle(name, preferences[name]);
      press(buttons[name], preferences[name]);
    }
    colours.clear();
    dispatchEvent(new Event("preferences"));
  }
  Object.values(QUERIES).forEach((query) => query.addEventListener("change", apply));
  fill(query("#preferences"), buttons.calm, buttons.light);
  apply();
}
