// The bar below the stage: running, stepping, scrubbing, speed, and the counts.

import { el, field, fill, form, iconButton, say } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { dismissAll } from "../common/notices.js";
import { counted, raised } from "../common/numbers.js";
import { RATES, TOP_SPEED, latestOnly } from "../lab/bench.js";

/** @import { Bench } from "../lab/bench.js" */

const NOTCHES = 1000n;
const MIN_BIG_STEP = 10n;

/** @param {Bench} bench */
export function bigStep(bench) {
  return bench.act("advance", String(bench.stride > MIN_BIG_STEP ? bench.stride : MIN_BIG_STEP));
}

/** @param {Bench} bench */
function scrubber(bench) {
  const slider = el("input", {
    type: "range",
    class: "scrubber",
    "aria-label": "Scrub through the run",
    max: 0,
    value: 0,
  });
  const seek = latestOnly((/** @type {string} */ generation) => bench.act("goTo", generation));
  let [first, length, isHeld] = [0n, 0n, false];
  const notches = () => (length < NOTCHES ? length : NOTCHES);
  slider.oninput = () => length > 0n && seek(String(first + (length * BigInt(slider.value)) / notches()));
  slider.onpointerdown = () => (isHeld = true);
  addEventListener("pointerup", () => (isHeld = false));
  bench.on("frame", ({ span, generation, goal }) => {
    if (isHeld || goal) return;
    [first, length] = [BigInt(span[0]), BigInt(span[1]) - BigInt(span[0])];
    if (slider.max !== String(notches())) slider.max = String(notches());
    const value = String(length > 0n ? ((BigInt(generation) - first) * notches() + length / 2n) / length : 0n);
    if (slider.value !== value) slider.value = value;
  });
  return slider;
}

/** @param {Bench} bench */
function speedControl(bench) {
  // The slow speeds get more of the slider's length than the many fast ones.
  const SLOW = 16;
  const notchOf = (/** @type {number} */ speed) => (speed < SLOW ? speed : SLOW + Math.round((speed - SLOW) / 4));
  const slider = el("input", { type: "range", max: notchOf(TOP_SPEED), "aria-label": "Speed" });
  const words = el("span");
  slider.oninput = () =>
    bench.setSpeed(slider.valueAsNumber < SLOW ? slider.valueAsNumber : SLOW + 4 * (slider.valueAsNumber - SLOW));
  const show = () => {
    const doublings = bench.speed - RATES.length + 1;
    say(
      words,
      doublings <= 0
        ? `${RATES[bench.speed]} a second`
        : `${doublings < 14 ? counted(bench.stride) : `2${raised(doublings)}`} a frame`,
    );
    slider.valueAsNumber = notchOf(bench.speed);
    slider.setAttribute("aria-valuetext", `${words.textContent}`);
  };
  bench.on("speed", show);
  show();
  return el("div", { class: "field speed" }, words, slider);
}

/**
 * @param {Bench} bench
 * @param {HTMLElement} board It gets the keys back after a jump.
 */
export function transport(bench, board) {
  const run = iconButton("play", "Run", () => bench.toggle(), "Enter");
  const [generation, population] = ["generation", "population"].map((name) => el("b", { "data-count": name }));
  const [doing, goal] = [
    el("span", {}, "Generation"),
    el("input", { id: "goal", placeholder: "1e12", autocomplete: "off" }),
  ];
  run.classList.add("primary");
  bench.on("frame", (frame) => {
    const label = frame.isRunning || frame.goal ? "Stop" : "Run";
    if (run.ariaLabel !== label) {
      [run.ariaLabel, run.title] = [label, `${label} (Enter)`];
      fill(run, icon(label === "Run" ? "play" : "pause"));
    }
    say(doing, frame.goal ? `On the way to ${counted(frame.goal)}` : "Generation");
    say(generation, counted(frame.generation));
    say(population, counted(frame.tracks[0].population));
  });
  const buttons = el(
    "div",
    { class: "steps" },
    iconButton("rewind", "Back to the start", () => bench.rewind(), "Home"),
    iconButton("back", "Step back", () => bench.act("back", "1"), "B"),
    run,
    iconButton("step", "Step", () => bench.act("advance", "1"), "Space"),
    iconButton("leap", "Big step", () => bigStep(bench), "Tab"),
  );
  const counts = el(
    "div",
    { class: "counts" },
    el("div", { class: "field" }, doing, generation),
    el("div", { class: "field" }, el("span", {}, "Population"), population),
  );
  const jump = async () => {
    if (!goal.value.trim() || (await bench.act("goTo", goal.value)) === undefined) return;
    dismissAll();
    if (document.activeElement === goal) board.focus({ preventScroll: true });
  };
  const go = form("goal", jump, field("Go to generation", goal));
  return el("div", { class: "transport" }, scrubber(bench), buttons, speedControl(bench), counts, go);
}
