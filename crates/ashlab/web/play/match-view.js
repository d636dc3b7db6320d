// One match: the board, the move that is being chosen, and the position that is being viewed.

import { button, div, el, press, setText } from "../common/dom.js";
import { notify } from "../common/notifications.js";
import { preferences } from "../common/preferences.js";
import { browser } from "../common/storage.js";
import { Board, withCell } from "./board.js";
import { linkToSend } from "./by-link.js";
import { Coach } from "./coach.js";
import { whileBusy } from "./double-tap.js";
import { GameOver } from "./game-over.js";
import { invitation, seatOffer, sharing } from "./invitation.js";
import { follow, markHelped } from "./ladder.js";
import { MODES, tipFor, rulesOf } from "./rules.js";
import { players } from "./players.js";
import { MoveHistory } from "./move-history.js";
import { caveatOf, costOfGivingUp, faultOf, stageOf, statusOf } from "./status.js";

/** @import { Cell } from "./board.js" */
/** @import { Play } from "./play.js" */
/** @import { Change, MatchView, MovePreview } from "../protocol.js" */

/** @typedef {MovePreview & { cells: Cell[] }} Choice */

export class MatchScreen {
  /** @type {Choice | null} */
  #choice = null;
  /** Choices are checked one after another, so that each builds on the last. */
  #choosing = Promise.resolve();
  /** Counts the player's actions and the new positions. A hint is dropped if one came while it was awaited. */
  #revision = 0;
  /** The revision at which the hint was to pass. */
  #passAdvisedAt = -1;
  #showsPreview = browser.get("preview") ?? true;
  #isSending = false;
  #status = el("p", { class: "status", role: "status" });
  #fault = el("p", { class: "fault", role: "alert" });
  #note = el("p", { class: "note muted small", role: "status" });
  #giveUp = button("Give up", () => confirm(`Give up this game? ${costOfGivingUp(this.match)}`) && this.#ask("resign"));
  /** @type {HTMLButtonElement} */
  #askCoach = button("Ask the coach", () => whileBusy(this.#askCoach, () => this.#consultCoach()), {
    class: "ask-coach",
  });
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
    follow(match);
    this.board = new Board(
      match.size,
      (cell) => this.#choose(cell),
      () => this.#playChoice(),
    );
    this.players = players();
    this.history = new MoveHistory(match, () => this.#show());
    this.gameOver = new GameOver(this.connection, this.history, () => this.#show());
    this.coach = new Coach({
      changed: () => this.#show(),
      choose: (cells) => this.#suggest(cells, ++this.#revision),
      close: () => {
        this.coach.clear();
        this.history.goTo(Infinity);
      },
    });
    this.cards = {
      invitation: invitation(this.connection),
      offer: seatOffer(play),
      link: linkToSend(play),
      sharing: sharing(() => this.#ask("freeSeat")),
    };
    // Passing has a button of its own, so that no tap that was meant for a move can pass, or the reverse.
    this.buttons = {
      play: button("Play the move", () => this.#playChoice(), { class: "primary large grow" }),
      hint: button("Hint", () => this.#hint(), { icon: "hint", class: "large" }),
      undo: button("Undo", () => this.#askForHelp("undo"), { icon: "undo", class: "large" }),
      preview: button("Preview", () => this.#togglePreview(), { icon: "eye", class: "large repeatable" }),
      pass: button("Pass", () => this.#send([]), { icon: "leap", class: "large" }),
    };
    this.moves = div("row moves", ...Object.values(this.buttons));
    const rules = Object.values(rulesOf(match)).map((words) => words && el("li", {}, words));
    const title = el("h2", { class: "grow" }, MODES[match.mode].title);
    this.aside = div(
      "stack aside",
      div("row title", title, this.#giveUp, el("a", { href: "#play" }, "New game")),
      this.#status,
      div("stack tight turn", this.moves, this.#fault, this.#note),
      this.coach.element,
      this.#askCoach,
      this.cards.offer.element,
      this.cards.invitation.element,
      this.cards.link.element,
      this.#tips,
      this.gameOver.element,
      this.history.element,
      el("details", { class: "card" }, el("summary", {}, "Rules"), el("ul", { class: "stack tight muted" }, ...rules)),
      this.cards.sharing.element,
    );
    this.element = div("table", this.players.element, this.board.element, this.aside);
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
    const [now, then] = [this.match, before].map(({ positions }) => `${positions.length} ${positions.at(-1)?.board}`);
    if (before.own.some(Boolean) && !update.own.some(Boolean)) notify("The host has freed your seat.");
    if (now !== then || update.outcome !== before.outcome) {
      this.#choice = null;
      this.#revision++;
      if (update.known < before.positions.length || this.history.isAtEnd) this.coach.clear();
      setText(this.#fault, "");
    }
    follow(update);
    if (update.rematch && !before.rematch && update.own.some(Boolean)) location.hash = `#play/${update.rematch}`;
    this.history.update(this.match, before.own[before.mover] || preferences.calm);
    this.#show();
    // The result and the invitation are at the top.
    if (update.outcome !== before.outcome || String(update.seats) !== String(before.seats)) this.aside.scrollTop = 0;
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
      setText(this.#fault, faultOf(error));
      this.#fault.scrollIntoView({ block: "nearest" });
    }
  }

  /**
   * The same, for a request after which a game on the ladder is not rated.
   * @param {string} name
   * @param {unknown} [body]
   */
  async #askForHelp(name, body) {
    const answer = await this.#ask(name, body);
    if (answer !== undefined) markHelped(this.match);
    return answer;
  }

  /**
   * @param {Cell[]} cells
   * @param {() => boolean} isWanted Whether they are still to be chosen when their preview arrives.
   */
  async #setChoice(cells, isWanted) {
    const preview = await this.#ask("preview", cells);
    if (preview && isWanted()) {
      this.#choice = cells.length > 0 ? { cells, ...preview } : null;
      this.coach.clear();
    }
    this.#show();
  }

  /** @param {Cell} cell */
  #choose(cell) {
    const { index } = this.history;
    const isCurrent = () => this.#canMove && this.history.index === index;
    this.#revision++;
    if (this.#canMove && this.cards.invitation.element.hidden) this.aside.scrollTop = 0;
    this.#choosing = this.#choosing.then(async () => {
      const next = withCell(this.#choice?.cells ?? [], cell, this.match.maxCells);
      if (isCurrent()) await this.#setChoice(next, isCurrent);
    });
  }

  #hint() {
    whileBusy(this.buttons.hint, async () => {
      const revision = ++this.#revision;
      /** @type {Change[] | undefined} */
      const changes = await this.#askForHelp("hint");
      if (changes && revision === this.#revision)
        await this.#suggest(
          changes.map(([cell]) => cell),
          revision,
        );
    });
  }

  /**
   * @param {Cell[]} cells
   * @param {number} revision They are dropped if there is a later one by the time that their preview arrives.
   */
  async #suggest(cells, revision) {
    if (cells.length === 0) this.#passAdvisedAt = revision;
    await this.#setChoice(cells, () => revision === this.#revision);
  }

  /** The move that the coach would judge: the one that is chosen or viewed, or else the player's last. */
  get #coachedMove() {
    const { positions, own, mode, outcome } = this.match;
    const { index, isAtEnd } = this.history;
    const choice = this.#canMove ? this.#choice : null;
    const number = choice || !isAtEnd ? index : index - (own[(index + 1) % 2] ? 1 : 2);
    const isAllowed = mode !== "watch" && (own.some(Boolean) || outcome) && !choice?.lacks;
    if (!isAllowed || number < 0 || positions[number].isPlacing) return null;
    const name = choice ? "this move" : isAtEnd && own.some(Boolean) ? "your last move" : `move ${number + 1}`;
    return { number, cells: choice?.cells ?? null, name };
  }

  async #consultCoach() {
    await this.#choosing;
    const [move, revision] = [this.#coachedMove, this.#revision];
    const after = move && this.match.positions[move.number + 1];
    const advice = move && (await this.#askForHelp("coach", { number: move.number, cells: move.cells }));
    if (!move || !advice) return;
    // The choice may have changed in the meantime, or the move may have been taken back.
    if (move.cells ? revision !== this.#revision : after !== this.match.positions[move.number + 1]) return;
    this.coach.set(move.number, advice);
    this.history.goTo(move.number);
    this.aside.scrollTop = 0;
  }

  async #playChoice() {
    this.#revision++;
    await this.#choosing;
    if (this.#choice && !this.#choice.lacks) await this.#send(this.#choice.cells);
  }

  /** @param {Cell[]} cells */
  async #send(cells) {
    if (!this.#canMove || this.#isSending) return;
    this.#revision++;
    this.#isSending = true;
    await this.#ask("move", { cells, number: this.match.positions.length - 1 });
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

  #show() {
    const [{ match, history, buttons }, canMove] = [this, this.#canMove];
    const [choice, advice] = [canMove ? this.#choice : null, this.gameOver.adviceAt(history.index)];
    const [marks, coached] = [this.coach.show(history.index, canMove), this.#coachedMove];
    const preview = canMove && this.#showsPreview && !marks ? (choice ?? match.preview) : null;
    const [next, isWaiting] = [preview?.board ?? null, Boolean(match.byLink?.toSend)];
    const position = (history.isAtEnd && match.byLink?.pending) || history.position;
    this.board.show({
      board: position.board,
      next,
      chosen: choice?.cells ?? [],
      mover: "OX"[match.mover],
      last: advice?.played ?? position.changed,
      better: advice?.best,
      ...marks,
    });
    this.#askCoach.hidden = !coached || Boolean(marks);
    setText(this.#askCoach, `Ask the coach about ${coached?.name}`);
    this.board.element.classList.toggle("live", canMove);
    this.board.element.classList.toggle("numbered", Boolean(marks));
    this.players.show(match, position, next, history.isAtEnd);
    this.gameOver.show(match);
    Object.values(this.cards).forEach((card) => card.show(match));
    this.element.classList.toggle("over", Boolean(match.outcome));
    this.element.classList.toggle(
      "inviting",
      !this.cards.invitation.element.hidden || (isWaiting && match.seats.includes("open")),
    );
    const status = history.isAtEnd
      ? statusOf(match, choice?.cells.length ?? 0, choice?.lacks ?? null)
      : stageOf(match, history.position);
    setText(this.#status, advice?.words ?? status);
    const notes = [
      match.botError && `The bot cannot move, since ${match.botError}. It will keep trying.`,
      canMove && this.#passAdvisedAt === this.#revision && "The bot would pass.",
      preview && caveatOf(match, preview),
    ];
    setText(this.#note, notes.filter(Boolean).join(" "));

    this.moves.hidden = !match.own.some(Boolean) || Boolean(match.outcome) || isWaiting;
    this.#giveUp.hidden = this.moves.hidden || match.seats.includes("open");
    buttons.play.disabled = !choice || Boolean(choice.lacks);
    buttons.pass.disabled = buttons.hint.disabled = !canMove;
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
