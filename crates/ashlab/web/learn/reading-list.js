// The reading list, with a search and BibTeX.

import { button, div, el, fill, iconButton, matching, select, setText, smallPrint } from "../common/dom.js";
import { copyText, download } from "../common/files-and-clipboard.js";

/** @import { Reference } from "../protocol.js" */

/** @param {Reference} source */
function entry({ title, link, authors, year, where, note, bibtex }) {
  const heading = el("b", {}, link ? el("a", { href: link, target: "_blank", rel: "noreferrer" }, title) : title);
  const details = smallPrint([authors, where, year].filter(Boolean).join(" · "));
  const copy = iconButton("copy", `Copy BibTeX for ${title}`, () => copyText(bibtex, "The entry"));
  return el("li", {}, div("grow", heading, details, el("p", {}, note)), copy);
}

/** @param {Reference[]} sources */
export function readingList(sources) {
  const topics = [...new Set(sources.map(({ topic }) => topic))];
  const search = el("input", { type: "search", placeholder: "Author, title or word", oninput: list });
  search.setAttribute("aria-label", "Search the reading list");
  const chosen = select({ "": "All topics", ...Object.fromEntries(topics.map((topic) => [topic, topic])) }, list);
  const [groups, count] = [div("stack"), el("p", { class: "muted small", role: "status" })];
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
  const bibliography = () => shown.map(({ bibtex }) => `${bibtex.trim()}\n`).join("\n");
  const save = button("Save as BibTeX", () => download("life.bib", bibliography()), { icon: "download" });
  const heading = el("h2", { tabindex: -1 }, "Reading list");
  return div("stack prose reading", heading, div("filters", search, chosen, save), count, groups);
}
