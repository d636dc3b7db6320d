// The Search panel: finds a parent of the selection, or a still life, an oscillator or a spaceship in its box. It
// also runs the selection backward, and adds the catalysts or gliders that make it react as asked.

import { button, capitalised, div, el, field, fill, form, select, setText, smallPrint } from "../../common/dom.js";
import { textSource } from "../../common/files-and-clipboard.js";
import { messageOf, showError } from "../../common/notifications.js";
import { thumbnail } from "../../lab/colours.js";

/** @import { Explore } from "../explore.js" */
/** @import { FindView } from "../../protocol.js" */

const KINDS = { parent: "A parent", oscillator: "An oscillator", ship: "A spaceship", still: "A still life" };

const REACTIONS = {
  rewind: "Its ships, run backward",
  absorb: "Catalysts to absorb it",
  emit: "Catalysts to leave only ships",
  make: "Gliders to make an object",
};

const SYMMETRIES = {
  none: "None",
  "left-right": "Left and right",
  "up-down": "Up and down",
  diagonal: "Diagonal",
  "half-turn": "Half turn",
  "quarter-turn": "Quarter turn",
  "both-axes": "Both axes",
  square: "All of a square's",
};

const PICTURE_PIXELS = 160;

/**
 * @param {string} label
 * @param {number} value
 * @param {number} [min]
 */
function numberField(label, value, min) {
  const input = el("input", { type: "number", value, min, required: true });
  return { input, element: field(label, input) };
}

/** @param {string} label */
function checkbox(label) {
  const input = el("input", { type: "checkbox" });
  return { input, element: el("label", { class: "row" }, input, label) };
}

/** The form's controls, and the request that they make. */
function controls() {
  const [kind, symmetry] = [select({ ...KINDS, ...REACTIONS }, showKind), select(SYMMETRIES)];
  const [generations, margin] = [numberField("Generations back", 1, 1), numberField("Margin", 2, 0)];
  const [period, right, down] = [numberField("Period", 3, 1), numberField("Right", 0), numberField("Down", -1)];
  const keptIn = numberField("In generation", 0, 0);
  const [smallest, strict] = [checkbox("The smallest"), checkbox("A single object")];
  const most = numberField("Most to add", 3, 1);
  const objectName = el("input", { value: "pentadecathlon", required: true, spellcheck: false });
  const object = { input: objectName, element: field("Name or apgcode", objectName) };
  const shape = { input: symmetry, element: field("Symmetry", symmetry) };
  const keeps = checkbox("Keep the live cells that are there");

  function showKind() {
    const [isParent, hasPeriod] = [kind.value === "parent", ["oscillator", "ship"].includes(kind.value)];
    const isReaction = kind.value in REACTIONS;
    /** @type {[boolean, { input: HTMLInputElement | HTMLSelectElement, element: HTMLElement }[]][]} */
    const groups = [
      [isParent || kind.value === "rewind", [generations]],
      [isParent, [margin]],
      [isReaction && kind.value !== "rewind", [most]],
      [kind.value === "make", [object]],
      [!isReaction, [shape, smallest]],
      [hasPeriod, [period]],
      [kind.value === "ship", [right, down]],
      [!isParent && !isReaction, [strict, keeps]],
      [hasPeriod && keeps.input.checked, [keptIn]],
    ];
    for (const [isShown, parts] of groups)
      for (const { input, element } of parts) element.hidden = input.disabled = !isShown;
  }

  function reaction() {
    if (kind.value === "rewind") return { rewind: Number(generations.input.value) };
    const count = Number(most.input.value);
    return kind.value === "make" ? { gliders: [objectName.value, count] } : { catalysts: [kind.value, count] };
  }

  function request() {
    if (kind.value in REACTIONS) return { isForParent: false, options: [], keptIn: null, reaction: reaction() };
    const numbers = Object.entries({ generations, margin, period }).filter(([, { input }]) => !input.disabled);
    const switches = Object.entries({ smallest, strict }).filter(([, { input }]) => input.checked && !input.disabled);
    const options = [...numbers, ...switches].map(([name, { input }]) => [name, input.value]);
    options.push(["symmetry", symmetry.value]);
    if (kind.value === "ship") options.push(["shift", `${right.input.value},${down.input.value}`]);
    const generation = keptIn.input.disabled ? 0 : Number(keptIn.input.value);
    return {
      isForParent: kind.value === "parent",
      options,
      keptIn: keeps.input.checked ? generation : null,
      reaction: null,
    };
  }

  keeps.input.onchange = showKind;
  showKind();
  const numbers = div(
    "row",
    ...[generations, margin, period, right, down, keptIn, object, most].map(({ element }) => element),
  );
  const more = div("stack tight", shape.element, keeps.element, strict.element, smallest.element);
  return { kind, numbers, more, request };
}

