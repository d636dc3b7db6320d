// The player's place on the ladder of bots, which the browser keeps: a rating, and the highest level beaten.

import { browser } from "../common/storage.js";

/** @import { MatchView } from "../protocol.js" */

export const TOP_LEVEL = 19;

/** A level's rating is its number times this, since each scores about 76% against the one below. */
const POINTS_IN_LEVEL = 200;

/** Elo's K: the most that one game changes a rating. */
const MAX_CHANGE = 120;
const REMEMBERED_MATCHES = 50;

/**
 * @typedef {object} Standing
 * @property {1} version
 * @property {number} rating
 * @property {number} games How many were rated.
 * @property {number} beaten The highest level, or 0.
 * @property {string[]} begun The ids of the latest matches that were seen unfinished. A finished record is not counted.
 * @property {string[]} helped The ids of the latest matches in which a hint, the coach or an undo was used.
 * @property {[string, number | null][]} counted The latest matches that ended, each with its change of the rating.
 */

/** @returns {Standing} */
export function standing() {
  return {
    version: 1,
    rating: POINTS_IN_LEVEL,
    games: 0,
    beaten: 0,
    begun: [],
    helped: [],
    counted: [],
    ...browser.get("ladder"),
  };
}

export function nextLevel() {
  return Math.min(standing().beaten + 1, TOP_LEVEL);
}

export function standingInWords() {
  const { rating, games, beaten } = standing();
  const progress = beaten > 0 ? `You have beaten level ${beaten} of ${TOP_LEVEL}.` : "Each level is a little stronger.";
  return games > 0
    ? `${progress} Your rating is ${rating}; level ${nextLevel()} is rated ${POINTS_IN_LEVEL * nextLevel()}.`
    : progress;
}

/**
 * The level that the player faces, if this is a duel on the ladder with no handicap.
 * @param {MatchView} match
 */
export function levelOf({ mode, own, levels, settings }) {
  return (mode === "duel" && !settings.handicap && own.some(Boolean) && levels[Number(own[0])]) || null;
}

/** @param {MatchView} match One that is over. */
export function pointsOf({ outcome, own }) {
  return outcome === "drawn" ? 0.5 : Number(own[Number(outcome === "black wins")]);
}

/** @param {MatchView} match */
export function markHelped(match) {
  const now = standing();
  if (!levelOf(match) || match.outcome || now.helped.includes(match.id)) return;
  browser.set("ladder", { ...now, helped: [match.id, ...now.helped].slice(0, REMEMBERED_MATCHES) });
}

/**
 * Notes that a game has begun, and counts it once it is over. A win opens the next level even if the player had help,
 * but is then not rated.
 * @param {MatchView} match
 */
export function follow(match) {
  const [now, level, points] = [standing(), levelOf(match), pointsOf(match)];
  const hasBegun = now.begun.includes(match.id);
  if (level && !match.outcome && !hasBegun)
    browser.set("ladder", { ...now, begun: [match.id, ...now.begun].slice(0, REMEMBERED_MATCHES) });
  if (!level || !match.outcome || !hasBegun) return;
  const expected = 1 / (1 + 10 ** ((POINTS_IN_LEVEL * level - now.rating) / 400));
  const rating = Math.max(0, Math.round(now.rating + MAX_CHANGE * (points - expected)));
  const isRated = !now.helped.includes(match.id);
  browser.set("ladder", {
    ...now,
    begun: now.begun.filter((id) => id !== match.id),
    ...(isRated && { rating, games: now.games + 1 }),
    beaten: points === 1 ? Math.max(now.beaten, level) : now.beaten,
    counted: [[match.id, isRated ? rating - now.rating : null], ...now.counted].slice(0, REMEMBERED_MATCHES),
  });
}

/**
 * What a finished game did to the rating.
 * @param {MatchView} match
 */
export function resultInWords(match) {
  const { rating, counted } = standing();
  const change = counted.find(([id]) => id === match.id)?.[1];
  if (change === undefined) return "";
  if (change === null) return "This game is not rated, since it had a hint, the coach or an undo.";
  return `This game ${change < 0 ? "cost" : "earned"} you ${Math.abs(change)} points. Your rating is ${rating}.`;
}
