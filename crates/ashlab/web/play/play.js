// Play: the lobby or one match, and the socket that both use.

import { button, capitalised, div, el, fill } from "../common/dom.js";
import { Connection, ServerError } from "../common/connection.js";
import { copyText } from "../common/files-and-clipboard.js";
import { showError } from "../common/notifications.js";
import { browser, randomToken } from "../common/storage.js";
import { invitationOffer, matchOf } from "./by-link.js";
import { ignoreDoubleTaps } from "./double-tap.js";
import { lobby } from "./lobby.js";
import { MatchList } from "./match-list.js";
import { MatchScreen } from "./match-view.js";
import { puzzleList } from "./puzzle-list.js";
import { PuzzleScreen } from "./puzzle-view.js";

const PING_MS = 20_000;
const PING_TIMEOUT_MS = 5000;

export class Play {
  /** @type {MatchScreen | null} */
  #screen = null;
  /** @type {PuzzleScreen | null} */
  #puzzle = null;
  /** @type {MatchList | null} */
  #list = null;
  /**
   * The id of the match that the address names, and perhaps an invitation; `link` and its text; or `puzzles`, and
   * perhaps a number.
   * @type {string[]}
   */
  #route = [];
  /** Identifies this browser as the player in its seats. */
  #token = browser.get("token") ?? randomToken();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    browser.set("token", this.#token);
    this.connection = new Connection({
      kind: "play",
      path: () => "/play/socket",
      opened: () => this.#load(),
      onMessage: (message) => this.#receive(message),
    });
    ignoreDoubleTaps(root);
    setInterval(() => this.#ping(), PING_MS);
    document.addEventListener("visibilitychange", () => document.hidden || this.#ping());
  }

  #ping() {
    const giveUp = setTimeout(() => this.connection.reconnect(), PING_TIMEOUT_MS);
    this.connection
      .ask("ping")
      .catch(() => {})
      .finally(() => clearTimeout(giveUp));
  }

  /** Tells the server who this is, under the name that was entered last. */
  async sendHello() {
    await this.connection.loaded();
    return this.connection.ask("hello", { token: this.#token, name: browser.get("name") ?? "" });
  }

  /** Asks for what the address names, also after each reconnection. */
  async #load() {
    const route = this.#route;
    try {
      await this.sendHello();
      if (route !== this.#route) return;
      if (route[0] === "link") await this.#openLink(route);
      else if (route[0] === "puzzles") await this.#openPuzzles(route);
      else await (route[0] ? this.connection.ask("join", route.join("/")) : this.#list?.refresh());
    } catch (error) {
      if (error instanceof ServerError && route === this.#route) this.#showMissing(`${capitalised(error.message)}.`);
    }
  }

  /** @param {string[]} route */
  async #openLink(route) {
    const text = route[1] ?? "";
    const answer = await this.connection.ask("openLink", { text, accepts: false });
    if (route !== this.#route) return;
    const id = matchOf(answer);
    if (id) location.replace(`#play/${id}`);
    else fill(this.root, invitationOffer(this, text, answer));
  }

  /** @param {string[]} route */
  async #openPuzzles(route) {
    /** @type {import("../protocol.js").PuzzleView[]} */
    const puzzles = await this.connection.ask("puzzles");
    // After a reconnection, an open puzzle stays as it is.
    if (route !== this.#route || this.#puzzle) return;
    const puzzle = puzzles.find(({ number }) => String(number) === route[1]);
    this.#puzzle = puzzle ? new PuzzleScreen(this.connection, puzzle, puzzle === puzzles.at(-1)) : null;
    fill(this.root, this.#puzzle?.element ?? puzzleList(puzzles));
  }

  /** @param {string} reason */
  #showMissing(reason) {
    const isLink = this.#route[0] === "link";
    this.hide();
    const heading = el("h2", {}, `This ${isLink ? "link" : "match"} cannot be opened`);
    const back = el("a", { href: "#play", class: "button primary" }, isLink ? "Go to your games" : "Start a new game");
    const copy = isLink && button("Copy the link", () => copyText(location.href, "The link"), { icon: "link" });
    const advice = isLink && el("p", {}, "Your games are as they were. Your friend can send their last link again.");
    fill(this.root, div("lobby stack", heading, el("p", {}, reason), advice, div("row", back, copy)));
  }

  /** @param {{ match?: import("../protocol.js").MatchView, deleted?: string, error?: string }} message */
  #receive({ match, deleted, error }) {
    if (error) showError(error);
    if (deleted && deleted === this.#route[0]) this.#showMissing("It has been deleted.");
    if (!match || match.id !== this.#route[0]) return;
    if (!this.#screen && match.known === 0) fill(this.root, (this.#screen = new MatchScreen(this, match)).element);
    else this.#screen?.update(match);
  }

  /** @param {string[]} route */
  show(route) {
    this.hide();
    this.#route = route;
    this.#list = route[0] ? null : new MatchList(this.connection);
    fill(this.root, this.#list && lobby(this, this.#list.element));
    this.root.scrollTop = 0;
    if (this.connection.isOpen) this.#load();
  }

  hide() {
    this.#screen?.close();
    this.#puzzle?.close();
    [this.#screen, this.#puzzle, this.#list, this.#route] = [null, null, null, []];
    this.connection.send("leave");
  }
}
