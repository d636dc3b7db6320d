// Choosing a game, and the matches that this browser has been in.

import { button, el, field, form, select } from "../common/dom.js";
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
 * @param {[string, ...import("../common/dom.js").Child[]][]} options Each value, and what shows it.
 * @param {string} chosen
 */
function choices(legend, name, options, chosen) {
  const labels = options.map(([value, ...content]) =>
    el(
      "label",
      { class: "choice" },
      el("input", { type: "radio", name, value, checked: value === chosen }),
      ...content,
    ),
  );
  return el("fieldset", {}, el("legend", {}, legend), el("div", { class: `choices of-${name}` }, ...labels));
}

/** @param {Play} play */
export function lobby(play) {
  const last = browser.get("proposal") ?? { mode: "duel", opponent: "easy", side: "white" };
  const name = el("input", { maxlength: 24, value: browser.get("name"), autocomplete: "nickname" });
  const quick = el("input", { type: "checkbox" });
  const start = select([
    ["", "Usual"],
    ["mirrored", "Mirrored"],
    ["scattered", "Scattered"],
    ["mixed", "Mixed"],
    ["placed", "Placed by the players"],
  ]);
  const settings = {
    grid: select([
      ["", "18 × 16"],
      ["box:12x12", "12 × 12, for small screens"],
      ["box:24x24", "24 × 24"],
      ["torus:18x16", "18 × 16, edges joined"],
    ]),
    turns: el("input", { type: "number", min: 1, max: 500, placeholder: "usual" }),
    budget: el("input", { type: "number", min: 1, max: 8, placeholder: "usual" }),
    generations: el("input", { type: "number", min: 1, max: 10, placeholder: "usual" }),
    handicap: select([
      ["", "None"],
      ["white:10", "White: 10 turns of one more cell"],
      ["black:10", "Black: 10 turns of one more cell"],
    ]),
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

  const mode = (/** @type {keyof MODES} */ key) =>
    /** @type {[string, ...Node[]]} */ ([
      key,
      Board.miniature(MINIATURES[key], 6),
      el("b", {}, MODES[key].title),
      el("small", {}, MODES[key].gist),
    ]);
  const opponents = choices(
    "With",
    "opponent",
    [
      ["easy", "Easy bot"],
      ["medium", "Medium bot"],
      ["hard", "Hard bot"],
      ["screen", "Someone at this screen"],
      ["friend", "A friend, by link"],
    ],
    last.opponent,
  );
  const seat = el(
    "div",
    { class: "row ends seat" },
    choices(
      "You play",
      "side",
      [
        ["white", "White discs"],
        ["black", "Black squares"],
      ],
      last.side,
    ),
    field("Your name", name),
  );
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
  const load = () =>
    chooseFile(async (file) =>
      file.size > MAX_RECORD_BYTES
        ? showError("That is too large for a game's record.")
        : begin("load", await file.text()),
    );
  const proposal = form(
    "stack",
    propose,
    choices("Game", "mode", /** @type {(keyof MODES)[]} */ (Object.keys(MODES)).map(mode), last.mode),
    opponents,
    seat,
    el("label", { class: "row" }, quick, "A quick game: fewer turns, with three generations after each move"),
    el(
      "details",
      {},
      el("summary", {}, "More settings"),
      el("div", { class: "settings" }, field("Start", start), ...more),
    ),
    el(
      "div",
      { class: "row" },
      el("button", { class: "primary large" }, "Start the game"),
      button("Open a record…", load, { icon: "open", class: "large" }),
    ),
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
  return el(
    "div",
    { class: "lobby stack" },
    el(
      "div",
      {},
      el("h2", {}, "Life for two"),
      el(
        "p",
        { class: "muted" },
        "Two colours share a board, and you may change it between generations. Your first game explains itself.",
      ),
    ),
    proposal,
    recents.length > 0 &&
      el(
        "div",
        { class: "stack tight" },
        el("h3", {}, "Your matches"),
        el("ul", { class: "recent" }, ...recents.map(entry)),
      ),
  );
}
