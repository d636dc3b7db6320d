// The session that all boards of the lessons share. It stores the board that is left, and restores the one that opens.

import { notify, showError } from "../common/notifications.js";
import { preferences } from "../common/preferences.js";
import { browser, tab } from "../common/storage.js";
import { keepsFailing, runsInBrowser } from "../common/transport.js";
import { linkTo } from "../lab/links.js";
import { Session } from "../lab/session.js";
import { stepKey } from "./progress.js";

/** @import { Action, Board, Feedback, SavedDocument } from "../protocol.js" */

/** @typedef {{ lesson: string, step: number, board: number }} Place */
/** @typedef {{ saved: SavedDocument | null, isDrawnOn: boolean }} Work Without `saved`, the board is at its start. */

/** A board needs no undo history, so it is kept in the form of a link. */
const SAVE = { save: { destination: "link" } };

/** @type {Work} */
const UNTOUCHED = { saved: null, isDrawnOn: false };

/** The key of the board that the server's session has. */
const HELD = "lesson-held";
const KEEP_WHILE_RUNNING_MS = 2000;

const CALM_RATE = 2;
/** With reduced motion a fast board takes these strides. They are primes, so no period of a lesson divides them. */
const CALM_STRIDES = [29, 19, 13, 7];

export class LessonSession extends Session {
  /** @type {{ place: Place, board: Board, key: string } | undefined} */
  #current;
  /** The id of the request that opened the current board. Earlier frames show another. */
  #openedBy = Infinity;
  /** Counts the openings, so that a late answer can be told from a current one. */
  #openings = 0;
  #isDrawnOn = false;
  #hasUnkeptChange = false;
  #keptAt = 0;
  /** @type {Promise<unknown>} */
  #keeping = Promise.resolve();
  /** @type {Promise<unknown>} */
  #asking = Promise.resolve();

  constructor() {
    super("lesson-bench");
    let generation = "";
    this.on("hello", ({ isNew }) => {
      this.#hasUnkeptChange = !isNew && this.#current?.key === tab.get(HELD);
      if (this.#hasUnkeptChange) this.#openedBy = 0;
      else this.#open(keepsFailing() ? UNTOUCHED : this.#stored());
    });
    this.on("edited", (request) => {
      this.#hasUnkeptChange = true;
      this.#isDrawnOn ||= request === "edit";
    });
    this.on("frame", (frame) => {
      if (!this.isReady) return;
      this.#hasUnkeptChange ||= frame.lastRequest > this.#openedBy && frame.generation !== generation;
      generation = frame.generation;
      if (!frame.goal && (!frame.isRunning || performance.now() > this.#keptAt + KEEP_WHILE_RUNNING_MS)) this.keep();
    });
  }

  /** Whether the frame shows the current board. */
  get isReady() {
    return (this.frame?.lastRequest ?? -1) >= this.#openedBy;
  }

  /** @override */
  get pace() {
    const rate = this.#current?.board.rate ?? 1;
    if (!preferences.calm) return { stride: 1n, rate };
    const stride = CALM_STRIDES.find((stride) => stride * CALM_RATE < rate) ?? 1;
    return { stride: BigInt(stride), rate: Math.min(rate, CALM_RATE) };
  }

  /**
   * @param {Place} place
   * @param {Board} board
   */
  switchTo(place, board) {
    const key = `lesson-board.${stepKey(place.lesson, place.step)}/${place.board + 1}`;
    if (key === this.#current?.key) return;
    this.keep();
    this.#current = { place, board, key };
    this.#open(null);
  }

  /** Goes back to the lesson's own pattern. If that removes a drawing, it returns a function that brings it back. */
  async reset() {
    const [current, wasDrawnOn] = [this.#current, this.#isDrawnOn];
    await this.keep();
    const before = this.#stored();
    const restore = (/** @type {Work} */ work) => {
      if (!current || current !== this.#current) return;
      store(current.key, work);
      return this.#open(work);
    };
    await restore(UNTOUCHED);
    return wasDrawnOn ? () => restore(before) : null;
  }

  /** A tab's own work comes before that of any other tab. @returns {Work} */
  #stored() {
    const key = this.#current?.key ?? "";
    return tab.get(key) ?? browser.get(key) ?? UNTOUCHED;
  }

  /** @param {Work | null} work Null for what is stored, once any copy that is under way has arrived. */
  async #open(work) {
    const [opening, current] = [++this.#openings, this.#current];
    [this.#openedBy, this.#hasUnkeptChange] = [Infinity, false];
    this.#isDrawnOn = this.#stored().isDrawnOn;
    await this.#keeping;
    if (!current || opening !== this.#openings || !this.connection.isOpen) return;
    const { saved, isDrawnOn } = work ?? this.#stored();
    tab.set(HELD, null);
    const opened = this.open({ saved: saved ?? current.board.start });
    [this.#openedBy, this.#isDrawnOn] = [this.connection.asked, isDrawnOn];
    try {
      await opened;
      if (opening === this.#openings) tab.set(HELD, current.key);
    } catch (error) {
      if (opening !== this.#openings || !this.connection.isOpen) return;
      if (saved) await this.#open(UNTOUCHED);
      showError(error);
    }
  }

  /** Stores the board if it has changed. */
  keep() {
    if (!this.#current || !this.#hasUnkeptChange) return this.#keeping;
    const [{ key }, isDrawnOn] = [this.#current, this.#isDrawnOn];
    [this.#hasUnkeptChange, this.#keptAt] = [false, performance.now()];
    // After a lost connection the next greeting asks again, and a board that is too large keeps its last copy.
    /** @type {Promise<SavedDocument | null>} */
    const copy = this.connection.ask("task", SAVE).catch(() => null);
    // Copies may be finished in any order, and are stored in the order in which they were asked for.
    return (this.#keeping = this.#keeping.then(() => copy).then((saved) => saved && store(key, { saved, isDrawnOn })));
  }

  /** A link that opens the board in Explore. */
  async link() {
    const saved = await this.connection.ask("task", SAVE);
    return saved && linkTo(saved);
  }

  /**
   * Has an action judged. It returns null if the job was cancelled, or another board has opened since. Requests take
   * turns, since the server cancels a job when another of its kind arrives.
   * @param {Action} action
   * @param {() => number[]} finishedBoards
   * @returns {Promise<Feedback | null>}
   */
  attempt(action, finishedBoards) {
    const opening = this.#openings;
    const ask = async () => {
      if (opening !== this.#openings) return null;
      const lesson = { ...this.#current?.place, action, finishedBoards: finishedBoards() };
      const json = await this.connection.ask("task", { lesson });
      return opening === this.#openings ? JSON.parse(json) : null;
    };
    return (this.#asking = this.#asking.then(ask, ask));
  }
}

/**
 * @param {string} key
 * @param {Work} work
 */
function store(key, work) {
  const isKept = [tab, browser].map((storage) => storage.set(key, work)).includes(true);
  if (!isKept && runsInBrowser("explore")) notify("This browser is not keeping your board.", { isError: true });
}
