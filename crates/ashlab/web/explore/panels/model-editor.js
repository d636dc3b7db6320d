// The text of the open model, and the list of the other models that have been edited.

import { ServerError } from "../../common/connection.js";
import { button, capitalised, div, el, fill, iconButton, setText } from "../../common/dom.js";
import { download, textSource } from "../../common/files-and-clipboard.js";
import { dismissAll, messageOf, notify } from "../../common/notifications.js";
import { preferences } from "../../common/preferences.js";
import { drafts, modelName, runningText, setDraft, unrunDraft } from "../drafts.js";

/** @import { Explore } from "../explore.js" */
/** @import { Draft } from "../drafts.js" */

/**
 * @param {string} name
 * @param {Draft} [replacement]
 */
function discard(name, replacement) {
  const old = drafts().get(name);
  setDraft(name, replacement);
  notify(`Your edits of ${name} are discarded.`, { action: ["Bring them back", () => setDraft(name, old)] });
}

/** @param {Explore} explore */
export function modelEditor(explore) {
  const { session } = explore;
  const source = el("textarea", { rows: 16, wrap: "off", spellcheck: "false", "aria-label": "The model's file" });
  const fault = el("p", { class: "fault code", role: "alert" });
  const status = el("p", { class: "draft-status small", role: "status" });
  const gutter = el("div", { class: "gutter", "aria-hidden": "true" });
  const revert = button("Discard the edits", () => {
    const ran = drafts().get(name)?.ran;
    discard(name, ran && session.scene && ran === runningText(session.scene) ? { text: ran, ran } : undefined);
  });
  let name = "";

  /** @param {number | null} faulty */
  function number(faulty) {
    const numbers = source.value.split("\n").map((_, index) => index + 1);
    fill(gutter, ...numbers.map((line) => el("div", { class: line === faulty && "faulty" }, String(line))));
    gutter.scrollTop = source.scrollTop;
  }

  function showStatus() {
    const isRunning = !session.scene || source.value === runningText(session.scene);
    setText(status, isRunning ? "This is the text that runs." : "Not run yet. The board still runs other text.");
    status.classList.toggle("unrun", !isRunning);
    revert.hidden = isRunning;
  }

  function show() {
    const { scene } = session;
    if (!scene?.model) return;
    const text = unrunDraft(scene) ?? runningText(scene);
    name = modelName(scene);
    if (text !== source.value) {
      source.value = text;
      setText(fault, "");
      number(null);
    }
    showStatus();
  }

  /** @param {unknown} error */
  function showFault(error) {
    const line = error instanceof ServerError ? error.line : null;
    setText(fault, capitalised(messageOf(error).replace(`${name}.toml, `, "")));
    number(line);
    if (!line) return;
    const lines = source.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, own) => length + own.length + 1, 0);
    source.focus();
    source.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    source.scrollTo(0, line * parseFloat(getComputedStyle(source).lineHeight) - source.clientHeight / 2);
    fault.scrollIntoView({ block: "nearest" });
  }

  async function run() {
    const [own, ran] = [name, source.value];
    try {
      const { warnings } = await session.ask("runModelFile", { name: `${own}.toml`, ...textSource(ran) });
      dismissAll();
      warnings.forEach((/** @type {string} */ warning) => notify(warning));
    } catch (error) {
      return showFault(error);
    }
    const draft = drafts().get(own);
    if (draft) setDraft(own, { ...draft, ran });
    setText(fault, "");
    if (!preferences.calm) explore.run();
  }

  function saveFile() {
    download(`${name}.toml`, source.value);
    notify("The file has its own defaults, and not your sliders. A lab file, in the File panel, keeps both.");
  }

  source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));
  source.addEventListener("input", () => {
    setDraft(name, { ...drafts().get(name), text: source.value });
    number(null);
  });
  source.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  });
  session.on("scene", show);
  addEventListener("drafts", show);
  show();
  const save = button("Save the file", saveFile, { icon: "download" });
  const buttons = div("row", button("Run this file", run, { class: "primary" }), save, revert);
  return div("stack tight", div("source", gutter, source), fault, status, buttons);
}

/** @param {Explore} explore */
export function draftList(explore) {
  const list = el("ul", { class: "drafts stack tight" });
  const element = div("stack tight", el("h3", {}, "Your edited models"), list);
  const entry = (/** @type {[string, Draft]} */ [name, { text }]) => {
    const spec = { rule: `${name}.toml`, attachments: [{ name: `${name}.toml`, ...textSource(text) }] };
    const open = button(`Your ${name}`, () => explore.open({ spec }, true), { class: "grow" });
    const save = iconButton("download", `Save your ${name}`, () => download(`${name}.toml`, text));
    return el(
      "li",
      { class: "row" },
      open,
      save,
      iconButton("clear", `Discard your ${name}`, () => discard(name)),
    );
  };
  const show = () => {
    const { scene } = explore.session;
    const others = [...drafts()].filter(([name]) => !scene?.model || name !== modelName(scene));
    fill(list, ...others.map(entry));
    element.hidden = others.length === 0;
  };
  explore.session.on("scene", show);
  addEventListener("drafts", show);
  show();
  return element;
}
