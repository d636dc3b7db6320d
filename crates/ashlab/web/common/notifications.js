// Short messages at the edge of the page.

import { button, capitalised, div, el, iconButton, query, setText } from "./dom.js";

const MAX_SHOWN = 3;

/** The message of every request that fails for want of a connection. It is removed when the connection is back. */
export const NO_CONNECTION = "There is no connection to ashlab.";

/** The reason for each connection that is down. @type {Map<unknown, string>} */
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
 * @param {unknown} connection
 * @param {string} [reason] The server's, if it gave one.
 */
export function showOffline(connection, reason) {
  offline.set(connection, reason || "ashlab is not answering. Trying again…");
  showOfflineNotice();
}

/**
 * Also removes `NO_CONNECTION` from the notices, and from each element that has the class `fault` or a live role.
 * @param {unknown} connection
 */
export function showOnline(connection) {
  offline.delete(connection);
  showOfflineNotice();
  for (const message of document.querySelectorAll(".notice, .fault, [role=alert], [role=status]:not(#notices)")) {
    if (message.textContent !== NO_CONNECTION) continue;
    if (message.matches(".notice")) message.remove();
    else message.replaceChildren();
  }
}

function showOfflineNotice() {
  const [reason] = offline.values();
  const shown = document.querySelector("#notices .offline");
  if (!reason) shown?.remove();
  else if (shown?.firstChild) setText(shown.firstChild, reason);
  else query("#notices").prepend(div("notice bad offline", el("p", {}, reason)));
}
