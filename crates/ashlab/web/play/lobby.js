// Choosing a game, and the matches that this browser has been in.

import { button, div, el, field, form, select } from "../common/dom.js";
import { showError } from "../common/notifications.js";
import { browser } from "../common/storage.js";
import { chooseFile } from "../common/files-and-clipboard.js";
import { Board } from "./board.js";
import { MODES } from "./rules.js";

/** @import { Play } from "./play.js" */
/** @import { MatchView } from "../protocol.js" */

/** @typedef {{ id: string, title: string, state: string }} Recent */

const MAX_RECENT = 8;
const MAX_RECORD_BYTES = 100_000;

/** Six cells by four, for each mode's card. */
const MINIATURES = {
  duel: ".O...X..O.X.OOO.XX......",
  coexist: "......OO..XXOO..XX......",
  golad: "..X....OXO...O.X....X...",
  watch: "O..X.O.XO...O..OX..X..X.",
};

const OPPONENTS = {
  easy: "Easy bot",
  medium: "Medium bot",
  hard: "Hard bot",
  screen: "Someone at this screen",
  friend: "A friend, by link",
};

/** @param {MatchView} match */
export function remember({ id, mode, names, outcome, positions, own }) {
  /** @type {Recent[]} */
  const others = (browser.get("matches") ?? []).filter((/** @type {Recent} */ recent) => recent.id !== id);
  const recent = {
    id,
    title: `${MODES[mode].title}: ${names.join(" and ")}`,
    state: outcome ?? `turn ${positions.at(-1)?.turn}`,
  };
  if (own.some(Boolean)) browser.set("matches", [recent, ...others].slice(0, MAX_RECENT));
}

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

/** @param {Play} play */
export function lobby(play) {
  const last = browser.get("proposal") ?? { mode: "duel", opponent: "easy", side: "white" };
  const name = el("input", { maxlength: 24, value: browser.get("name"), autocomplete: "nickname" });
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

  /**
   * @param {string} request
   * @param {unknown} body
   */
  async function begin(request, body) {
    browser.set("name", name.value);
    await play
      .sendHello()
      .then(async () => (location.hash = `#play/${await play.connection.ask(request, body)}`))
      .catch(showError);
  }

  function propose() {
    const chosen = Object.fromEntries(new FormData(proposal));
    const given = Object.entries(settings).flatMap(([key, { value, disabled }]) =>
      value && !disabled ? [[key, value]] : [],
    );
    browser.set("proposal", chosen);
    begin("create", {
      ...chosen,
      quick: quick.checked,
      start: start.value || null,
      settings: Object.fromEntries(given),
    });
  }

  const cards = Object.entries(MODES).map(([key, { title, gist }]) => {
    const miniature = Board.miniature(MINIATURES[/** @type {keyof MODES} */ (key)], 6);
    return [key, [miniature, el("b", {}, title), el("small", {}, gist)]];
  });
  const opponents = choices("With", "opponent", OPPONENTS, last.opponent);
  const sides = choices("You play", "side", { white: "White discs", black: "Black squares" }, last.side);
  const seat = div("row ends seat", sides, field("Your name", name));
  const labels = {
    grid: "Board",
    turns: "Turns",
    budget: "Cells in a move",
    generations: "Generations after a move",
    handicap: "Handicap",
  };
  const more = Object.entries(settings).map(([key, control]) =>
    field(labels[/** @type {keyof labels} */ (key)], control),
  );
  const load = async (/** @type {File} */ file) =>
    file.size > MAX_RECORD_BYTES
      ? showError("That is too large for a game's record.")
      : begin("load", await file.text());
  const open = button("Open a record…", () => chooseFile(load), { icon: "open", class: "large" });
  const proposal = form(
    "stack",
    propose,
    choices("Game", "mode", Object.fromEntries(cards), last.mode),
    opponents,
    seat,
    el("label", { class: "row" }, quick, "A quick game: fewer turns, with three generations after each move"),
    el("details", {}, el("summary", {}, "More settings"), div("settings", field("Start", start), ...more)),
    div("row", el("button", { class: "primary large" }, "Start the game"), open),
  );
  const adapt = () => {
    const chosen = new FormData(proposal).get("mode");
    opponents.hidden = seat.hidden = chosen === "watch";
    settings.budget.disabled = settings.handicap.disabled = chosen === "watch" || chosen === "golad";
  };
  proposal.addEventListener("change", adapt);
  adapt();

  /** @type {Recent[]} */
  const recents = browser.get("matches") ?? [];
  const entry = (/** @type {Recent} */ { id, title, state }) =>
    el("li", {}, el("a", { href: `#play/${id}` }, title), el("span", { class: "muted" }, state));
  const about =
    "Two colours share a board, and you may change it between generations. Your first game explains itself.";
  const heading = el("div", {}, el("h2", {}, "Life for two"), el("p", { class: "muted" }, about));
  const list = div("stack tight", el("h3", {}, "Your matches"), el("ul", { class: "recent" }, ...recents.map(entry)));
  return div("lobby stack", heading, proposal, recents.length > 0 && list);
}
