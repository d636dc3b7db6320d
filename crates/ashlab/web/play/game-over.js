// The panel after a game: a rematch, a review, and its files.

import { Chart } from "../common/chart.js";
import { button, div, el, fill, press, setText, smallPrint } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { saveFile } from "../common/files-and-clipboard.js";
import { whileBusy } from "./double-tap.js";
import { TOP_LEVEL, levelOf, pointsOf, resultInWords } from "./ladder.js";

/** @import { Connection } from "../common/connection.js" */
/** @import { MoveHistory } from "./move-history.js" */
/** @import { GameReview, MatchView, Remark } from "../protocol.js" */

const MAX_MISTAKES = 4;
const MIN_LOSS = 0.01;

/**
 * The bot to offer after a win on the ladder.
 * @param {MatchView} match
 */
function nextOpponent(match) {
  const level = levelOf(match);
  if (!level || !match.outcome || pointsOf(match) < 1) return null;
  return level < TOP_LEVEL ? `level:${level + 1}` : "expert";
}

export class GameOver {
  /** @type {Remark[]} */
  #mistakes = [];
  /** One for each mistake. @type {HTMLElement[]} */
  #mistakeButtons = [];
  #findings = el("div", { class: "stack tight review", role: "status" });
  #rematch = button("Rematch", () => this.connection.ask("rematch").catch(showError), { class: "primary large grow" });
  /** @type {HTMLButtonElement} */
  #review = button("Review", () => whileBusy(this.#review, () => this.#startReview()).catch(showError), {
    icon: "search",
    class: "large",
  });
  #note = smallPrint();
  #practise = el("a", { href: "#play/puzzles" }, "Practise with puzzles");
  #rating = el("p", { class: "rating" });
  /** @type {HTMLButtonElement} */
  #next = button("Next level", () => whileBusy(this.#next, () => this.#playNext()).catch(showError), {
    class: "primary large",
  });

  /**
   * @param {Connection} connection
   * @param {MoveHistory} history
   * @param {() => void} changed
   */
  constructor(connection, history, changed) {
    this.connection = connection;
    this.history = history;
    this.changed = changed;
    const saveButton = (/** @type {string} */ label, /** @type {string} */ format) => {
      const save = async () => saveFile(`match.${format}`, await connection.ask("export", format));
      const control = button(label, () => whileBusy(control, save).catch(showError), { icon: "download" });
      return control;
    };
    const files = [saveButton("Record", "game"), saveButton("GIF", "gif"), saveButton("Web page", "html")];
    const actions = div("row", this.#rematch, this.#review);
    this.element = div(
      "stack ending",
      this.#rating,
      this.#next,
      actions,
      this.#practise,
      this.#findings,
      div("row", ...files, this.#note),
    );
  }

  /** @param {MatchView} match */
  show(match) {
    const { outcome, own, wantsRematch, seed, mode, rematch, isAbandoned, byLink } = match;
    const next = nextOpponent(match);
    this.#next.hidden = !next;
    this.#practise.hidden = !levelOf(match) || Boolean(next);
    this.#rematch.classList.toggle("primary", !next);
    setText(this.#next, `Play ${next?.replace(":", " ")}`);
    setText(this.#rating, resultInWords(match));
    const [isAsked, isWanted] = [true, false].map((isOwn) =>
      wantsRematch.some((wants, side) => wants && own[side] === isOwn),
    );
    this.element.hidden = !outcome || (this.element.hidden !== false && !this.history.isAtEnd && mode !== "watch");
    this.#mistakes.forEach(({ number }, index) =>
      press(this.#mistakeButtons[index], number === this.history.index + 1),
    );
    this.#rematch.hidden = !own.some(Boolean) || Boolean(byLink);
    this.#rematch.disabled = isAsked || isAbandoned;
    this.#review.hidden = mode === "watch";
    if (rematch) setText(this.#rematch, "Rematch begun");
    else if (isAbandoned) setText(this.#rematch, "The other player has left");
    else if (isAsked) setText(this.#rematch, "Waiting for an answer…");
    else if (isWanted) setText(this.#rematch, "Accept the rematch");
    else setText(this.#rematch, mode === "watch" ? "Another start" : "Rematch");
    fill(this.#note, rematch ? el("a", { href: `#play/${rematch}` }, "Go to the rematch") : `Seed ${seed}`);
  }

  async #playNext() {
    const { match } = this.history;
    const { placed, ...settings } = match.settings;
    const [side, start] = [match.own[0] ? "white" : "black", placed ? "placed" : null];
    const id = await this.connection.ask("create", {
      mode: match.mode,
      opponent: nextOpponent(match),
      side,
      start,
      settings,
    });
    location.hash = `#play/${id}`;
  }

  async #startReview() {
    fill(this.#findings, el("p", { class: "muted" }, "Searching every position…"));
    /** @type {GameReview} */
    const review = await this.connection.ask("review").finally(() => fill(this.#findings));
    const [{ remarks, turnedAt }, { names, mode }] = [review, this.history.match];
    this.#mistakes = remarks
      .filter(({ loss }) => loss > MIN_LOSS)
      .sort((a, b) => b.loss - a.loss)
      .slice(0, MAX_MISTAKES);
    const scale = mode === "coexist" ? 1 : 100;
    const chart = new Chart("The outlook, move by move", mode !== "coexist");
    const name = mode === "coexist" ? "the score that can be expected" : "white's expected lead, in % of all tokens";
    const points = remarks.map(({ number, outlook }) => [number, Math.round(scale * outlook)]);
    chart.show([{ name, points }], turnedAt ?? NaN);
    const mistake = (/** @type {Remark} */ { number, side, loss }) =>
      button(`Move ${number}, ${names[side]}: −${Math.round(scale * loss)}`, () => this.history.goTo(number - 1));
    this.#mistakeButtons = this.#mistakes.map(mistake);
    fill(
      this.#findings,
      smallPrint(
        this.#mistakes.length > 0
          ? "The costliest moves, and how much of the chart's value each gave away. Each side's turn is one move."
          : "No move was clearly wrong.",
      ),
      div("row repeatable", ...this.#mistakeButtons),
      turnedAt !== null && el("p", {}, `The winner had clearly better prospects from move ${turnedAt} on.`),
      chart.element,
    );
    this.#findings.children[1].scrollIntoView({ block: "nearest" });
    this.changed();
  }

  /**
   * What the review says of the move that follows a position.
   * @param {number} index
   */
  adviceAt(index) {
    const remark = this.#mistakes.find(({ number }) => number === index + 1);
    if (!remark) return null;
    const { names, positions } = this.history.match;
    const { number, side, best } = remark;
    const played = positions[number].changed;
    const did = played.length > 0 ? "changed the dotted cells" : "passed";
    const better = best.length > 0 ? "The ringed cells were" : "A pass was";
    return { played, best, words: `Move ${number}: ${names[side]} ${did}. ${better} better.` };
  }
}
