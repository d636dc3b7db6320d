// The link and the QR code that give a friend the open seat.

import { button, div, el, field, fill, form, smallPrint } from "../common/dom.js";
import { drawing } from "../common/icons.js";
import { browser } from "../common/storage.js";
import { copyText } from "../common/files-and-clipboard.js";

/** Scanners need this many empty modules around a code. */
const QUIET = 4;

/** @param {string[]} rows With # for a dark module. */
function qrCode(rows) {
  const squares = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "#" ? `M${x + QUIET} ${y + QUIET}h1v1h-1z` : "")),
  );
  const picture = drawing(squares.join(""), rows.length + 2 * QUIET, "qr");
  return el("div", { role: "img", "aria-label": "The link as a QR code" }, picture);
}

/**
 * @param {import("./play.js").Play} play
 * @param {string} id
 */
export function invitation(play, id) {
  const url = `${play.guestUrl ?? `${location.origin}/`}#play/${id}`;
  const link = el("input", { readonly: true, value: url, "aria-label": "The link for your friend" });
  link.onfocus = () => link.select();
  const code = el("div");
  const unshared = [
    "It works only on this computer, in another browser. For another device, start again with ",
    el("b", {}, "ashlab serve --share"),
    "; the match will wait.",
  ];
  const showCode = (/** @type {string[]} */ rows) => fill(code, qrCode(rows));
  if (play.guestUrl) play.connection.ask("code").then(showCode, () => {});
  const note = smallPrint("The first to open this link gets the other seat. ", ...(play.guestUrl ? [] : unshared));
  const copy = button("Copy the link", () => copyText(url, "The link"), { icon: "link" });
  return div("card invitation", code, div("stack tight grow", el("h3", {}, "Invite your friend"), note, link, copy));
}

/**
 * A player who opens a link has not entered a name in the lobby.
 * @param {import("./play.js").Play} play
 */
export function nameForm(play) {
  const name = el("input", { maxlength: 24, autocomplete: "nickname" });
  const send = () => {
    browser.set("name", name.value.trim());
    play.join();
  };
  return form("row ends", send, field("Your name, for the other player", name), el("button", {}, "Tell them"));
}
