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

/** @param {MatchView} match */
export function rulesOf({ mode, turns, settings }) {
  const after =
    settings.generations === "1"
      ? "One generation follows each move."
      : `${settings.generations} generations follow each move.`;
  const budget =
    `A move changes up to ${settings.budget} cells: ` + `place tokens on empty cells, or remove your own. ${after}`;
  const [birth, survival] = mode === "golad" ? IMMIGRATION : P2LIFE;
  const [move, goal] = {
    duel: [
      budget,
      `You win if the other colour dies out, or if you have more tokens after ${turns} turns. ` +
        "White moves first and also last, so those two moves are smaller.",
    ],
    coexist: [
      budget,
      `After each move, you both score the smaller population. ` +
        `It ends after ${turns} turns, or when a colour dies out.`,
    ],
    golad: [
      `Kill any one token, or choose an empty cell and two of your own tokens for a birth, or pass. ${after}`,
      `Only a wipe-out wins. After ${turns} turns it is a draw.`,
    ],
    watch: ["Nobody moves.", "The larger population at the end wins."],
  }[mode];
  return { move, birth, survival, goal };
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
  const first = match.mode === "duel" && match.positions.length === 1 ? " The very first move is smaller." : "";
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
