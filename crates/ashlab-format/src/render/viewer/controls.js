// A viewer's buttons, legend and sliders.

import { ICONS, el, withCommas } from "./style.js";

/** @import { Slider } from "./engine.js" */

const MAX_IN_LEGEND = 12;
const NOTCHES = 100;

/**
 * @param {HTMLElement} button
 * @param {string} name
 */
export function label(button, name) {
  if (button.title === name) return;
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  button.replaceChildren(svg);
  button.title = name;
  button.setAttribute("aria-label", name);
}

/**
 * @param {string} name
 * @param {() => void} act
 */
export function iconButton(name, act) {
  const button = el("button", { type: "button" });
  button.onclick = () => act();
  label(button, name);
  return button;
}

/** @param {string[]} entries As a source gives them. */
export function legendOf(entries) {
  return entries.slice(0, entries.length > 1 ? MAX_IN_LEGEND : 0).map((entry) => {
    const [[name, count, ...colours], swatch] = [entry.split("\t"), el("i")];
    swatch.style.width = colours.length > 1 ? "48px" : "12px";
    swatch.style.background = colours.length > 1 ? `linear-gradient(to right, ${colours})` : colours[0];
    return el("span", {}, swatch, count ? `${name}: ${withCommas(count)}` : name);
  });
}

/**
 * A missing limit is derived from the value.
 * @param {Slider} slider
 * @param {(setting: string) => boolean} set It says whether the model took the value.
 */
export function sliderOf({ name, about, value, min, max }, set) {
  const reach = Math.abs(value) * 4 || (max === undefined ? 100 : 1);
  const [low, high] = [min ?? (value < 0 ? -reach : 0), max ?? Math.max(min ?? 0, 0) + reach];
  const isWhole = Number.isInteger(value) && high - low > 10;
  const step = isWhole ? 1 : 10 ** Math.floor(Math.log10((high - low || 1) / NOTCHES));
  const words = name.replaceAll("_", " ");
  const input = el("input", { type: "range", min: low, max: high, step, value, "aria-label": words });
  const shown = el("b", {}, String(value));
  input.oninput = () => set(`${name}=${input.value}`) && (shown.textContent = input.value);
  return el("label", { title: about }, words, shown, input);
}
