// Building pages. Text only ever becomes text nodes, so no name or comment can turn into markup.

import { icon } from "./icons.js";

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [attributes] A function is a listener, and false or null leaves an attribute out.
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), (event) => value(event));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return parent;
}

/**
 * @param {string} classes
 * @param {Child[]} children
 */
export function div(classes, ...children) {
  return el("div", { class: classes }, ...children);
}

/** @param {Child[]} children */
export function smallPrint(...children) {
  return el("p", { class: "muted small" }, ...children);
}

/** @param {string} selector */
export function query(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Does nothing if the text is unchanged, which avoids a layout and a screen reader's announcement.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{ icon?: string, class?: string }} [options]
 */
export function button(label, onclick, options = {}) {
  const attributes = { type: "button", class: options.class, onclick: () => onclick() };
  return el("button", attributes, options.icon && icon(options.icon), label);
}

/**
 * @param {string} name The icon's name.
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [key]
 */
export function iconButton(name, label, onclick, key) {
  const title = key ? `${label} (${key})` : label;
  const attributes = { type: "button", class: "icon", "aria-label": label, title, onclick: () => onclick() };
  return el("button", attributes, icon(name));
}

/**
 * @param {Element} toggle
 * @param {boolean} isPressed
 */
export function press(toggle, isPressed) {
  if (toggle.getAttribute("aria-pressed") !== String(isPressed)) toggle.setAttribute("aria-pressed", String(isPressed));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return el("label", { class: "field" }, el("span", {}, label), control);
}

/**
 * @param {Record<string, string>} options The label of each value.
 * @param {(value: string) => unknown} [onchange]
 */
export function select(options, onchange) {
  const control = el("select", {}, ...Object.entries(options).map(([value, label]) => el("option", { value }, label)));
  control.addEventListener("change", () => onchange?.(control.value));
  return control;
}

/**
 * A form that calls `submit` instead of loading a page.
 * @param {string} kind Its class.
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(kind, submit, ...children) {
  const element = el("form", { class: kind }, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/**
 * Returns a test of whether an item has all the words of a search, in any order. Case, accents and quotation marks
 * do not count.
 * @param {string} search
 */
export function matching(search) {
  const plain = (/** @type {string} */ text) =>
    text
      .normalize("NFD")
      .replace(/[\p{M}\p{Quotation_Mark}`´ʼ]/gu, "")
      .toLowerCase();
  // A slash or an inner full stop belongs to a word, as in a rule or a DOI.
  const words = plain(search).split(/[\s\p{Pd},;:!?()]+|\.(?!\S)/u);
  return (/** @type {unknown[]} */ parts) => words.every((word) => plain(parts.join(" ")).includes(word));
}

/** @param {string} words */
export function capitalised(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}
