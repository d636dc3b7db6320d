// Explore: the board, its tools and playback bar, and the panels beside it.

import { div, fill } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { preferences } from "../common/preferences.js";
import { tab } from "../common/storage.js";
import { Session, RATES } from "../lab/session.js";
import { BoardView } from "../lab/board-view.js";
import { Editor } from "./editor.js";
import { persistWork, savedInLink } from "./persistence.js";
import { watchKeys } from "./keys.js";
import { curves } from "./panels/charts.js";
import { filePanel, watchDrops } from "./panels/file.js";
import { libraryPanel } from "./panels/library.js";
import { modelPanel } from "./panels/model.js";
import { PatternPanel } from "./panels/pattern.js";
import { rulePanel } from "./panels/rule.js";
import { tabs } from "./tabs.js";
import { toolbars } from "./toolbars.js";
import { playbackBar } from "./playback-bar.js";

/** @import { Opening, SavedPattern } from "../protocol.js" */

const BOARD_LABEL = "The board. Press ? for its keys, and Escape and then Tab to leave it.";
const TOOL_SELECTOR = ".work button, .work [type=range], .tile, .suggestions button";
const FIRST_PATTERN = { spec: { source: { named: "gosper-gun" } } };

export class Explore {
  session = new Session("bench");
  boardView = new BoardView(this.session, BOARD_LABEL);
  editor = new Editor(this.boardView);
  pattern = new PatternPanel(this);
  /** The pattern in a link, held until there is a connection. @type {Promise<SavedPattern> | null} */
  #linked = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    const { session, boardView } = this;
    this.tabs = tabs({
      Pattern: () => this.pattern.element,
      Library: () => libraryPanel(this),
      Rule: () => rulePanel(session),
      Models: () => modelPanel(this),
      File: () => filePanel(this),
    });
    boardView.element.append(boardView.legend, ...toolbars(this));
    const side = div("side", ...this.tabs.elements, curves(session));
    fill(root, div("work", boardView.element, playbackBar(session, boardView.canvas)), side);
    // After a click on a tool, the focus returns to the board, so that Space and Enter act on it.
    root.addEventListener("click", ({ target, detail }) => {
      const isTool = target instanceof Element && target.closest(TOOL_SELECTOR);
      if (detail > 0 && isTool) boardView.canvas.focus({ preventScroll: true });
    });
    watchKeys(this);
    watchDrops(this);
    const kept = persistWork(this);
    session.on("hello", async ({ isNew, hasInitial, server }) => {
      // After a restart, a tab's own work is restored first. Undo then reaches whatever it replaced.
      const isRestarted = (tab.get("server") ?? server) !== server;
      tab.set("server", server);
      const isRestored = (isRestarted || (isNew && !hasInitial)) && (await kept());
      if (this.#linked) return this.#openLink();
      if (!isNew || isRestored) return;
      if (!hasInitial) await this.open(FIRST_PATTERN);
      if (!preferences.calm) session.run();
    });
  }

  /** @param {string[]} route */
  show([action, link]) {
    this.session.isShown = true;
    this.boardView.canvas.focus({ preventScroll: true });
    if (action !== "open") return;
    history.replaceState(null, "", "#explore");
    this.#linked = savedInLink(link);
    this.#linked.catch(() => {});
    if (this.session.frame) this.#openLink();
  }

  hide() {
    this.session.isShown = false;
  }

  #openLink() {
    this.#linked?.then((saved) => this.open({ saved }), showError);
    this.#linked = null;
  }

  /**
   * Returns whether it opened.
   * @param {Partial<Opening>} opening
   */
  async open(opening, runs = false) {
    try {
      await this.session.open(opening);
    } catch (error) {
      showError(error);
      return false;
    }
    // On a phone the panels are below the board.
    this.boardView.element.scrollIntoView({ block: "nearest" });
    if (runs) this.session.setSpeed(Math.min(this.session.speed, RATES.length - 1));
    if (runs && !preferences.calm) this.session.run();
    return true;
  }
}
