// Choosing a game.

import { button, div, el, field, form, select, setText, smallPrint } from "../common/dom.js";
import { browser } from "../common/storage.js";
import { runsInBrowser } from "../common/transport.js";
import { chooseFile } from "../common/files-and-clipboard.js";
import { Board } from "./board.js";
import { pasteBox } from "./by-link.js";
import { whileBusy } from "./double-tap.js";
import { TOP_LEVEL, nextLevel, standingInWords } from "./ladder.js";
import { MODES } from "./rules.js";
import { faultOf } from "./status.js";

/** @import { Play } from "./play.js" */

const MAX_RECORD_BYTES = 100_000;

/** Six cells by four, for each mode's card. */
const MINIATURES = {
  duel: ".O...X..O.X.OOO.XX......",
  coexist: "......OO..XXOO..XX......",
  golad: "..X....OXO...O.X....X...",
  watch: "O..X.O.XO...O..OX..X..X.",
};

const OPPONENTS = {
  ladder: "The ladder",
  easy: "Easy bot",
  medium: "Medium bot",
  hard: "Hard bot",
  expert: "Expert bot",
  strategy: "A strategy",
  screen: "Someone at this screen",
};

const STRATEGIES = {
  attack: "Attack: destroys your tokens",
  defend: "Defend: keeps still and apart",
  build: "Build: grows, and ignores you",
  mirror: "Mirror: copies your move",
  cooperate: "Cooperate: helps the smaller side",
  retaliate: "Retaliate: cooperates until you attack",
};

const SETTING_LABELS = {
  grid: "Board",
  turns: "Turns",
  budget: "Cells in a move",
  generations: "Generations after a move",
  handicap: "Handicap",
};

/**
 * @param {string} legend
 * @param {string} name
 * @param {Record<string, string | Node[]>} options The label of each value.
 * @param {string} chosen
 */
function choices(legend, name, options, chosen) {
  const labels = Object.entries(options).map(([value, content]) => {
    const radio = el("input", { type: "radio", name, value, checked: value === chosen });
    return el("label", { class: "choice" }, radio, ...[content].flat());
  });
  return el("fieldset", {}, el("legend", {}, legend), div(`choices of-${name}`, ...labels));
}

/**
 * @param {Play} play
 * @param {HTMLElement} matchList
 */
