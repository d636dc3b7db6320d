// The reading list, with a search and BibTeX.

import { button, el, fill, iconButton, matching, setText, select } from "../common/dom.js";
import { copyText, download } from "../common/files-and-clipboard.js";

/** @import { Reference } from "../protocol.js" */

/** @param {Reference} source */
function entry({ title, link, authors, year, where, note, bibtex }) {
  return el(
    "li",
    {},
    el(
      "div",
      { class: "grow" },
      el("b", {}, link ? el("a", { href: link, target: "_blank", rel: "noreferrer" }, title) : title),
      el("p", { class: "muted small" }, [authors, where, year].filter(Boolean).join(" · ")),
      el("p", {}, note),
    ),
    iconButton("copy", `Copy BibTeX for ${title}`, () => copyText(bibtex, "The entry")),
  );
}

/** @param {Reference[]} sources */
export function readingList(sources) {
  const topics = [...new Set(sources.map(({ topic }) => topic))];
  const search = el("input", {
    type: "search",
    placeholder: "Author, title or word",
    "aria-label": "Search the reading list",
    oninput: list,
  });
  const chosen = select(
    [["", "All topics"], ...topics.map((topic) => /** @type {[string, string]} */ ([topic, topic]))],
    list,
  );
  const [groups, count] = [el("div", { class: "stack" }), el("p", { class: "muted small", role: "status" })];
  let shown = sources;
  chosen.ariaLabel = "Topic";

  function list() {
    const fits = matching(search.value);
    shown = sources.filter(
      ({ topic, authors, title, year, where, note }) =>
        [topic, ""].includes(chosen.value) && fits([topic, authors, title, year, where, note]),
    );
    const group = (/** @type {string} */ topic) => {
      const own = shown.filter((source) => source.topic === topic);
      return own.length > 0 && el("div", {}, el("h3", { class: "eyebrow" }, topic), el("ul", {}, ...own.map(entry)));
    };
    fill(groups, ...topics.map(group));
    setText(count, `${shown.length} of ${sources.length} sources`);
  }

  list();
  const save = button(
    "Save as BibTeX",
    () => download("life.bib", shown.map(({ bibtex }) => `${bibtex.trim()}\n`).join("\n")),
    { icon: "download" },
  );
  return el(
    "div",
    { class: "stack prose reading" },
    el("h2", { tabindex: -1 }, "Reading list"),
    el("div", { class: "filters" }, search, chosen, save),
    count,
    groups,
  );
}
