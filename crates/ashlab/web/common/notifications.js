// Short messages at the edge of the page.

import { button, capitalised, div, el, iconButton, query } from "./dom.js";

const MAX_SHOWN = 3;

/** @type {Map<unknown, HTMLElement>} */
const offline = new Map();

/**
 * Formats a message from the library for the page. A file's name at its start keeps its case.
 * @param {string} words
 */
function sentences(words) {
  const plain = words.replace(/\nhelp: (.)/g, (_, first) => `\n${first.toUpperCase()}`);
  const quoted = words.includes(" | ") ? plain : plain.replace(/`([^`\n]*)`/g, "“$1”");
  return /^\S+\.\w/.test(words) ? quoted : capitalised(quoted);
}

/**
 * @param {string} words
 * @param {{ isError?: boolean, action?: [string, () => unknown] }} [options]
 */
export function notify(words, { isError = false, action } = {}) {
  const notices = query("#notices");
  /** @type {() => void} */
  const dismiss = () => notice.remove();
  const notice = el(
    "div",
    { class: isError ? "notice bad" : "notice" },
    el("p", { class: words.includes(" | ") && "code" }, sentences(words)),
    action && button(action[0], () => [dismiss(), action[1]()]),
    iconButton("close", "Dismiss", dismiss),
  );
  [...notices.children].find((other) => other.textContent === notice.textContent)?.remove();
  notices.append(notice);
  if (notices.childElementCount > MAX_SHOWN) notices.querySelector(".notice:not(.offline)")?.remove();
  setTimeout(dismiss, (action ? 10_000 : 3000) + 60 * words.length);
}

/** Removes the notices, which were about the previous pattern or page. */
export function dismissAll() {
  document.querySelectorAll("#notices .notice:not(.offline)").forEach((notice) => notice.remove());
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function showError(error) {
  notify(messageOf(error), { isError: true });
}

/**
 * @param {unknown} link
 * @param {string | null} reason Null once it has reconnected.
 */
export function showOffline(link, reason) {
  offline.get(link)?.remove();
  offline.delete(link);
  if (reason === null || offline.size > 0) return;
  const notice = div("notice bad offline", el("p", {}, reason));
  offline.set(link, notice);
  query("#notices").prepend(notice);
}
