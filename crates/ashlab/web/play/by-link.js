// A game with no server: the link to send after each move, the box for the answer, and the offer in an invitation.

import { button, div, el, field, fill, form, setText, smallPrint } from "../common/dom.js";
import { notify } from "../common/notifications.js";
import { browser } from "../common/storage.js";
import { Board } from "./board.js";
import { whileBusy } from "./double-tap.js";
import { linkToCopy, qrCode } from "./invitation.js";
import { MODES, rulesOf } from "./rules.js";
import { faultOf } from "./status.js";

/** @import { Play } from "./play.js" */
/** @import { MatchView } from "../protocol.js" */

const OLD_LINK = "That link is your own, or one that you have had already. The game is as it was.";

/** A change of the address clears the notices, so this one comes after it. */
const NOTICE_DELAY_MS = 200;

/**
 * The id of the match that the answer to a link names. An invitation has none yet.
 * @param {string | { seen?: string }} answer
 */
export function matchOf(answer) {
  if (typeof answer === "string") return answer;
  if (answer.seen) setTimeout(notify, NOTICE_DELAY_MS, OLD_LINK);
  return answer.seen;
}

/**
 * For a link that would open in another browser than this one, such as that of a chat app.
 * @param {Play} play
 */
export function pasteBox(play) {
  const input = el("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const [open, fault] = [el("button", {}, "Open"), el("p", { class: "fault", role: "alert" })];
  const take = async () => {
    const text = /#play\/link\/([\w-]+)/.exec(input.value)?.[1];
    if (!text) throw new Error("that is not the link of a game");
    await play.sendHello();
    const answer = await play.connection.ask("openLink", { text, accepts: false });
    input.value = "";
    setText(fault, "");
    location.hash = `#play/${matchOf(answer) ?? `link/${text}`}`;
  };
  const submit = () => whileBusy(open, take).catch((error) => setText(fault, faultOf(error)));
  return div("stack tight", form("row ends paste", submit, field("Paste your friend's link", input), open), fault);
}

/**
 * @param {MatchView} match
 * @returns {[string, string]} A heading and an explanation.
 */
function purposeOf({ seats, outcome, positions, byLink }) {
  if (seats.includes("open")) return ["Invite your friend", "They take the other seat, and send a link back."];
  if (outcome) return ["Send the end", "With this link, your friend sees the result."];
  if (byLink?.pending)
    return [
      "Send your move",
      "Coins decide each “?”. You see them fall, and the true counts, when your friend answers.",
    ];
  if (positions.length === 1)
    return ["Send this back", "It tells your friend that you have joined. White moves first."];
  return ["Send your move", "Your friend opens this link, moves, and sends a new one back."];
}

/** @param {Play} play */
export function linkToSend(play) {
  const { input, copy } = linkToCopy("The link to send");
  const [code, heading, about, answer] = [el("div"), el("h3"), smallPrint(), pasteBox(play)];
  const share = button("Share…", () => navigator.share({ url: input.value }).catch(() => {}));
  share.hidden = !navigator.share;
  // A phone has no room for the code beside the board.
  const close = button("Close", () => dialog.close());
  const dialog = el("dialog", { class: "card", "aria-label": "The link as a QR code" }, div("stack", code, close));
  const actions = div(
    "row",
    share,
    copy,
    button("QR code", () => dialog.showModal()),
  );
  const element = div("card stack tight by-link", heading, about, actions, input, answer, dialog);
  return {
    element,
    /** @param {MatchView} match */
    show(match) {
      const text = match.byLink?.toSend;
      const link = text ? `${location.origin}${location.pathname}#play/link/${text}` : "";
      [element.hidden, answer.hidden] = [!link, Boolean(match.outcome)];
      purposeOf(match).forEach((words, index) => setText([heading, about][index], words));
      if (input.value === link) return;
      input.value = link;
      dialog.close();
      fill(code);
      if (!link) return;
      const show = (/** @type {Node} */ picture) => input.value === link && fill(code, picture);
      play.connection.ask("code", link).then(
        (rows) => show(qrCode(rows)),
        (error) => show(smallPrint(faultOf(error))),
      );
    },
  };
}

/**
 * @param {Play} play
 * @param {string} text The invitation.
 * @param {MatchView} match As it would begin.
 */
export function invitationOffer(play, text, match) {
  const name = el("input", { maxlength: 24, value: browser.get("name"), autocomplete: "nickname" });
  const [accept, fault] = [
    el("button", { class: "primary" }, "Take the seat"),
    el("p", { class: "fault", role: "alert" }),
  ];
  const sit = async () => {
    browser.set("name", name.value.trim());
    await play.sendHello();
    location.replace(`#play/${await play.connection.ask("openLink", { text, accepts: true })}`);
  };
  const submit = () => whileBusy(accept, sit).catch((error) => setText(fault, faultOf(error)));
  const side = match.own.indexOf(true);
  const rules = Object.values(rulesOf(match)).map((words) => words && el("li", {}, words));
  return div(
    "lobby stack",
    el("h2", {}, `${MODES[match.mode].title}: play ${["white", "black"][side]} with ${match.names[1 - side]}?`),
    el(
      "p",
      {},
      "You send each other a link after every move. The game is kept in this browser, so open them all here.",
    ),
    form("row ends", submit, field("Your name", name), accept),
    fault,
    div(
      "stack tight offered-start",
      smallPrint("The start:"),
      Board.miniature(match.positions[0].board, match.size[0]),
    ),
    el("ul", { class: "stack tight muted" }, ...rules),
  );
}
