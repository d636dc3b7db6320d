// The text of the rules, and the tips for a first game.

/** @import { MatchView } from "../protocol.js" */

export const MODES = {
  duel: { title: "Duel", gist: "Change a few cells between generations. Wipe out the other colour, or end with more." },
  coexist: { title: "Coexist", gist: "Work together to keep both colours alive and in balance, for one shared score." },
  golad: { title: "Life and Death", gist: "GOLAD: kill any token, or give up two for a birth. Only a wipe-out wins." },
  watch: { title: "Watch", gist: "Nobody moves. See which colour comes out ahead from a random start." },
};

const P2LIFE = [
  "An empty cell beside exactly 3 tokens of one colour gets a token of that colour. With 3 of each, a coin decides.",
  "A token stays if, among its 8 neighbours, friends outnumber foes by 2 or 3, or by 1 if it has at least 2 friends.",
];
const IMMIGRATION = [
  "An empty cell beside exactly 3 tokens gets one, in the colour of most of them.",
  "A token stays if it has 2 or 3 neighbours, of either colour.",
];

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {MatchView} match */
function boardRule({ size, settings }) {
  const edges = settings.grid.startsWith("torus") ? "opposite edges are joined" : "nothing lives beyond its edges";
  return `The board is ${size.join(" × ")} cells, and ${edges}.`;
}

/** @param {MatchView} match */
function moveRule({ mode, settings }) {
  const generations = Number(settings.generations);
  const after = generations === 1 ? "One generation follows" : `${generations} generations follow`;
  const move =
    mode === "golad"
      ? "Kill any one token, or choose an empty cell and two of your own tokens to give up for a birth there, or pass."
      : `A move changes up to ${counted(Number(settings.budget), "cell")}: ` +
        "place tokens on empty cells, or remove your own. You may also pass.";
  return mode === "watch" ? "Nobody moves." : `${move} ${after} each move.`;
}

/** @param {MatchView} match */
function orderRule({ mode, settings }) {
  const budget = Number(settings.budget);
  if (mode === "watch") return null;
  if (mode !== "duel" || budget === 1) return "White moves first.";
  return (
    "White moves first and also last, so those two moves share one move's cells: " +
    `${Math.ceil(budget / 2)} for the first, and ${Math.floor(budget / 2)} for the last.`
  );
}

/** @param {MatchView} match */
function handicapRule({ settings, turns }) {
  if (!settings.handicap) return null;
  const [side, length] = settings.handicap.split(":");
  const when = Number(length) >= turns ? "every turn" : `its first ${counted(Number(length), "turn")}`;
  return `As a handicap, ${side} may change one more cell in ${when}.`;
}

/** @param {MatchView} match */
function goalRule({ mode, turns, settings }) {
  const limit = mode === "watch" ? counted(turns * Number(settings.generations), "generation") : counted(turns, "turn");
  return {
    duel: `You win if the other colour dies out, or if you have more tokens after ${limit}. Equal numbers are a draw.`,
    coexist: `After each move, you both score the smaller population. It ends after ${limit}, or when a colour dies out.`,
    golad: `Only a wipe-out wins. It is a draw after ${limit}, or if both colours die out together.`,
    watch: `The larger population wins after ${limit}, or when a colour dies out. Equal numbers are a draw.`,
  }[mode];
}

/**
 * Each rule of this match, or null where it has none.
 * @param {MatchView} match
 */
export function rulesOf(match) {
  const { mode, settings } = match;
  const [birth, survival] = mode === "golad" ? IMMIGRATION : P2LIFE;
  const placing = settings.placed
    ? `First you take turns to place up to ${counted(Number(settings.placed), "token")} each, at most 5 in a move. ` +
      "No generation passes until that is done."
    : null;
  const givingUp = mode === "coexist" ? "If either gives up, you both score 0." : "Whoever gives up loses.";
  return {
    board: boardRule(match),
    placing,
    move: moveRule(match),
    order: orderRule(match),
    handicap: handicapRule(match),
    birth,
    survival,
    goal: goalRule(match),
    givingUp: mode === "watch" ? null : givingUp,
  };
}

/**
 * What a first game says, or nothing once all has been said.
 * @param {MatchView} match
 * @param {number} ownMoves
 * @param {{ lacks: string | null } | null} choice
 */
export function tipFor(match, ownMoves, choice) {
  const { move, birth, survival, goal } = rulesOf(match);
  const tokens = match.own.every(Boolean)
    ? "White has the discs, and black the squares."
    : `Yours are the ${match.own[0] ? "white discs" : "black squares"}.`;
  if (match.placingsLeft > 0)
    return (
      `${tokens} You take turns to place the start, and no generation passes until that is done. ` +
      `Keep your tokens in groups, as a lone one dies at once. Placings left: ${match.placingsLeft}.`
    );
  const ahead = match.settings.generations === "1" ? "the next generation" : "the board after the move's generations";
  const marks = `The marks show ${ahead}: a small token will be born, and a faded one will go.`;
  const isSmaller = match.mode === "duel" && match.own[match.mover] && match.maxCells < Number(match.settings.budget);
  const first = isSmaller ? " The very first move is smaller." : "";
  const finish = choice?.lacks
    ? "Now choose two of your own tokens to pay for the birth."
    : "Choose the cell again to take it back, or play the move.";
  return [
    choice
      ? `${finish} Orange dots will mark the last move.`
      : `${tokens} ${move}${first} ${marks} Choose a cell beside some of your own.`,
    `How tokens are born: ${birth.replace("An", "an")} Try to make a new one of yours.`,
    `How they last: ${survival.replace("A", "a")} A lone token dies at once.`,
    `${goal} The small figures show what your move would lead to, and Hint asks the strongest bot.`,
  ][ownMoves];
}
