// The models: a list of those built in, and the sliders and the file of the one that is open.

import { button, capitalised, div, el, fill, setText, smallPrint } from "../../common/dom.js";
import { ServerError } from "../../common/connection.js";
import { showError, messageOf } from "../../common/notifications.js";
import { preferences } from "../../common/preferences.js";
import { browser } from "../../common/storage.js";
import { download, textSource } from "../../common/files-and-clipboard.js";
import { latestOnly } from "../../lab/session.js";
import { catalogue } from "../fetch-catalogue.js";

/** @import { Explore } from "../explore.js" */
/** @import { ModelEntry, Parameter, Scene } from "../../protocol.js" */

const NOTCHES = 200;

/**
 * A slider's ends and step. A missing limit is derived from the value. The text box takes any number.
 * @param {Parameter} parameter
 */
function range({ values: [value], min, max }) {
  const reach = Math.abs(value) * 4 || (max === null ? 100 : 1);
  const [low, high] = [min ?? Math.min(0, -reach * Math.sign(-value)), max ?? Math.max(min ?? 0, 0) + reach];
  const step =
    Number.isInteger(value) && high - low > 10 ? 1 : 10 ** Math.floor(Math.log10((high - low || 1) / NOTCHES));
  return { min: low, max: high, step };
}

/**
 * @param {Parameter} parameter
 * @param {(change: { value: string, continues: boolean }) => unknown} set
 */
function control(parameter, set) {
  const { name, isList, about } = parameter;
  const box = el("input", {
    id: `parameter-${name}`,
    inputmode: isList ? null : "decimal",
    oninput: () => (isTyping = true),
    onblur: () => (isTyping = false),
    onchange: () => {
      isTyping = false;
      set({ value: box.value, continues: false });
    },
  });
  const slider = isList ? null : el("input", { type: "range", ...range(parameter), "aria-label": `${name} slider` });
  let [isSliding, isTyping] = [false, false];
  slider?.addEventListener("input", () => {
    set({ value: (box.value = slider.value), continues: isSliding });
    isSliding = true;
  });
  slider?.addEventListener("change", () => (isSliding = false));
  return {
    element: el(
      "div",
      { class: isList ? "parameter list" : "parameter" },
      el("label", { for: box.id }, name.replaceAll("_", " ")),
      slider,
      box,
      about && el("small", {}, about),
    ),
    /** @param {Parameter} now */
    show({ values }) {
      // The answer to an earlier change must not undo the one that is being made.
      if (isSliding || isTyping) return;
      box.value = values.join(", ");
      if (slider) slider.value = box.value;
    },
  };
}

/**
 * @param {Explore} explore
 * @param {Scene} scene
 */
function editor({ session }, { model, rule }) {
  const draft = browser.get("draft");
  const source = el("textarea", { rows: 16, wrap: "off", spellcheck: "false", "aria-label": "The model's file" });
  const fault = el("p", { class: "fault code", role: "alert" });
  const gutter = el("div", { class: "gutter", "aria-hidden": "true" });
  const name = `${rule.replace(/\.toml$/, "")}.toml`;
  source.value = draft?.of === model ? draft.text : model;

  /** @param {number | null} faulty */
  function number(faulty) {
    const numbers = source.value.split("\n").map((_, index) => index + 1);
    fill(gutter, ...numbers.map((line) => el("div", { class: line === faulty && "faulty" }, String(line))));
    gutter.scrollTop = source.scrollTop;
  }

  async function apply() {
    try {
      const attachments = [{ name, ...textSource(source.value) }];
      await session.open({ spec: { rule: name, attachments }, seed: session.scene?.seed });
      setText(fault, "");
      if (!preferences.calm) session.run();
    } catch (error) {
      const line = error instanceof ServerError ? error.line : null;
      setText(fault, capitalised(messageOf(error).replace(`${name}, `, "")));
      number(line);
      if (!line) return;
      const lines = source.value.split("\n");
      const start = lines.slice(0, line - 1).reduce((length, own) => length + own.length + 1, 0);
      source.focus();
      source.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
      source.scrollTo(0, (line - 6) * parseFloat(getComputedStyle(source).lineHeight));
      fault.scrollIntoView({ block: "nearest" });
    }
  }

  source.onscroll = () => (gutter.scrollTop = source.scrollTop);
  source.oninput = () => {
    browser.set("draft", { of: model, text: source.value });
    number(null);
  };
  source.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && apply();
  number(null);
  const run = button("Run this file", apply, { class: "primary" });
  const save = button("Save", () => download(name, source.value), { icon: "download" });
  return [div("source", gutter, source), fault, div("row", run, save)];
}

/** @param {Explore} explore */
export function modelPanel(explore) {
  const { session } = explore;
  const own = div("stack");
  const list = el("ul", { class: "models" });
  const file = div("stack tight");
  const editing = el("details", {}, el("summary", {}, "Edit the model"), file);
  const element = div("stack", own, editing, el("h3", {}, "Built-in models"), list);
  /** @type {ReturnType<typeof control>[]} */
  let controls = [];
  /** @type {string | null | undefined} */
  let built;

  // Each change waits for the frame that shows the one before, so that a drag builds up no backlog.
  let queue = Promise.resolve();
  const enqueue = (/** @type {() => Promise<unknown>} */ work) =>
    (queue = queue.then(work).then(() => session.caughtUp()));
  const setter = (/** @type {string} */ name) =>
    latestOnly((/** @type {{ value: string, continues: boolean }} */ { value, continues }) =>
      enqueue(async () => {
        if ((await session.act("change", { spec: { set: [`${name}=${value}`] }, continues })) === undefined) show();
      }),
    );
  const restart = (/** @type {string | undefined} */ seed) =>
    enqueue(() => explore.open({ keepsRule: true, keepsGrid: true, seed }, true));

  function show() {
    const { scene } = session;
    if (scene && scene.model !== built) {
      built = scene.model;
      controls = scene.parameters.map((parameter) => control(parameter, setter(parameter.name)));
      const starts = div(
        "row",
        button("Restart", () => restart(session.scene?.seed), { icon: "rewind" }),
        button("New seed", () => restart(undefined), { icon: "random" }),
      );
      const heading = [el("h2", {}, scene.rule), el("p", { class: "muted" }, scene.about), scene.hasOwnStart && starts];
      const note = smallPrint("Changes act at once. One that shapes only the start restarts the model.");
      fill(own, ...heading, ...controls.map((one) => one.element), scene.hasOwnStart && controls.length > 0 && note);
      fill(file, ...(scene.model ? editor(explore, scene) : []));
    }
    own.hidden = editing.hidden = !scene?.model;
    if (scene?.model) scene.parameters.forEach((parameter, index) => controls[index].show(parameter));
  }

  /** @param {ModelEntry} model */
  function tile({ name, about }) {
    const open = async () => {
      session.setSpeed(Math.min(session.speed, 4));
      if (await explore.open({ spec: { rule: name } }, true)) element.parentElement?.scrollTo(0, 0);
    };
    const label = [el("b", {}, name), el("small", {}, about)];
    return el("li", {}, el("button", { type: "button", class: "tile", onclick: open }, ...label));
  }

  session.on("scene", show);
  show();
  catalogue().then(({ models }) => fill(list, ...models.map(tile)), showError);
  return element;
}
