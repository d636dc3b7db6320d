// The bar below the board: running, stepping, scrubbing, speed, and the counts.

import { div, el, field, fill, form, iconButton, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { dismissAll } from "../common/notifications.js";
import { formatCount, superscript } from "../common/numbers.js";
import { headline } from "../lab/headline.js";
import { TOP_SPEED, latestOnly, paceOf } from "../lab/session.js";

/** @import { Session } from "../lab/session.js" */

const NOTCHES = 1000n;
const MIN_BIG_STEP = 10n;

/** @param {Session} session */
export function bigStep(session) {
  const { stride } = session.pace;
  return session.act("advance", String(stride > MIN_BIG_STEP ? stride : MIN_BIG_STEP));
}

/** @param {number} speed */
function speedInWords(speed) {
  const { stride, rate } = paceOf(speed);
  if (stride === 1n) return `${rate} a second`;
  return `${stride < 2n ** 14n ? formatCount(stride) : `2${superscript(stride.toString(2).length - 1)}`} a frame`;
}

/** Every speed that differs from the one below. With reduced motion, the middle ones do not. */
function speeds() {
  const all = Array.from({ length: TOP_SPEED + 1 }, (_, speed) => speed);
  return all.filter((speed) => speed === 0 || speedInWords(speed) !== speedInWords(speed - 1));
}

/**
 * @param {Session} session
 * @param {number} by 1 for faster, and -1 for slower.
 */
export function changeSpeed(session, by) {
  const all = speeds();
  session.setSpeed(all[all.filter((speed) => speed <= session.speed).length - 1 + by] ?? session.speed);
}

/**
 * Shows where the cells or the settings were changed during the run.
 * @param {number} percent
 */
function changeMark(percent) {
  const mark = el("i");
  mark.style.left = `${percent}%`;
  return mark;
}

/** @param {Session} session */
function scrubber(session) {
  const label = "Scrub through the run";
  const slider = el("input", { type: "range", "aria-label": label, max: 0, value: 0 });
  const seek = latestOnly((/** @type {string} */ generation) => session.act("goTo", generation));
  let [first, length, isHeld] = [0n, 0n, false];
  const notches = () => (length < NOTCHES ? length : NOTCHES);
  slider.oninput = () => length > 0n && seek(String(first + (length * BigInt(slider.value)) / notches()));
  slider.onpointerdown = () => (isHeld = true);
  addEventListener("pointerup", () => (isHeld = false));
  const marks = el("div", { class: "changes", "aria-hidden": "true" });
  let marked = "";
  session.on("frame", ({ span, generation, goal, changes }) => {
    const percents = new Set(changes.map((at) => Math.round((100 * at) / Number(BigInt(span[1]) - BigInt(span[0])))));
    if (String([...percents]) !== marked) fill(marks, ...[...percents].map(changeMark));
    marked = String([...percents]);
    if (isHeld || goal) return;
    [first, length] = [BigInt(span[0]), BigInt(span[1]) - BigInt(span[0])];
    if (slider.max !== String(notches())) slider.max = String(notches());
    const value = String(length > 0n ? ((BigInt(generation) - first) * notches() + length / 2n) / length : 0n);
    if (slider.value !== value) slider.value = value;
  });
  return div("scrubber", marks, slider);
}

/** @param {Session} session */
function speedControl(session) {
  // The slow speeds get more of the slider's length than the many fast ones.
  const notches = () => speeds().filter((speed) => speed < 16 || speed % 4 === 0);
  const slider = el("input", { type: "range", "aria-label": "Speed" });
  const words = el("span");
  slider.oninput = () => session.setSpeed(notches()[slider.valueAsNumber]);
  const show = () => {
    setText(words, speedInWords(session.speed));
    slider.max = String(notches().length - 1);
    slider.valueAsNumber = notches().filter((speed) => speed <= session.speed).length - 1;
    slider.setAttribute("aria-valuetext", `${words.textContent}`);
  };
  session.on("speed", show);
  show();
  return div("field speed", words, slider);
}

/**
 * @param {Session} session
 * @param {HTMLElement} board It gets the focus after a jump.
 */
export function playbackBar(session, board) {
  const run = iconButton("play", "Run", () => session.toggle(), "Enter");
  const [generation, population] = ["generation", "population"].map((name) => el("b", { "data-count": name }));
  const [doing, goal] = [
    el("span", {}, "Generation"),
    el("input", {
      id: "goal",
      "aria-label": "Go to generation",
      enterkeyhint: "go",
      placeholder: "1e12",
      autocomplete: "off",
    }),
  ];
  const counted = el("span", {}, "Population");
  run.classList.add("primary");
  session.on("frame", (frame) => {
    const label = frame.isRunning || frame.goal ? "Stop" : "Run";
    if (run.ariaLabel !== label) {
      [run.ariaLabel, run.title] = [label, `${label} (Enter)`];
      fill(run, icon(label === "Run" ? "play" : "pause"));
    }
    setText(doing, frame.goal ? `On the way to ${formatCount(frame.goal)}` : "Generation");
    setText(generation, formatCount(frame.generation));
    const { label: name, text } = headline(frame.timelines[0]);
    setText(counted, name);
    setText(population, text);
  });
  const buttons = div(
    "steps",
    iconButton("rewind", "Back to the start", () => session.act("rewind"), "Home"),
    iconButton("back", "Step back", () => session.act("back", "1"), "B"),
    run,
    iconButton("step", "Step", () => session.act("advance", "1"), "Space"),
    iconButton("leap", "Big step", () => bigStep(session), "Tab"),
  );
  const counts = div("counts", div("field", doing, generation), div("field", counted, population));
  const jump = async () => {
    if (!goal.value.trim() || (await session.act("goTo", goal.value)) === undefined) return;
    dismissAll();
    if (document.activeElement === goal) board.focus({ preventScroll: true });
  };
  const go = form("goal", jump, field("Go to", goal));
  return div("transport", scrubber(session), buttons, speedControl(session), counts, go);
}
