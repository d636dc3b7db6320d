// Edited model files, by the model's name. A tab prefers its own, and the browser keeps the latest of each name.

import { browser, tab } from "../common/storage.js";

/** @import { Scene } from "../protocol.js" */

/** @typedef {{ text: string, ran?: string }} Draft `ran` is the last of its texts that was run. */

/**
 * @param {typeof tab} store
 * @returns {[string, Draft][]}
 */
function entries(store) {
  return [store.get("drafts")].flat().filter((entry) => typeof entry?.[1]?.text === "string");
}

/** Those of this tab. They do not depend on storage, which may be full or forbidden. */
const own = new Map(entries(tab));

export function drafts() {
  return new Map([...entries(browser), ...own]);
}

/**
 * @param {string} name
 * @param {Draft | undefined} draft
 */
export function setDraft(name, draft) {
  const others = entries(browser).filter(([other]) => other !== name);
  browser.set("drafts", draft ? [...others, [name, draft]] : others);
  if (draft) own.set(name, draft);
  else own.delete(name);
  tab.set("drafts", [...own]);
  dispatchEvent(new Event("drafts"));
}

/** @param {Scene} scene */
export function modelName({ rule }) {
  return rule.replace(/\.toml$/, "");
}

/**
 * The text that runs, with the line ends that a text box gives.
 * @param {Scene} scene
 */
export function runningText({ model }) {
  return (model ?? "").replace(/\r\n?/g, "\n");
}

/**
 * What the editor has for this model, if it is not what runs.
 * @param {Scene | undefined} scene
 */
export function unrunDraft(scene) {
  const text = scene?.model ? drafts().get(modelName(scene))?.text : undefined;
  return scene && text !== runningText(scene) ? text : undefined;
}

/**
 * Takes a draft that came with a document. A different one of the same name is kept under another.
 * @param {string} name
 * @param {string} text
 */
export function adoptDraft(name, text) {
  const all = drafts();
  const old = all.get(name);
  if (old?.text === text) return;
  let number = 2;
  while (all.has(`${name}-${number}`)) number++;
  if (old) setDraft(`${name}-${number}`, old);
  setDraft(name, { text });
}

/**
 * Version 1 kept one draft, with the text that it was edited from and no name.
 * @param {Scene} scene
 */
export function adoptVersion1Draft(scene) {
  const draft = browser.get("draft");
  if (typeof draft?.text !== "string") return;
  adoptDraft(draft.of === scene.model ? modelName(scene) : "draft", draft.text);
  browser.set("draft", null);
}
