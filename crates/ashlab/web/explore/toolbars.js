// The bars over the board: tools, camera buttons, actions on the selection, and display modes.

import { button, div, el, field, fill, iconButton, press, select, setText } from "../common/dom.js";
import { formatBrief, formatCount } from "../common/numbers.js";
import { showKeys } from "./keys.js";

/** @import { Explore } from "./explore.js" */

const TOOLS = /** @type {const} */ ([
  ["draw", "Draw", "D"],
  ["erase", "Erase", "E"],
  ["select", "Select", "S"],
  ["pan", "Move the view", "H"],
  ["why", "Ask a cell why", "W"],
]);

const TURNS = [
  ["flip-x", "Flip left to right", "X"],
  ["flip-y", "Flip top to bottom", "Y"],
  ["anticlockwise", "Turn anticlockwise", "<"],
  ["clockwise", "Turn clockwise", ">"],
];

/** @type {Record<string, string>} */
const SHOWS = {
  cells: "Cells",
  nodes: "Nodes",
  panels: "Fields side by side",
  projection: "Solid (drag to turn)",
  slice: "One slice",
  slices: "All slices",
};

/**
 * @param {string} kind
 * @param {string} label
 * @param {import("../common/dom.js").Child[]} children
 */
function bar(kind, label, ...children) {
  return el("div", { class: `floating bar ${kind}`, role: "group", "aria-label": label }, ...children);
}

/** @param {Explore} explore */
function toolBar({ session, boardView, editor }) {
  const tools = TOOLS.map(([name, label, key]) => iconButton(name, label, () => editor.use(name), key));
  const undo = iconButton("undo", "Undo", () => session.act("undo"), "Ctrl+Z");
  const redo = iconButton("redo", "Redo", () => session.act("redo"), "Ctrl+Shift+Z");
  session.on("refresh", () => {
    tools.forEach((tool, index) => press(tool, TOOLS[index][0] === editor.tool));
    undo.toggleAttribute("disabled", !session.frame?.canUndo);
    redo.toggleAttribute("disabled", !session.frame?.canRedo);
    boardView.canvas.classList.toggle("pans", editor.tool === "pan" || !session.scene?.hasCells);
  });
  return bar("tools", "Tools", ...tools, el("hr"), undo, redo);
}

/** @param {Explore} explore */
function cameraBar({ session, boardView, pattern }) {
  const follow = iconButton("follow", "Follow", () => pattern.toggleFollowing(), "T");
  session.on("refresh", () => press(follow, pattern.isFollowing));
  const keys = iconButton("keys", "Keys", showKeys, "?");
  keys.classList.add("for-keyboards");
  const zoomIn = iconButton("closer", "Zoom in", () => boardView.zoomBy(2), "]");
  const zoomOut = iconButton("further", "Zoom out", () => boardView.zoomBy(0.5), "[");
  const fit = iconButton("fit", "Fit", () => boardView.fit(), "F");
  return bar("cameras", "View", zoomIn, zoomOut, fit, follow, keys);
}

/** @param {Explore} explore */
function selectionBar({ session, editor, pattern }) {
  const words = el("span", { class: "muted" });
  const forSelections = [
    iconButton("copy", "Copy as RLE", () => editor.copy(), "Ctrl+C"),
    iconButton("random", "Fill at random", () => editor.fillAtRandom(), "R"),
    iconButton("clear", "Clear", () => editor.clear(), "Delete"),
    iconButton("crop", "Clear all else", () => editor.crop(), "Shift+Delete"),
    button("Identify", () => pattern.identify()),
  ];
  const turns = TURNS.map(([turn, label, key]) => iconButton(turn, label, () => editor.turn(turn), key));
  const deselect = iconButton("close", "Let go", () => editor.dropAll(), "Esc");
  const element = bar("selected", "Selection", words, ...turns, ...forSelections, deselect);
  element.hidden = true;
  session.on("refresh", () => {
    const size = editor.pasting?.size ?? editor.selection?.slice(2);
    element.toggleAttribute("hidden", !size || !editor.hasAreas);
    forSelections.forEach((control) => control.toggleAttribute("hidden", Boolean(editor.pasting)));
    if (size) setText(words, `${editor.pasting ? "Click to paste " : ""}${size.map(formatBrief).join(" × ")}`);
  });
  return element;
}

/** @param {Explore} explore */
function showBar({ session, boardView, editor }) {
  const element = div("floating shows");
  const colourings = { state: "State", age: "Age", activity: "Activity" };
  const colouring = select(colourings, (kind) => boardView.colourBy(/** @type {"age"} */ (kind)));
  const colourField = field("Colour by", colouring);
  let built = "";
  session.on("scene", ({ timelines: [{ scene }] }) => {
    const key = JSON.stringify([scene.shows, scene.states, scene.slices]);
    if (key !== built) {
      const showing = (/** @type {object} */ change) => {
        Object.assign(boardView.shown, change);
        session.refresh();
      };
      const named = (/** @type {string} */ show) => SHOWS[show] ?? `Field: ${show.slice("field:".length)}`;
      const showLabels = Object.fromEntries(scene.shows.map((show) => [show, named(show)]));
      const shows = select(showLabels, (show) => showing({ show }));
      const states = select(Object.fromEntries([...scene.states.entries()].slice(1)), (state) => {
        editor.drawingTool.state = Number(state);
        editor.use("draw");
      });
      const slice = el("input", { type: "range", max: scene.slices - 1 });
      slice.oninput = () => showing({ slice: slice.valueAsNumber });
      shows.value = scene.show;
      states.value = String(editor.drawingTool.state);
      slice.valueAsNumber = Math.floor(scene.slices / 2);
      showing({ show: scene.show, slice: slice.valueAsNumber });
      const fields = [
        scene.shows.length > 1 && field("Show", shows),
        scene.slices > 1 && field("Slice", slice),
        scene.states.length > 2 && field("Draw", states),
      ];
      fill(element, ...fields, colourField);
      built = key;
    }
    colourField.hidden = !scene.hasCells || Boolean(scene.graph);
    element.querySelector("label:has([type=range])")?.toggleAttribute("hidden", scene.show !== "slice");
  });
  return element;
}

/**
 * The name of each rule over its pane, when there are two; and the scale, with the cell under the pointer.
 * @param {Explore} explore
 */
function captions({ session, boardView, editor }) {
  const [names, place] = [[el("span"), el("span")], div("floating place")];
  const panes = el("div", { class: "panes", hidden: true }, ...names.map((name) => el("div", {}, name)));
  session.on("refresh", () => {
    const timelines = session.frame?.timelines ?? [];
    const scale = boardView.camera.scale / boardView.density;
    const cell = editor.cursor.spot?.cell;
    panes.toggleAttribute("hidden", timelines.length < 2);
    panes.classList.toggle("tall", boardView.canvas.height > boardView.canvas.width);
    if (timelines.length > 1)
      timelines.forEach(({ scene, population }, pane) =>
        setText(names[pane], `${scene.rule} · ${formatCount(population)}`),
      );
    const ratio = scale >= 1 ? `${formatBrief(scale)} px a cell` : `${formatBrief(1 / scale)} cells a px`;
    setText(place, editor.hasAreas ? `${cell ? `${cell.map(formatBrief).join(", ")} · ` : ""}${ratio}` : "");
  });
  return [panes, place];
}

/** @param {Explore} explore */
export function toolbars(explore) {
  const explanation = explore.editor.explainer.element;
  explanation.classList.add("floating");
  const bars = [toolBar, showBar, selectionBar, cameraBar];
  return [...captions(explore), ...bars.map((create) => create(explore)), explanation];
}
