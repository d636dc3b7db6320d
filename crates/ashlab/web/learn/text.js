// The text of the lessons, in which **bold** is the only markup.

import { el } from "../common/dom.js";

/** @param {string} text */
export function withBold(text) {
  return text.split("**").map((part, index) => (index % 2 ? el("b", {}, part) : part));
}
