// Learn: the list of lessons, and one step of one at a time.

import { div, el, fill } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { browser } from "../common/storage.js";
import { LessonBoard } from "./board.js";
import { readingList } from "./reading-list.js";
import { exerciseCard } from "./exercise.js";

/** @import { Course, Lesson } from "../protocol.js" */

/** @param {string} text In which **bold** is the only markup. */
function paragraph(text) {
  return el("p", {}, ...text.split("**").map((part, index) => (index % 2 ? el("b", {}, part) : part)));
}

export class Learn {
  #board = new LessonBoard();
  #contents = el("nav", { class: "contents", "aria-label": "Lessons" });
  #page = div("page");
  /** Each as `LESSON/STEP`. @type {Set<string>} */
  #done = new Set(browser.get("learnt"));
  #current = "";

  /** @param {HTMLElement} root */
  static async load(root) {
    fill(root, el("p", { class: "muted waiting", role: "status" }, "Working out the lessons…"));
    const response = await fetch("/lab/lessons.json");
    if (!response.ok) throw new Error(await response.text());
    return new Learn(root, await response.json());
  }

  /**
   * @param {HTMLElement} root
   * @param {Course} course
   */
  constructor(root, course) {
    this.root = root;
    this.course = course;
    fill(root, this.#contents, this.#page);
  }

  /** @param {string[]} route */
  show(route) {
    const [{ lessons, reading }, [id, number]] = [this.course, route[0] ? route : (browser.get("lesson") ?? [])];
    const lesson = lessons.find((one) => one.id === id) ?? lessons[0];
    this.#current = id === "reading" ? id : lesson.id;
    this.#board.session.isShown = id !== "reading";
    if (id === "reading") fill(this.#page, readingList(reading));
    else this.#showStep(lesson, lesson.steps[Number(number) - 1] ? Number(number) : 1);
    this.#list();
    [this.root, this.#page].forEach((scroller) => scroller.scrollTo(0, 0));
    this.#contents.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
    this.#page.querySelector("h2")?.focus({ preventScroll: true });
  }

  hide() {
    this.#board.session.isShown = false;
  }

  /** @param {Lesson} lesson */
  #isFinished({ id, steps }) {
    return steps.every((_, index) => this.#done.has(`${id}/${index + 1}`));
  }

  #list() {
    const link = (/** @type {string} */ id, /** @type {Node[]} */ ...content) =>
      el("a", { href: `#learn/${id}`, "aria-current": id === this.#current && "page" }, ...content);
    const entry = (/** @type {Lesson} */ lesson, /** @type {number} */ index) => {
      const mark = this.#isFinished(lesson)
        ? el("span", { class: "mark finished", role: "img", "aria-label": "Finished" }, icon("check"))
        : el("span", { class: "mark" }, String(index + 1));
      return link(lesson.id, mark, el("span", {}, lesson.title));
    };
    const iconMark = (/** @type {string} */ name) => el("span", { class: "mark" }, icon(name));
    const reading = link("reading", iconMark("search"), el("span", {}, "Reading list"));
    const pdf = { href: "/lab/guide.pdf", download: "ashlab-guide.pdf" };
    const guide = el("a", pdf, iconMark("download"), "The guide, as a PDF");
    fill(this.#contents, ...this.course.lessons.map(entry), el("hr"), reading, guide);
  }

  /**
   * @param {Lesson} lesson
   * @param {number} number From 1.
   */
  #showStep(lesson, number) {
    const [{ id, steps }, { lessons }] = [lesson, this.course];
    const { heading, paragraphs, boards, task } = steps[number - 1];
    const following = lessons[lessons.indexOf(lesson) + 1];
    const afterLesson = following
      ? [following.id, `Next lesson: ${following.title}`]
      : ["reading", "What to read next"];
    const [href, words] = number < steps.length ? [`${id}/${number + 1}`, "Next"] : afterLesson;
    const back = el("a", { href: `#learn/${id}/${number - 1}`, class: "button large" }, icon("back"), "Back");
    const next = el("a", { href: `#learn/${href}`, class: "button large" }, words, icon("step"));
    const finish = () => {
      browser.set("learnt", [...this.#done.add(`${id}/${number}`)]);
      next.classList.add("primary");
      this.#list();
    };
    browser.set("lesson", [id, number]);
    this.#board.show(boards, task);
    const text = div(
      "stack prose",
      el("p", { class: "eyebrow" }, `${lesson.title} · ${number} of ${steps.length}`),
      el("h2", { tabindex: -1 }, heading),
      ...paragraphs.map(paragraph),
      task && exerciseCard(task, this.#board, finish),
      div("row", number > 1 && back, next),
    );
    fill(this.#page, div("step", text, this.#board.element));
    if (!task) finish();
  }
}
