// The token that lets this browser use the owner's lab. It arrives in the printed address, and is remembered.

import { div, el, field, form, query, setText, smallPrint } from "./dom.js";
import { NO_CONNECTION } from "./notifications.js";
import { browser } from "./storage.js";
import { runsInBrowser } from "./transport.js";

const CHECK_TIMEOUT_MS = 5000;

/** @type {string} */
let token = browser.get("access") ?? "";

/** All connections wait for one check. @type {Promise<void> | null} */
let checking = null;

/** @param {string} path */
export function withToken(path) {
  return token ? `${path}${path.includes("?") ? "&" : "?"}token=${encodeURIComponent(token)}` : path;
}

/**
 * Keeps a token only if the server accepts it, so that a wrong link cannot replace a good one. Fails if the server does
 * not answer.
 * @param {string | null} candidate
 */
async function adopt(candidate) {
  const signal = AbortSignal.timeout(CHECK_TIMEOUT_MS);
  const response = await fetch(`/access?token=${encodeURIComponent(candidate ?? "")}`, { signal, cache: "no-store" });
  const isAccepted = (await response.text()) === "true";
  if (isAccepted && candidate) browser.set("access", (token = candidate));
  return isAccepted;
}

export function isServerAnswering() {
  return (runsInBrowser("play") ? fetch("manifest.json") : adopt(token)).then(
    () => true,
    () => false,
  );
}

/** Takes the token from the address, and waits until the page has one that the server accepts. */
export async function requireAccess() {
  if (runsInBrowser("play")) return;
  const url = new URL(location.href);
  const given = url.searchParams.get("token");
  const isAccepted = given !== null && (await adopt(given).catch(() => Boolean((token ||= given))));
  // If storage is forbidden, a reload needs the token in the address.
  if (given !== null && !(isAccepted && browser.get("access") === null)) {
    url.searchParams.delete("token");
    history.replaceState(null, "", `${url.pathname}${url.search}${location.hash}`);
  }
  if (!isAccepted) await checkAccess();
}

/** If the server answers and refuses the token, this waits until the user has supplied another. */
export function checkAccess() {
  const check = async () => {
    if (!(await adopt(browser.get("access") ?? token).catch(() => true))) await askForToken();
    checking = null;
  };
  return (checking ??= check());
}

/** @returns {Promise<void>} */
function askForToken() {
  const address = el("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const fault = el("p", { class: "fault", role: "alert" });
  const submit = async () => {
    const isAccepted = await adopt(address.value.match(/[0-9a-f]{32}/)?.[0] ?? null).catch(() => null);
    if (isAccepted) dialog.close("accepted");
    else setText(fault, isAccepted === null ? NO_CONNECTION : "That does not have this lab's token.");
  };
  const content = div(
    "stack",
    el("h2", { id: "locked" }, "This lab needs its token"),
    el(
      "p",
      {},
      "Open the first address that ",
      el("b", {}, "ashlab serve"),
      " printed in the terminal, or paste it here. This browser will remember it. It looks like this:",
    ),
    el("p", { class: "code muted" }, `${location.origin}/?token=…`),
    form(
      "stack tight",
      submit,
      field("The printed address", address),
      el("button", { class: "primary" }, "Open the lab"),
    ),
    fault,
    smallPrint("If someone invited you to a game, ask them for the link on their “Invite your friend” card."),
  );
  const dialog = el("dialog", { "aria-labelledby": "locked" }, content);
  dialog.style.maxWidth = "500px";
  document.body.append(dialog);
  dialog.showModal();
  // They would say that the server does not answer.
  query("#notices").hidden = true;

  const adoptFromOtherTab = async (/** @type {StorageEvent} */ { key }) => {
    if (key === "ashlab.access" && (await adopt(browser.get("access")).catch(() => false))) dialog.close("accepted");
  };
  addEventListener("storage", adoptFromOtherTab);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.returnValue !== "accepted") return dialog.showModal();
      removeEventListener("storage", adoptFromOtherTab);
      dialog.remove();
      query("#notices").hidden = false;
      resolve();
    };
  });
}
