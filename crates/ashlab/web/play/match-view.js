// One match: the board, the move that is being chosen, and the position that is being viewed.

import { button, capitalised, div, el, fill, press, setText } from "../common/dom.js";
import { messageOf } from "../common/notifications.js";
import { preferences } from "../common/preferences.js";
import { browser } from "../common/storage.js";
import { Board } from "./board.js";
import { GameOver } from "./game-over.js";
import { invitation, nameForm } from "./invitation.js";
import { MODES, tipFor, rulesOf } from "./rules.js";
import { players } from "./players.js";
import { MoveHistory } from "./move-history.js";

/** @import { Cell } from "./board.js" */
/** @import { Play } from "./play.js" */
/** @import { Change, MatchView } from "../protocol.js" */

/** @typedef {{ cells: Cell[], preview: string, lacks: string | null }} Choice */

export class MatchScreen {
  /** @type {Choice | null} */
  #choice = null;
  /** Choices are checked one after another, so that each builds on the last. */
  #choosing = Promise.resolve();
  #showsPreview = browser.get("preview") ?? true;
  #isSending = false;
  #status = el("p", { class: "status", role: "status" });
  #fault = el("p", { class: "fault", role: "alert" });
  #giveUp = button("Give up", () => confirm("Give up this game?") && this.#ask("resign"));
  #lesson = el("p");
  #stopTips = button("No more tips", () => this.#endTips());
  #tips = el("div", { class: "coach", role: "status" }, this.#lesson, this.#stopTips);

