// Keyboard shortcuts: Golly's and some more. One table defines both their actions and the help dialog.

import { div, el, fill, iconButton, query } from "../common/dom.js";
import { textSource } from "../common/files-and-clipboard.js";
import { bigStep, changeSpeed } from "./playback-bar.js";

/** @import { Explore } from "./explore.js" */

/** @typedef {[keys: string[], words: string, act?: (explore: Explore, which: number) => unknown]} Binding */

const TOOLS = /** @type {const} */ (["draw", "erase", "select", "pan", "why"]);

/** @type {Record<string, Binding[]>} */
const BINDINGS = {
  Running: [
    [["Enter"], "run or stop", ({ session }) => session.toggle()],
    [["Space"], "one generation", ({ session }) => session.act("advance", "1")],
    [["Tab"], "a big step", ({ session }) => bigStep(session)],
    [["B"], "one generation back", ({ session }) => session.act("back", "1")],
    [["Home"], "back to the start", ({ session }) => session.act("rewind")],
    [["+", "-"], "faster, slower", ({ session }, which) => changeSpeed(session, [1, -1][which])],
    [["G"], "go to a generation", () => /** @type {HTMLInputElement} */ (query("#goal")).select()],
  ],
  Looking: [
    [["[", "]"], "zoom out, in", ({ boardView }, which) => boardView.zoomBy([0.5, 2][which])],
    [
      ["F", "Shift+F"],
      "fit all, the selection",
      ({ boardView, editor }, which) => boardView.fit(which ? editor.selection : null),
    ],
    [["Arrows"], "move the view"],
    [["T"], "follow a ship", ({ pattern }) => pattern.toggleFollowing()],
    [["I"], "identify", ({ pattern }) => pattern.identify()],
    [["?"], "this list", showKeys],
  ],
  Editing: [
    [["D", "E", "S", "H", "W"], "draw, erase, select, hand, why", ({ editor }, which) => editor.use(TOOLS[which])],
    [["X", "Y"], "flip", ({ editor }, which) => editor.turn(["flip-x", "flip-y"][which])],
    [["<", ">"], "turn", ({ editor }, which) => editor.turn(["anticlockwise", "clockwise"][which])],
    [["R"], "fill the selection at random", ({ editor }) => editor.fillAtRandom()],
    [
      ["Delete", "Shift+Delete"],
      "clear it, or all else",
      ({ editor }, which) => (which ? editor.crop() : editor.clear()),
    ],
    [["Ctrl+A"], "select all", ({ editor }) => editor.selectAll()],
    [["Ctrl+C", "Ctrl+X"], "copy, cut", ({ editor }, which) => (which ? editor.cut() : editor.copy())],
    [["Ctrl+V"], "paste"],
    [["Ctrl+Z", "Ctrl+Shift+Z"], "undo, redo", ({ session }, which) => session.act(["undo", "redo"][which])],
  ],
  "With no pointer": [
    [["Shift+Arrows"], "move the cursor"],
    [["."], "use the tool at the cursor", ({ editor }) => editor.pressAtCursor()],
    [
      ["Esc"],
      "let go, or else stop; Tab then leaves the board",
      ({ session, editor }) => (editor.pasting || editor.selection ? editor.dropAll() : session.act("stop")),
    ],
  ],
};

/** @type {Record<string, string>} */
const ALIASES = { " ": "Space", "=": "+", _: "-", Escape: "Esc", Backspace: "Delete", "Ctrl+Y": "Ctrl+Shift+Z" };

export function showKeys() {
  const entry = (/** @type {Binding} */ [keys, words]) =>
    el("li", {}, el("span", {}, ...keys.map((key) => el("kbd", {}, key))), words);
  const groups = Object.entries(BINDINGS).map(([title, bindings]) =>
    el("div", {}, el("h3", {}, title), el("ul", {}, ...bindings.map(entry))),
  );
  const dialog = el("dialog", { "aria-label": "Keys" });
  const close = iconButton("close", "Close", () => dialog.close());
  fill(dialog, div("row", el("h2", { class: "grow" }, "Keys"), close), div("keys", ...groups));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const own = ALIASES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // Some keyboards need Shift or Alt Gr for a sign, so those are ignored there.
  const isSign = !/^\w/.test(own);
  if (isSign && (altKey || !(ctrlKey || metaKey))) return own;
  const name = `${altKey ? "Alt+" : ""}${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey ? "Shift+" : ""}${own}`;
  return ALIASES[name] ?? name;
}

/** @param {EventTarget | null} target */
function isTyping(target) {
  const selector = "input:not([type=range], [type=checkbox]), textarea, select, dialog";
  return target instanceof Element && Boolean(target.closest(selector));
}

/** @param {Explore} explore */
export function watchKeys(explore) {
  const { session, editor } = explore;
  const { canvas } = explore.boardView;
  // A user who reaches the board with Tab can also leave it with Tab.
  const passTab = (/** @type {boolean} */ passes) => canvas.classList.toggle("tabbed", passes);
  canvas.addEventListener("keyup", ({ key }) => key === "Tab" && lastTabbedFrom !== canvas && passTab(true));
  canvas.addEventListener("pointerdown", () => passTab(false));
  /** @type {EventTarget | null} */
  let lastTabbedFrom = null;

  const bindings = Object.values(BINDINGS).flat();
  addEventListener("keydown", (event) => {
    const [name, { target }] = [nameOf(event), event];
    const isOnBoard = target === canvas || target === document.body;
    if (event.key === "Tab") lastTabbedFrom = target;
    if (!session.isShown || (isTyping(target) && !(name === "Esc" && target === query("#goal")))) return;
    if (!isOnBoard && (["Enter", "Space", "Home"].includes(name) || event.key.startsWith("Arrow"))) return;
    if (name === "Tab" && (target !== canvas || canvas.classList.contains("tabbed"))) return;
    if (name === "Ctrl+C" && String(getSelection())) return;
    const [keys, , act] = bindings.find(([keys]) => keys.includes(name)) ?? [];
    if (!event.altKey && editor.cursor.takeArrow(event)) editor.followCursor();
    else if (keys && act) act(explore, keys.indexOf(name));
    else return;
    event.preventDefault();
    if (target === canvas) passTab(name === "Esc");
  });

  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text");
    if (session.isShown && !isTyping(event.target) && text) editor.startPaste({ source: textSource(text) });
  });
}