export function lobby(play, matchList) {
  const last = browser.get("proposal") ?? { mode: "duel", opponent: "ladder", side: "white" };
  const name = el("input", { maxlength: 24, value: browser.get("name"), autocomplete: "nickname" });
  const levels = Array.from({ length: TOP_LEVEL }, (_, below) => [`level:${below + 1}`, `Level ${below + 1}`]);
  /** The bots of the opponents that stand for several. @type {Record<string, HTMLSelectElement>} */
  const bots = { ladder: select(Object.fromEntries(levels)), strategy: select(STRATEGIES) };
  bots.ladder.value = `level:${nextLevel()}`;
  const quick = el("input", { type: "checkbox" });
  const start = select({
    "": "Usual",
    mirrored: "Mirrored",
    scattered: "Scattered",
    mixed: "Mixed",
    placed: "Placed by the players",
  });
  const settings = {
    grid: select({
      "": "18 × 16",
      "box:12x12": "12 × 12, for small screens",
      "box:24x24": "24 × 24",
      "torus:18x16": "18 × 16, edges joined",
    }),
    turns: el("input", { type: "number", min: 1, max: 500, placeholder: "usual" }),
    budget: el("input", { type: "number", min: 1, max: 8, placeholder: "usual" }),
    generations: el("input", { type: "number", min: 1, max: 10, placeholder: "usual" }),
    handicap: select({
      "": "None",
      "white:10": "White: 10 turns of one more cell",
      "black:10": "Black: 10 turns of one more cell",
    }),
  };

  const labelled = Object.entries(settings).map(([key, control]) => ({
    label: SETTING_LABELS[/** @type {keyof settings} */ (key)],
    control,
  }));
  const fields = labelled.map(({ label, control }) => field(label, control));
  const more = el("details", {}, el("summary", {}, "More settings"), div("settings", field("Start", start), ...fields));
  const submit = el("button", { class: "primary large" }, "Start the game");
  const fault = el("p", { class: "fault", role: "alert" });

  /** @param {string} words */
  function showFault(words) {
    setText(fault, words);
    fault.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} request
   * @param {unknown} body
   */
  function begin(request, body) {
    browser.set("name", name.value);
    setText(fault, "");
    const create = async () => {
      await play.sendHello();
      const id = await play.connection.ask(request, body);
      if (proposal.offsetParent) location.hash = `#play/${id}`;
    };
    whileBusy(submit, create).catch((error) => showFault(faultOf(error)));
  }

  function propose() {
    const invalid = labelled.find(({ control }) => !control.checkValidity());
    labelled.forEach(({ control }) => control.setAttribute("aria-invalid", String(control === invalid?.control)));
    if (invalid) {
      const { min, max } = /** @type {HTMLInputElement} */ (invalid.control);
      more.open = true;
      invalid.control.focus();
      return showFault(`“${invalid.label}” must be a whole number from ${min} to ${max}, or empty for the usual.`);
    }
    const chosen = Object.fromEntries(new FormData(proposal));
    const given = Object.entries(settings).flatMap(([key, { value, disabled }]) =>
      value && !disabled ? [[key, value]] : [],
    );
    browser.set("proposal", chosen);
    begin("create", {
      ...chosen,
      opponent: bots[String(chosen.opponent)]?.value ?? chosen.opponent,
      quick: quick.checked,
      start: start.value || null,
      settings: Object.fromEntries(given),
    });
  }

  const cards = Object.entries(MODES).map(([key, { title, gist }]) => {
    const miniature = Board.miniature(MINIATURES[/** @type {keyof MODES} */ (key)], 6);
    return [key, [miniature, el("b", {}, title), el("small", {}, gist)]];
  });
  // With no server, the moves themselves travel as links.
  const offered = { ...OPPONENTS, [runsInBrowser("play") ? "link" : "friend"]: "A friend, by link" };
  const opponents = choices("With", "opponent", offered, last.opponent in offered ? last.opponent : "ladder");
  const ladder = div("row ends seat", field("Level", bots.ladder), smallPrint(standingInWords()));
  const strategy = div("row seat wide", field("Strategy", bots.strategy));
  const sides = choices("You play", "side", { white: "White discs", black: "Black squares" }, last.side);
  const seat = div("row ends seat", sides, field("Your name", name));
  const load = async (/** @type {File} */ file) =>
    file.size > MAX_RECORD_BYTES
      ? showFault("That is too large for a game's record.")
      : begin("load", await file.text());
  const open = button("Open a record…", () => chooseFile(load), { icon: "open", class: "large" });
  const proposal = form(
    "stack",
    propose,
    choices("Game", "mode", Object.fromEntries(cards), last.mode),
    opponents,
    ladder,
    strategy,
    seat,
    el("label", { class: "row quick" }, quick, "A quick game: fewer turns, with three generations after each move"),
    more,
    fault,
    div("row", submit, open),
  );
  // The browser's own message cannot be shown for a field that is folded away.
  proposal.noValidate = true;
  const adapt = () => {
    const { mode: chosen, opponent } = Object.fromEntries(new FormData(proposal));
    ladder.hidden = chosen === "watch" || opponent !== "ladder";
    strategy.hidden = chosen === "watch" || opponent !== "strategy";
    opponents.hidden = seat.hidden = chosen === "watch";
    settings.budget.disabled = settings.handicap.disabled = chosen === "watch" || chosen === "golad";
    const placed = /** @type {HTMLOptionElement} */ (start.querySelector("[value=placed]"));
    placed.disabled = chosen === "watch";
    if (placed.disabled && placed.selected) start.value = "";
  };
  proposal.addEventListener("change", adapt);
  adapt();

  const about =
    "Two colours share a board, and you may change it between generations. Your first game explains itself.";
  const puzzles = el("a", { href: "#play/puzzles", class: "button large" }, "Learn with puzzles");
  const heading = div(
    "row",
    div("introduction", el("h2", {}, "Life for two"), el("p", { class: "muted" }, about)),
    puzzles,
  );
  return div("lobby stack", heading, proposal, matchList, runsInBrowser("play") && pasteBox(play));
}
