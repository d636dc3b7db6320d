// The Pattern panel: the open pattern's notes, and its identification.

import { button, capitalised, div, el, fill } from "../../common/dom.js";
import { copyText } from "../../common/files-and-clipboard.js";
import { notify, messageOf } from "../../common/notifications.js";
import { formatBrief, formatCount } from "../../common/numbers.js";
import { thumbnail } from "../../lab/colours.js";

/** @import { Explore } from "../explore.js" */
/** @import { Identification, ObjectCount, Scene, StartSpec } from "../../protocol.js" */

/** @type {Record<string, Partial<StartSpec>>} */
const SUGGESTIONS = {
  "A random soup": { soup: { density: 0.35 }, grid: "torus:240x160" },
  "Two colours": { soup: { density: 0.5 }, grid: "torus:96x64", rule: "p2life" },
  Acorn: { source: { named: "acorn" } },
  "A knightship": { source: { named: "sir-robin" } },
  "Star Wars": { soup: { density: 0.3 }, grid: "torus:240x160", rule: "Star Wars" },
  "An epidemic": { rule: "sir" },
  "An empty board": {},
};

/** @param {[string, unknown][]} facts Those with no value are left out. */
function table(facts) {
  const rows = facts
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, String(value))]);
  return el("dl", { class: "facts" }, ...rows);
}

/** @param {Scene} scene */
function title({ name, model, rule, isEdited }) {
  return name ? `${name}${isEdited ? " (edited)" : ""}` : model ? rule : "Untitled";
}

const MAX_CIRCUITS = 4;

/** @param {string[]} lines One on the circuit, and one on each input and output. */
function circuit([summary, ...ports]) {
  return el(
    "div",
    {},
    el("b", {}, summary.replace(/^s/, "S")),
    ...ports.map((port) => el("p", { class: "small" }, port)),
  );
}

/** @param {Identification} identity */
function report(identity) {
  const { min_population: min, max_population: max, kind, generation: from } = identity;
  const object = (/** @type {ObjectCount} */ { label, count, picture }) =>
    el("li", {}, thumbnail(picture, 36), el("span", {}, label), el("b", {}, `× ${formatCount(count)}`));
  const summary =
    kind === "unknown"
      ? capitalised(identity.summary)
      : identity.summary.split(":")[0].replace(/^(?!c\/)./, capitalised);
  return [
    identity.name && el("h3", {}, capitalised(identity.name.replace(/(?<=[a-z]{2})-(?=[a-z])/g, " "))),
    el("p", {}, `${from === "0" ? summary : summary.replace(/at generation ([\d,]+)/g, "after $1 more generations")}.`),
    table([
      ["From", from !== "0" && `generation ${formatCount(from)}`],
      ["Cells", min && max && (min === max ? formatCount(min) : `${formatCount(min)} to ${formatCount(max)}`)],
      ["Box", identity.width && `${identity.width} × ${identity.height}`],
      ["Heat", identity.heat && formatBrief(identity.heat)],
      ["Volatility", identity.volatility && formatBrief(identity.volatility)],
      ["Symmetry", identity.symmetry],
      ["apgcode", (identity.apgcode ?? "").length < 200 && identity.apgcode],
      ["Rules", identity.min_rule && `${identity.min_rule} to ${identity.max_rule}`],
    ]),
    ...identity.circuitWords.slice(0, MAX_CIRCUITS).map(circuit),
    identity.form !== "strict" &&
      identity.shown.length > 0 &&
      el("ul", { class: "objects" }, ...identity.shown.map(object)),
    kind !== "unknown" && button("Copy a LifeWiki infobox", () => copyText(identity.infobox, "The infobox")),
  ];
}

export class PatternPanel {
  #about = div("stack");
  #identity = el("div", { class: "identity card stack tight", role: "status" });
  #asked = 0;

  /** @param {Explore} explore */
  constructor(explore) {
    const { session, editor } = (this.explore = explore);
    const identify = button("Identify the pattern", () => this.identify(), { icon: "search" });
    const tip =
      "Choose the pencil to draw on the board. Paste RLE, or drop a file here. Scroll to zoom, and drag with the right button to move.";
    const suggestions = Object.entries(SUGGESTIONS).map(([words, spec]) =>
      button(words, () => explore.open({ spec }, Object.keys(spec).length > 0)),
    );
    this.element = div(
      "stack",
      this.#about,
      identify,
      this.#identity,
      el("h3", {}, "Or try"),
      div("row suggestions", ...suggestions),
      el("p", { class: "muted small for-keyboards" }, tip),
    );
    for (const event of /** @type {const} */ (["opened", "edited"])) {
      session.on(event, () => {
        this.#asked++;
        fill(this.#identity);
      });
    }
    session.on("refresh", () => {
      const label = editor.selection ? "Identify the selection" : "Identify the pattern";
      if (identify.lastChild && identify.textContent !== label) identify.lastChild.textContent = label;
    });
    session.on("scene", ({ timelines: [{ scene }] }) => {
      const comments = scene.about || scene.comments.join("\n");
      fill(
        this.#about,
        el("h2", {}, title(scene)),
        comments && el("p", { class: "comments", tabindex: 0 }, comments),
        table([
          ["Rule", scene.rule],
          ["Grid", scene.grid],
          ["Order", scene.update !== "sync" && scene.update],
          ["Seed", scene.seed],
        ]),
      );
    });
  }

  /** Identifies the selection or the whole pattern. Returns null if that fails. */
  async identify() {
    const [{ session, editor, tabs }, number] = [this.explore, ++this.#asked];
    tabs.choose("Pattern");
    const cancel = button("Cancel", () => session.act("stop"));
    fill(this.#identity, div("row", el("span", { class: "grow" }, "Looking…"), cancel));
    this.#identity.scrollIntoView({ block: "nearest" });
    const identity = await session.connection.ask("task", { identify: editor.scope }).catch(messageOf);
    if (number !== this.#asked) return null;
    if (typeof identity === "string") fill(this.#identity, el("p", { class: "fault" }, capitalised(identity)));
    else fill(this.#identity, ...(identity ? report(identity) : []));
    this.#identity.scrollIntoView({ block: "nearest" });
    return identity?.kind ? identity : null;
  }

  get isFollowing() {
    const { boardView } = this.explore;
    return boardView.keepsFitted || boardView.camera.drift.some(Boolean);
  }

  /** Moves the camera with a ship or a puffer, and keeps any other pattern in view. */
  async toggleFollowing() {
    const { session, boardView, editor } = this.explore;
    if (this.isFollowing) return boardView.moveCamera((camera) => camera.follow([0, 0]));
    const [selection, generation] = [editor.selection, boardView.camera.generation];
    const area = selection ?? session.frame?.timelines[0].extent;
    if (!selection) boardView.keepsFitted = true;
    session.refresh();
    if (!area || session.frame?.timelines[0].gridArea) return;
    const identity = await this.identify();
    if (identity?.dx || identity?.dy) {
      const drift = [identity.dx / identity.period, identity.dy / identity.period];
      const [x, y] = [0, 1].map((axis) => area[axis] + area[axis + 2] / 2 - drift[axis] * generation);
      boardView.moveCamera((camera) => Object.assign(camera, { drift, origin: [x, y] }));
      editor.select(null);
    } else if (selection && identity) notify("The selection does not travel, so there is nothing to follow.");
  }
}
