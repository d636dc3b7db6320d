// All matches in which this browser has a seat, as the server has them now.

import { div, el, fill, iconButton, setText } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { whileBusy } from "./double-tap.js";
import { MODES } from "./rules.js";
import { costOfGivingUp, faultOf, summaryOf } from "./status.js";

/** @import { Connection } from "../common/connection.js" */
/** @import { ListedMatch, MatchView } from "../protocol.js" */

const REFRESH_MS = 10_000;
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {MatchView} match */
function titleOf({ mode, names }) {
  return mode === "watch" ? MODES.watch.title : `${MODES[mode].title}: ${names.join(" and ")}`;
}

/** @param {MatchView} match */
function warningOf(match) {
  const isShared = match.seats.some((seat, side) => seat === "person" && !match.own[side]);
  if (match.byLink && !match.outcome) return "Your friend is not told, and their links will no longer open here.";
  if (!isShared) return "It cannot be brought back.";
  return `${match.outcome ? "" : `That gives the game up. ${costOfGivingUp(match)} `}The other player keeps it.`;
}

export class MatchList {
  #connection;
  #timer = 0;
  /** The list that is shown, as JSON. */
  #shown = "";
  #rows = el("ul", { class: "matches" });
  #fault = el("p", { class: "fault", role: "alert" });
  #heading = el("h3", { tabindex: -1 }, "Your matches");
  element = div("stack tight", this.#heading, this.#fault, this.#rows);

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    this.element.hidden = true;
  }

  /** It repeats while the list is in the page, since a friend may move at any time. */
  async refresh() {
    clearTimeout(this.#timer);
    if (!this.element.isConnected || this.element.closest("section[hidden]") || !this.#connection.isOpen) return;
    try {
      this.#show(await this.#connection.ask("list"));
      setText(this.#fault, "");
    } catch (error) {
      setText(this.#fault, faultOf(error));
      this.element.hidden = false;
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), REFRESH_MS);
  }

  /** @param {ListedMatch[]} listed */
  #show(listed) {
    this.element.hidden = listed.length === 0;
    if (JSON.stringify(listed) === this.#shown) return;
    this.#shown = JSON.stringify(listed);
    const hadFocus = this.#rows.contains(document.activeElement);
    const unfinishedFirst = [false, true].flatMap((isOver) => listed.filter(({ view }) => !view.outcome !== isOver));
    fill(this.#rows, ...unfinishedFirst.map((match) => this.#row(match)));
    if (hadFocus) this.#heading.focus({ preventScroll: true });
  }

  /** @param {ListedMatch} listed */
  #row({ view: match, savedAt }) {
    const title = titleOf(match);
    const remove = iconButton("clear", `Delete ${title}`, () => whileBusy(remove, () => this.#delete(match)));
    const isOwnTurn = !match.outcome && match.own[match.mover];
    return el(
      "li",
      {},
      el("a", { href: `#play/${match.id}` }, title),
      el("span", { class: isOwnTurn ? "state" : "state muted" }, summaryOf(match)),
      el("time", { class: "muted small", datetime: new Date(savedAt).toISOString() }, DATE.format(savedAt)),
      remove,
    );
  }

  /** @param {MatchView} match */
  async #delete(match) {
    if (!confirm(`Delete “${titleOf(match)}”? ${warningOf(match)}`)) return;
    await this.#connection.ask("delete", match.id).catch(showError);
    await this.refresh();
  }
}