/** @param {Explore} explore */
export function searchPanel(explore) {
  const { session, editor } = explore;
  const { kind, numbers, more, request } = controls();
  const [where, words, finding] = [smallPrint(), el("p", { role: "status" }), div("stack tight")];
  const [submit, result] = [
    el("button", { class: "primary" }, "Search"),
    div("card stack tight search-result", words, finding),
  ];
  const inPlace = button("Put it in place", () => putInPlace().catch(showError));
  /** @type {FindView | null} */
  let shown = null;
  /** When the search that is under way began. @type {number | null} */
  let began = null;
  let isForCells = false;

  const specOf = (/** @type {FindView} */ { rle }) => ({ source: textSource(rle) });

  async function putInPlace() {
    const find = /** @type {FindView} */ (shown);
    session.stopIfRunning();
    await session.ask("startPaste", { spec: specOf(find), ignoresRule: false });
    await session.act("edit", { replace: find.place });
  }

  /** @param {FindView | null} find */
  function showFinding(find) {
    // Unchanged buttons stay, so that they keep the focus and a click.
    if (find && find.rle === shown?.rle) return;
    shown = find;
    if (!find) return void fill(finding);
    const paste = button("Paste it", () => editor.startPaste(specOf(find)));
    const open = button("Open it", () => explore.open({ spec: specOf(find) }));
    const actions = div("row suggestions", find.place && inPlace, paste, open);
    fill(finding, actions, thumbnail(find.picture, PICTURE_PIXELS), smallPrint(capitalised(find.summary)));
    refresh();
  }

  async function start() {
    [began, isForCells, result.hidden] = [performance.now(), kind.value === "parent" || kind.value in REACTIONS, false];
    [words.className, words.ariaBusy, words.textContent, submit.textContent] = ["", "true", "Searching…", "Stop"];
    submit.formNoValidate = true;
    showFinding(null);
    // The find is for the cells as they are now.
    session.stopIfRunning();
    const view = await session.connection.ask("task", { search: request() }).catch(messageOf);
    [began, words.ariaBusy, submit.textContent, submit.formNoValidate] = [null, "false", "Search", false];
    const stopped = String(words.textContent).replace(/^Searching[^:]*/, "Stopped, with the outcome unknown");
    if (typeof view === "string") [words.className, words.textContent] = ["fault", capitalised(view)];
    else setText(words, view?.words ?? stopped);
    if (view?.words) showFinding(view.find);
    finding.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  function refresh() {
    const size = editor.selection?.slice(2).join(" × ");
    const forParent = size
      ? "It looks for cells that turn into the selection, as if nothing were around it."
      : "It looks for cells that turn into the whole pattern.";
    const inBox = size ? `All generations will lie in the selected ${size} cells.` : "Select the box to search in.";
    const forReaction = size
      ? "It takes the selection, as if nothing were around it."
      : "It takes the whole pattern as it is now.";
    setText(where, kind.value in REACTIONS ? forReaction : kind.value === "parent" ? forParent : inBox);
    // A parent or a reaction belongs in place of the generation that it was found for.
    inPlace.disabled = isForCells && session.frame?.generation !== shown?.generation;
  }

  session.on("searching", (view) => {
    if (began === null) return;
    setText(words, `Searching for ${Math.round((performance.now() - began) / 1000)} s: ${view.words}.`);
    showFinding(view.find);
  });
  session.on("opened", () => began !== null && isForCells && session.act("stop"));
  session.on("refresh", refresh);
  kind.addEventListener("change", () => {
    result.hidden = began === null;
    refresh();
  });
  refresh();
  result.hidden = true;
  const toggle = () => (began === null ? start() : session.act("stop"));
  return form("stack", toggle, div("row search-start", field("Look for", kind), submit), numbers, result, where, more);
}
