// The words for how a match stands, and for why it ended.

import { capitalised } from "../common/dom.js";
import { messageOf } from "../common/notifications.js";
import { formatCount } from "../common/numbers.js";
import { counted } from "./rules.js";

/** @import { MatchView, MovePreview, PositionView } from "../protocol.js" */

/** @param {MatchView} match */
function lastPosition({ positions }) {
  return positions[positions.length - 1];
}

/**
 * @param {MatchView} match
 * @param {PositionView} position
 */
export function stageOf(match, position) {
  if (match.mode === "watch") return `Generation ${position.generation}`;
  return position.isPlacing ? "Placing the start" : `Turn ${position.turn} of ${match.turns}`;
}

/** @param {MatchView} match */
function reasonForEnding(match) {
  const { populations, generation } = lastPosition(match);
  const [most, least] = [Math.max(...populations), Math.min(...populations)];
  const limit = `after ${match.mode === "watch" ? counted(generation, "generation") : counted(match.turns, "turn")}`;
  if (match.forfeit) return `as ${match.forfeit}`;
  if (most === 0) return "as both colours have died out";
  if (least === 0) return `as ${populations[0] === 0 ? "white" : "black"} has died out`;
  if (match.mode === "coexist" || match.mode === "golad") return `with both colours still alive ${limit}`;
  return most === least ? `with ${counted(most, "token")} each ${limit}` : `by ${most} tokens to ${least} ${limit}`;
}

/** @param {MatchView} match One that is over. */
export function endingOf(match) {
  const { outcome, names, own } = match;
  const reason = reasonForEnding(match);
  if (match.mode === "coexist")
    return `Both score ${formatCount(match.forfeit ? 0 : lastPosition(match).score)}, ${reason}.`;
  const winner = ["white wins", "black wins"].indexOf(outcome ?? "");
  if (winner < 0) return `A draw, ${reason}.`;
  const colour = ["White", "Black"][winner];
  const name = names[winner].toLowerCase() === colour.toLowerCase() ? colour : `${colour} (${names[winner]})`;
  return `${own[winner] && !own[1 - winner] ? "You win! " : ""}${name} wins, ${reason}.`;
}

/** @param {MatchView} match */
function turnOf({ own, mover, names, seats }) {
  if (own[mover]) return own.every(Boolean) ? `${names[mover]}'s move` : "Your move";
  if (seats[mover] !== "open") return `${capitalised(names[mover])} is to move`;
  return own.some(Boolean) ? "Waiting for your friend to join" : "Waiting for a second player";
}

/**
 * The line for a list.
 * @param {MatchView} match
 */
export function summaryOf(match) {
  if (match.outcome) return endingOf(match);
  const absence = match.seats[1 - match.mover] === "open" ? " Your friend has not joined yet." : "";
  return `${stageOf(match, lastPosition(match))}. ${turnOf(match)}.${absence}`;
}

/**
 * The line beside the board, for the latest position.
 * @param {MatchView} match
 * @param {number} chosen How many cells the move has so far.
 * @param {string | null} lacks What it still needs.
 */
export function statusOf(match, chosen, lacks) {
  if (match.outcome) return endingOf(match);
  const position = lastPosition(match);
  const role = match.own.some(Boolean) || match.maySit ? "" : "You are watching. ";
  const start = `${role}${stageOf(match, position)}. ${turnOf(match)}`;
  if (!match.own[match.mover]) return `${start}.`;
  const left = match.maxCells - chosen;
  const cells = counted(left, chosen > 0 ? "more cell" : "cell");
  const usual = left > 0 ? `${position.isPlacing ? "place" : "change"} up to ${cells}` : "play it, or change it";
  const golad = chosen > 0 ? "play it, or change it" : "kill a token, or make a birth";
  return `${start}: ${lacks ?? (match.mode === "golad" && !position.isPlacing ? golad : usual)}.`;
}

/**
 * What the preview does not show, if anything.
 * @param {MatchView} match
 * @param {MovePreview} preview
 */
export function caveatOf(match, { board, generations }) {
  const all = Number(match.settings.generations);
  if (generations < all) return `The preview stops at a coin toss (?), in generation ${generations} of ${all}.`;
  if (lastPosition(match).isPlacing) return "The preview shows what would happen if play began now.";
  return board.includes("?") ? "A coin toss will decide the colour of each “?”." : "";
}

/** @param {MatchView} match */
export function costOfGivingUp(match) {
  const { score } = lastPosition(match);
  if (match.mode === "coexist") return `You both score 0${score ? `, instead of ${formatCount(score)} so far` : ""}.`;
  return match.own.every(Boolean) ? `${match.names[match.mover]} loses.` : "You lose.";
}

/**
 * A failed request as a sentence.
 * @param {unknown} error
 */
export function faultOf(error) {
  const message = messageOf(error).replace(/^\d+,\d+ /, "that cell ");
  return `${capitalised(message.replace("\nhelp: ", "; ").replace(/\.$/, ""))}.`;
}