  /**
   * @param {Play} play
   * @param {MatchView} match
   */
  constructor(play, match) {
    this.connection = play.connection;
    this.match = match;
    this.board = new Board(
      match.size,
      (cell) => this.#choose(cell),
      () => this.#choosing.then(() => this.#choice && this.#commit()),
    );
    this.players = players();
    this.history = new MoveHistory(match, () => this.#show());
    this.gameOver = new GameOver(this.connection, this.history, () => this.#show());
    this.invitation = invitation(play, match.id);
    this.nameForm = nameForm(play);
    this.buttons = {
      commit: button("Pass", () => this.#commit(), { class: "primary large grow" }),
      hint: button("Hint", () => this.#hint(), { icon: "hint", class: "large" }),
      undo: button("Undo", () => this.#ask("undo"), { icon: "undo", class: "large" }),
      preview: button("Preview", () => this.#togglePreview(), { icon: "eye", class: "large" }),
    };
    this.moves = div("row moves", ...Object.values(this.buttons));
    const rules = Object.values(rulesOf(match)).map((words) => el("li", {}, words));
    const title = el("h2", { class: "grow" }, MODES[match.mode].title);
    const aside = div(
      "stack aside",
      div("row", title, this.#giveUp, el("a", { href: "#play" }, "New game")),
      div("stack tight turn", this.#status, this.#fault, this.moves),
      this.invitation,
      this.nameForm,
      this.#tips,
      this.gameOver.element,
      this.history.element,
      el("details", { class: "card" }, el("summary", {}, "Rules"), el("ul", { class: "stack tight muted" }, ...rules)),
    );
    this.element = div("table", div("arena", this.players.element, this.board.element), aside);
    this.element.style.setProperty("--shape", String(match.size[0] / match.size[1]));
    this.#show();
  }

  close() {
    this.history.stop();
  }

  /** @param {MatchView} update */
  update(update) {
    const before = this.match;
    this.match = { ...update, positions: [...before.positions.slice(0, update.known), ...update.positions] };
    if (this.match.positions.length !== before.positions.length || update.preview !== before.preview) {
      this.#choice = null;
      setText(this.#fault, "");
    }
    if (update.rematch && !before.rematch && update.own.some(Boolean)) location.hash = `#play/${update.rematch}`;
    this.history.update(this.match, before.own[before.mover] || preferences.calm);
    this.#show();
  }

  get #canMove() {
    return !this.match.outcome && this.match.own[this.match.mover] && this.history.isAtEnd;
  }

  /**
   * Shows any error beside the buttons. The answer is then undefined.
   * @param {string} name
   * @param {unknown} [body]
   */
  async #ask(name, body) {
    try {
      const answer = await this.connection.ask(name, body);
      setText(this.#fault, "");
      return answer;
    } catch (error) {
      const message = messageOf(error).replace(/^\d+,\d+ /, "that cell ");
      setText(this.#fault, `${capitalised(message.replace(/\.$/, ""))}.`);
    }
  }

  /** @param {(cells: Cell[]) => Cell[] | Promise<Cell[]>} change */
  #revise(change) {
    this.#choosing = this.#choosing.then(async () => {
      if (!this.#canMove) return;
      const [positions, cells] = [this.match.positions.length, await change(this.#choice?.cells ?? [])];
      const answer = await this.#ask("preview", cells);
      if (answer && positions === this.match.positions.length)
        this.#choice = cells.length > 0 ? { cells, ...answer } : null;
      this.#show();
    });
    return this.#choosing;
  }

  /** @param {Cell} cell */
  #choose(cell) {
    this.#revise((cells) => {
      const others = cells.filter((other) => String(other) !== String(cell));
      // With no cell left to change, a new one takes the place of the last.
      return others.length < cells.length ? others : [...cells.slice(0, this.match.maxCells - 1), cell];
    });
  }

  async #hint() {
    this.buttons.hint.disabled = true;
    await this.#revise(
      async (cells) => (await this.#ask("hint"))?.map((/** @type {Change} */ [cell]) => cell) ?? cells,
    );
    if (this.#canMove && !this.#choice && !this.#fault.textContent) setText(this.#status, "The bot would pass.");
  }

  async #commit() {
    await this.#choosing;
    if (!this.#canMove || this.#isSending) return;
    this.#isSending = true;
    await this.#ask("move", { cells: this.#choice?.cells ?? [], number: this.match.positions.length - 1 });
    this.#isSending = false;
  }

  #togglePreview() {
    browser.set("preview", (this.#showsPreview = !this.#showsPreview));
    this.#show();
  }

  #endTips() {
    browser.set(`taught-${this.match.mode}`, true);
    this.#tips.hidden = true;
  }

  #words() {
    const { match, history } = this;
    const [name, left] = [match.names[match.mover], match.maxCells - (this.#choice?.cells.length ?? 0)];
    const turn = match.placingsLeft > 0 ? "Placing the start" : `Turn ${history.position.turn} of ${match.turns}`;
    const when = match.mode === "watch" ? `Generation ${history.position.generation}` : turn;
    if (!history.isAtEnd) return when;
    if (match.outcome) {
      const winner = ["white wins", "black wins"].indexOf(match.outcome);
      const isNamed = winner >= 0 && match.names[winner].toLowerCase() !== match.outcome.split(" ")[0];
      const words = capitalised(match.outcome === "drawn" ? "a draw" : match.outcome);
      const result = isNamed ? words.replace(" ", () => ` (${match.names[winner]}) `) : words;
      const cheer = match.own[winner] && !match.own[1 - winner] ? "You win! " : "";
      if (match.forfeit) return `${cheer}${result}, as ${match.forfeit}.`;
      if (winner < 0) return `${result}.`;
      const [own, other] = [winner, 1 - winner].map((side) => history.position.board.split("OX"[side]).length - 1);
      return `${cheer}${result}, ${other > 0 ? `by ${own} tokens to ${other}` : "as the other colour has died out"}.`;
    }
    const role = match.own.some(Boolean) ? "" : "You are watching. ";
    const waiting =
      match.seats[match.mover] === "open" ? "Waiting for your friend to join." : `${capitalised(name)} is to move.`;
    if (!this.#canMove) return `${role}${when}. ${waiting}`;
    const verb = match.placingsLeft > 0 ? "place" : "change";
    const cells = `${left}${this.#choice ? " more" : ""} ${left === 1 ? "cell" : "cells"}`;
    const usual = left > 0 ? `${verb} up to ${cells}` : "play it, or change it";
    const task = match.mode === "golad" && match.placingsLeft === 0 ? "kill a token, or make a birth" : usual;
    return `${when}. ${match.own.every(Boolean) ? `${name}'s` : "Your"} move: ${this.#choice?.lacks ?? task}.`;
  }

  #show() {
    const [{ match, history, buttons }, canMove] = [this, this.#canMove];
    const [choice, advice] = [canMove ? this.#choice : null, this.gameOver.adviceAt(history.index)];
    const next = canMove && this.#showsPreview ? (choice?.preview ?? match.preview) : null;
    this.board.show({
      board: history.position.board,
      next,
      chosen: choice?.cells ?? [],
      mover: "OX"[match.mover],
      last: advice?.played ?? history.position.changed,
      better: advice?.best ?? [],
    });
    this.board.element.classList.toggle("live", canMove);
    this.players.show(match, history.position, next, history.isAtEnd);
    this.gameOver.show(match);
    setText(this.#status, advice?.words ?? this.#words());

    this.moves.hidden = !match.own.some(Boolean) || Boolean(match.outcome);
    this.#giveUp.hidden = this.moves.hidden || match.seats.includes("open");
    this.invitation.hidden = !match.seats.includes("open");
    const isWithFriend = match.seats.every((seat) => seat !== "bot") && match.own[0] !== match.own[1];
    this.nameForm.hidden = !isWithFriend || this.moves.hidden || Boolean(browser.get("name"));
    fill(buttons.commit, choice ? "Play the move" : "Pass");
    buttons.commit.classList.toggle("primary", Boolean(choice));
    [buttons.commit.disabled, buttons.hint.disabled] = [!canMove || Boolean(choice?.lacks), !canMove];
    buttons.undo.hidden = match.seats.some((seat, side) => seat !== "bot" && !match.own[side]);
    press(buttons.preview, this.#showsPreview);

    const moves = match.positions.filter(({ generation }) => generation > match.positions[0].generation).length;
    const ownMoves = match.own.every(Boolean) ? moves : Math.floor((moves + Number(match.own[0])) / 2);
    const lesson = tipFor(match, ownMoves, choice);
    if (!lesson && !this.moves.hidden) this.#endTips();
    this.#tips.hidden = this.moves.hidden || Boolean(browser.get(`taught-${match.mode}`));
    setText(this.#lesson, lesson ?? "");
  }
}
