// The reading list, with a search and BibTeX.

import { button, div, el, fill, iconButton, matching, select, setText, smallPrint } from "../common/dom.js";
import { copyText, download } from "../common/files-and-clipboard.js";
import { tab } from "../common/storage.js";

/** @import { Course, Reference } from "../protocol.js" */

/**
 * @param {Reference} source
 * @param {string} bibtex
 */
function entry({ title, link, authors, year, where, note }, bibtex) {
  const heading = el("b", {}, link ? el("a", { href: link, target: "_blank", rel: "noreferrer" }, title) : title);
  const details = smallPrint([authors, where, year].filter(Boolean).join(" · "));
  const copy = iconButton("copy", `Copy BibTeX for ${title}`, () => copyText(bibtex, "The entry"));
  return el("li", {}, div("grow", heading, details, el("p", {}, note)), copy);
}

/**
 * @param {Course} course
 * @param {HTMLElement} menuButton
 */
export function readingList({ reading: sources, preamble }, menuButton) {
  const bibtexOf = (/** @type {Reference[]} */ entries) =>
    [preamble, ...entries.map(({ bibtex }) => bibtex)].map((part) => `${part}\n`).join("\n");
  const topics = [...new Set(sources.map(({ topic }) => topic))];
  const search = el("input", { type: "search", placeholder: "Author, title or word", oninput: list });
  search.setAttribute("aria-label", "Search the reading list");
  const chosen = select({ "": "All topics", ...Object.fromEntries(topics.map((topic) => [topic, topic])) }, list);
  const [groups, count] = [div("stack"), el("p", { class: "muted small", role: "status" })];
  let shown = sources;
  const save = button("Save as BibTeX", () => download("life.bib", bibtexOf(shown)), { icon: "download" });
  chosen.ariaLabel = "Topic";
  const kept = tab.get("reading-search");
  [search.value, chosen.value] = [kept?.words ?? "", topics.includes(kept?.topic) ? kept.topic : ""];

  function list() {
    tab.set("reading-search", { words: search.value, topic: chosen.value });
    const fits = matching(search.value);
    shown = sources.filter(
      ({ topic, authors, title, year, where, note }) =>
        [topic, ""].includes(chosen.value) && fits([topic, authors, title, year, where, note]),
    );
    const group = (/** @type {string} */ topic) => {
      const own = shown.filter((source) => source.topic === topic);
      const entries = own.map((source) => entry(source, bibtexOf([source])));
      return own.length > 0 && el("div", {}, el("h3", { class: "eyebrow" }, topic), el("ul", {}, ...entries));
    };
    fill(groups, ...topics.map(group));
    setText(count, `${shown.length} of ${sources.length} sources`);
    save.disabled = shown.length === 0;
  }

  list();
  const heading = el("h2", { tabindex: -1 }, "Reading list");
  return div(
    "stack prose reading",
    div("row", menuButton, heading),
    div("filters", search, chosen, save),
    count,
    groups,
  );
}
