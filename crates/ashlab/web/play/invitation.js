// Who plays and who watches: the invitation, the offer of a seat to whoever opens it, and the link for spectators.

import { button, div, el, field, fill, form, setText, smallPrint } from "../common/dom.js";
import { drawing } from "../common/icons.js";
import { browser } from "../common/storage.js";
import { copyText } from "../common/files-and-clipboard.js";
import { whileBusy } from "./double-tap.js";
import { MODES } from "./rules.js";
import { faultOf } from "./status.js";

/** @import { Connection } from "../common/connection.js" */
/** @import { Play } from "./play.js" */
/** @import { MatchView } from "../protocol.js" */

/** Scanners need this many empty modules around a code. */
const QUIET = 4;

/** @param {string[]} rows With # for a dark module. */
export function qrCode(rows) {
  const squares = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "#" ? `M${x + QUIET} ${y + QUIET}h1v1h-1z` : "")),
  );
  const picture = drawing(squares.join(""), rows.length + 2 * QUIET, "qr");
  return el("div", { role: "img", "aria-label": "The link as a QR code" }, picture);
}

/** @param {string} label */
export function linkToCopy(label) {
  const input = el("input", { readonly: true, "aria-label": label });
  input.onfocus = () => input.select();
  return { input, copy: button("Copy the link", () => copyText(input.value, "The link"), { icon: "link" }) };
}

/**
 * The card of the player who waits for a friend.
 * @param {Connection} connection
 */
export function invitation(connection) {
  const { input, copy } = linkToCopy("The link for your friend");
  const code = el("div");
  const shared = div("stack tight", smallPrint("Whoever opens this link is offered the other seat."), input, copy);
  const unshared = smallPrint(
    "Nobody else can reach this lab yet. Stop ashlab, and start it again with ",
    el("b", {}, "ashlab serve --share"),
    ". The match will wait, and its link will appear here.",
  );
  const words = div("stack tight grow", el("h3", {}, "Invite your friend"), shared, unshared);
  const element = div("card invitation", code, words);
  return {
    element,
    /** @param {MatchView} match */
    show({ seats, own, seatLink, outcome, byLink }) {
      element.hidden = Boolean(byLink) || !seats.includes("open") || !own.some(Boolean) || outcome !== null;
      [shared.hidden, unshared.hidden] = [!seatLink, Boolean(seatLink)];
      if (input.value === (seatLink ?? "")) return;
      input.value = seatLink ?? "";
      fill(code);
      if (!seatLink) return;
      const showCode = (/** @type {string[]} */ rows) => input.value === seatLink && fill(code, qrCode(rows));
      // After a failure, the next view of the match asks again.
      connection.ask("code", seatLink).then(showCode, () => (input.value = ""));
    },
  };
}

/**
 * Asks before it seats whoever has opened an invitation, since that may be the host, or someone who only wants to look.
 * @param {Play} play
 */
export function seatOffer(play) {
  const name = el("input", { maxlength: 24, value: browser.get("name"), autocomplete: "nickname" });
  const [heading, fault] = [el("h3"), el("p", { class: "fault", role: "alert" })];
  const accept = el("button", { class: "primary" }, "Take the seat");
  const sit = async () => {
    browser.set("name", name.value.trim());
    await play.sendHello();
    await play.connection.ask("sit");
  };
  const submit = () => whileBusy(accept, sit).catch((error) => setText(fault, faultOf(error)));
  const element = div(
    "card stack tight offer",
    heading,
    form("row ends", submit, field("Your name", name), accept),
    fault,
    smallPrint("Until then you only watch. If this is your own invitation, leave the seat for your friend."),
  );
  return {
    element,
    /** @param {MatchView} match */
    show({ maySit, seats, names, mode }) {
      element.hidden = !maySit;
      const side = seats.indexOf("open");
      if (maySit) setText(heading, `${MODES[mode].title}: play ${["white", "black"][side]} with ${names[1 - side]}?`);
    },
  };
}

/**
 * The link for spectators, and the host's button that frees the other seat.
 * @param {() => unknown} freeSeat
 */
export function sharing(freeSeat) {
  const { input, copy } = linkToCopy("The link for spectators");
  const link = div("stack tight", smallPrint("Anyone with this link can watch, but cannot play."), input, copy);
  const warning = "Free the other seat? Its player can then only watch, and you get a new link to send.";
  const seat = div(
    "stack tight",
    smallPrint("If the wrong person has the other seat, or your friend has changed device:"),
    button("Free the other seat", () => confirm(warning) && freeSeat()),
  );
  const summary = el("summary");
  const element = el("details", { class: "card" }, summary, div("stack", link, seat));
  return {
    element,
    /** @param {MatchView} match */
    show({ watchLink, mayFreeSeat }) {
      [element.hidden, link.hidden, seat.hidden] = [!watchLink && !mayFreeSeat, !watchLink, !mayFreeSeat];
      setText(summary, mayFreeSeat ? "Spectators and seats" : "Spectators");
      if (input.value !== (watchLink ?? "")) input.value = watchLink ?? "";
    },
  };
}
