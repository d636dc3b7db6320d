// Which steps are finished. All tabs share the list, so it is read again before each use.

import { browser } from "../common/storage.js";

/** Each as `LESSON/STEP`. It also serves where storage is forbidden. @type {Set<string>} */
const finished = new Set();
/** @type {(() => void)[]} */
const listeners = [];

function read() {
  const stored = browser.get("learnt");
  if (Array.isArray(stored)) stored.forEach((step) => finished.add(step));
  return finished;
}

/**
 * @param {string} lesson
 * @param {number} step From 0.
 */
export function stepKey(lesson, step) {
  return `${lesson}/${step + 1}`;
}

/** @param {string} key */
export function isFinished(key) {
  return read().has(key);
}

/** @param {string} key */
export function finish(key) {
  browser.set("learnt", [...read().add(key)]);
  listeners.forEach((listener) => listener());
}

/**
 * Listens for steps that are finished in this tab or in another.
 * @param {() => void} listener
 */
export function onProgress(listener) {
  listeners.push(listener);
  addEventListener("storage", ({ key }) => key === "ashlab.learnt" && listener());
}
