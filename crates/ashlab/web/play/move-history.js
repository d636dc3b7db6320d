// The score over time, and the position of a match that is being viewed. New positions are shown one by one.

import { Chart } from "../common/chart.js";
import { div, el, fill, iconButton } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { preferences } from "../common/preferences.js";

/** @import { MatchView } from "../protocol.js" */

const MOVE_MS = 650;
const WATCHED_MS = 110;

export class MoveHistory {
  #timer = 0;
  #shownAt = 0;
  #chart = new Chart("Both populations, move by move");
  #slider = el("input", {
    type: "range",
    class: "grow",
    "aria-label": "Move",
    oninput: () => this.goTo(this.#slider.valueAsNumber),
  });
  #play = iconButton("play", "Replay", () => (this.#timer ? this.goTo(this.index) : this.replay()));

  /**
   * @param {MatchView} match
   * @param {() => void} changed
   */
  constructor(match, changed) {
    this.match = match;
    this.changed = changed;
    this.index = match.mode === "watch" ? 0 : match.positions.length - 1;
    const step = (/** @type {number} */ way) => () => this.goTo(this.index + way);
    const back = iconButton("back", "A move back", step(-1));
    const controls = div("row repeatable", this.#play, back, this.#slider, iconButton("step", "A move on", step(1)));
    this.element = div("card stack tight", this.#chart.element, controls);
    if (match.mode === "watch" && !preferences.calm) this.#scheduleNext();
    this.#show();
  }

  get position() {
    return this.match.positions[this.index];
  }

  get isAtEnd() {
    return this.index === this.match.positions.length - 1;
  }

  /**
   * @param {MatchView} match
   * @param {boolean} isExpected Whether a new position comes from the user's own move, and so is shown at once.
   */
  update(match, isExpected) {
    const [wasAtEnd, isLonger] = [this.isAtEnd, match.positions.length > this.match.positions.length];
    this.match = match;
    this.index = Math.min(this.index, match.positions.length - 1);
    if (isLonger && wasAtEnd && isExpected) [this.index, this.#shownAt] = [this.index + 1, performance.now()];
    if (isLonger && !wasAtEnd && !this.#timer) this.index = match.positions.length - 2;
    if (isLonger) this.#scheduleNext();
    this.#show();
  }

  /** @param {number} index */
  goTo(index) {
    this.stop();
    this.index = Math.max(0, Math.min(this.match.positions.length - 1, index));
    this.#show();
    this.changed();
  }

  replay() {
    this.goTo(this.isAtEnd ? 0 : this.index);
    this.#shownAt = performance.now();
    this.#scheduleNext();
    this.#show();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  #scheduleNext() {
    this.stop();
    if (this.isAtEnd) return;
    const pause = this.match.mode === "watch" && !preferences.calm ? WATCHED_MS : MOVE_MS;
    const showNext = () => {
      [this.index, this.#shownAt] = [Math.min(this.index + 1, this.match.positions.length - 1), performance.now()];
      this.#scheduleNext();
      this.#show();
      this.changed();
    };
    this.#timer = setTimeout(showNext, this.#shownAt + pause - performance.now());
  }

  #show() {
    const { positions, mode } = this.match;
    // In watch mode, the chart does not reveal later positions.
    const shown = mode === "watch" ? positions.slice(0, this.index + 1) : positions;
    const curve = (/** @type {string} */ name, /** @type {number} */ side) => ({
      name,
      points: shown.map(({ populations }, move) => [move, populations[side]]),
    });
    this.#chart.show(["white", "black"].map(curve), this.index);
    this.#slider.max = String(positions.length - 1);
    this.#slider.valueAsNumber = this.index;
    this.#play.title = this.#play.ariaLabel = this.#timer ? "Pause" : "Replay";
    fill(this.#play, icon(this.#timer ? "pause" : "play"));
  }
}
