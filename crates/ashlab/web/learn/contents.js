// The links to the lessons and to a lesson's steps, with a mark on those that are finished.

import { el } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { isFinished, stepKey } from "./progress.js";

/** @import { Lesson } from "../protocol.js" */

/**
 * @param {number} index
 * @param {boolean} isDone
 */
function mark(index, isDone) {
  if (!isDone) return el("span", { class: "mark" }, String(index + 1));
  return el("span", { class: "mark finished", role: "img", "aria-label": "Finished" }, icon("check"));
}

/**
 * @param {Lesson[]} lessons
 * @param {string} current
 */
export function lessonLinks(lessons, current) {
  const link = (/** @type {string} */ id, /** @type {(Node | false)[]} */ ...content) =>
    el("a", { href: `#learn/${id}`, "aria-current": id === current && "page" }, ...content);
  const links = lessons.map(({ id, title, steps }, index) => {
    const done = steps.filter((_, step) => isFinished(stepKey(id, step))).length;
    const share = done > 0 && done < steps.length && el("small", { class: "muted" }, `${done} of ${steps.length}`);
    return link(id, mark(index, done === steps.length), el("span", { class: "grow" }, title), share);
  });
  const iconMark = (/** @type {string} */ name) => el("span", { class: "mark" }, icon(name));
  const reading = link("reading", iconMark("search"), el("span", {}, "Reading list"));
  const pdf = { href: "lab/guide.pdf", download: "ashlab-guide.pdf" };
  return [...links, el("hr"), reading, el("a", pdf, iconMark("download"), "The guide, as a PDF")];
}

/**
 * @param {Lesson} lesson
 * @param {number} current From 0.
 */
export function stepLinks({ id, steps }, current) {
  return steps.map(({ heading }, index) => {
    const [key, isDone] = [stepKey(id, index), isFinished(stepKey(id, index))];
    const label = `Step ${index + 1}${isDone ? ", finished" : ""}`;
    const attributes = { href: `#learn/${key}`, "aria-label": label, "aria-current": index === current && "step" };
    return el("a", { ...attributes, title: heading }, mark(index, isDone));
  });
}
