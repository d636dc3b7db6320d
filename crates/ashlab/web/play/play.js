// Play: the lobby or one match, and the socket that both use.

import { div, el, fill } from "../common/dom.js";
import { Connection, ServerError } from "../common/connection.js";
import { showError } from "../common/notifications.js";
import { browser, randomToken } from "../common/storage.js";
import { lobby, remember } from "./lobby.js";
import { MatchScreen } from "./match-view.js";

const PING_MS = 20_000;
const PING_TIMEOUT_MS = 5000;

export class Play {
  /** The address for guests, if the server is shared. @type {string | null} */
  guestUrl = null;
  /** @type {MatchScreen | null} */
  #screen = null;
  /** The match that the address names. @type {string | undefined} */
  #id;
  /** Identifies this browser as the player in its seats. */
  #token = browser.get("token") ?? randomToken();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    browser.set("token", this.#token);
    this.connection = new Connection({
      path: () => "/play/socket",
      opened: () => this.join(),
      onMessage: (message) => (message.match ? this.#receive(message.match) : showError(message.error)),
    });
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

  async sendHello() {
    const { guestUrl } = await this.connection.ask("hello", { token: this.#token, name: browser.get("name") ?? "" });
    this.guestUrl = guestUrl;
  }

  async join() {
    const id = this.#id;
    try {
      await this.sendHello();
      if (id) await this.connection.ask("join", id);
    } catch (error) {
      if (!(error instanceof ServerError) || id !== this.#id) return;
      const heading = el("h2", {}, "This match cannot be opened");
      const reason = el("p", {}, `The server says that ${error.message}.`);
      const link = el("a", { href: "#play", class: "button primary" }, "Start a new game");
      fill(this.root, div("lobby stack", heading, reason, el("p", {}, link)));
    }
  }

  /** @param {import("../protocol.js").MatchView} match */
  #receive(match) {
    if (match.id !== this.#id) return;
    if (!this.#screen && match.known === 0) fill(this.root, (this.#screen = new MatchScreen(this, match)).element);
    else this.#screen?.update(match);
    if (this.#screen) remember(this.#screen.match);
  }

  /** @param {string[]} route */
  show([id]) {
    this.hide();
    this.#id = id;
    fill(this.root, !id && lobby(this));
    if (this.connection.isOpen) this.join();
  }

  hide() {
    this.#screen?.close();
    [this.#screen, this.#id] = [null, undefined];
    this.connection.send("leave");
  }
}
