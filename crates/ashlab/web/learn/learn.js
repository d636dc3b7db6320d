// Learn: the list of lessons, and one step of one at a time.

import { div, el, fill } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { browser, tab } from "../common/storage.js";
import { LessonBoard } from "./board.js";
import { lessonLinks, stepLinks } from "./contents.js";
import { ExerciseCard } from "./exercise.js";
import { finish, isFinished, onProgress, stepKey } from "./progress.js";
import { readingList } from "./reading-list.js";
import { withBold } from "./text.js";

/** @import { Course, Lesson } from "../protocol.js" */

export class Learn {
  #board = new LessonBoard();
  /** On a small screen it is a menu, and otherwise the styles always show it. */
  #contents = el("nav", { id: "lessons", class: "contents", "aria-label": "Lessons", popover: true });
  #menuButton = el(
    "button",
    { type: "button", class: "lessons-menu", popovertarget: "lessons" },
    icon("menu"),
    "Lessons",
  );
  #page = div("page");
  #current = "";
  /** Updates the marks of the step that is shown. */
  #markStep = () => {};

  /** @param {HTMLElement} root */
  static async load(root) {
    fill(root, el("p", { class: "muted waiting", role: "status" }, "Working out the lessons…"));
    const response = await fetch("lab/lessons.json");
    if (!response.ok) throw new Error(await response.text());
    return new Learn(root, await response.json());
  }

  /**
   * @param {HTMLElement} root
   * @param {Course} course
   */
  constructor(root, course) {
    this.course = course;
    fill(root, this.#contents, this.#page);
    this.#contents.addEventListener("click", () => this.#contents.togglePopover(false));
    onProgress(() => this.#markProgress());
  }

  /** @param {string[]} route */
  show(route) {
    const [id, number] = route[0] ? route : (tab.get("lesson") ?? browser.get("lesson") ?? []);
    const lesson = this.course.lessons.find((one) => one.id === id) ?? this.course.lessons[0];
    this.#current = id === "reading" ? id : lesson.id;
    if (id === "reading") {
      this.hide();
      tab.set("lesson", [id]);
      fill(this.#page, readingList(this.course, this.#menuButton));
    } else this.#showStep(lesson, lesson.steps[Number(number) - 1] ? Number(number) - 1 : 0);
    this.#markProgress();
    this.#page.scrollTo(0, 0);
    this.#page.querySelector("h2")?.focus({ preventScroll: true });
  }

  hide() {
    this.#board.hide();
  }

  #markProgress() {
    fill(this.#contents, ...lessonLinks(this.course.lessons, this.#current));
    this.#markStep();
  }

  /**
   * @param {Lesson} lesson
   * @param {number} index From 0.
   */
  #showStep(lesson, index) {
    const [{ id, title, steps }, { lessons }] = [lesson, this.course];
    const [step, key] = [steps[index], stepKey(id, index)];
    const following = lessons[lessons.indexOf(lesson) + 1];
    const afterLesson = following
      ? [following.id, `Next lesson: ${following.title}`]
      : ["reading", "What to read next"];
    const [href, words] = index + 1 < steps.length ? [stepKey(id, index + 1), "Next"] : afterLesson;
    const back = el("a", { href: `#learn/${stepKey(id, index - 1)}`, class: "button" }, icon("back"), "Back");
    const next = el("a", { href: `#learn/${href}`, class: "button" }, words, icon("step"));
    const marks = el("nav", { class: "step-marks", "aria-label": "Steps" });
    this.#markStep = () => {
      fill(marks, ...stepLinks(lesson, index));
      next.classList.toggle("primary", isFinished(key));
    };
    [tab, browser].forEach((store) => store.set("lesson", [id, index + 1]));
    this.#board.show(id, index, step);
    const text = div(
      "stack prose",
      div("row step-head", this.#menuButton, el("p", { class: "eyebrow grow" }, title), marks),
      el("h2", { tabindex: -1 }, step.heading),
      ...step.paragraphs.map((paragraph) => el("p", {}, ...withBold(paragraph))),
      step.task && new ExerciseCard(key, step.task, this.#board).element,
      div("row onward", index > 0 && back, next),
    );
    // It takes the focus, so that the board's keys work after a click anywhere in the step.
    const element = el("div", { class: "step", "data-kind": step.task?.kind, tabindex: -1 }, text, this.#board.element);
    element.addEventListener("keydown", (event) => this.#board.takeKey(event));
    fill(this.#page, element);
    if (!step.task) finish(key);
  }
}
