// The one number that is shown beside a board.

import { capitalised } from "../common/dom.js";
import { formatBrief, formatCount } from "../common/numbers.js";

/** @import { Scene } from "../protocol.js" */
/** @import { Timeline } from "./session.js" */

/**
 * The population leaves out state 0, which in a model may be most of the people.
 * @param {Scene} scene
 * @param {string} series
 */
export function seriesLabel(scene, series) {
  return series === "population" && scene.model ? `not ${scene.states[0]}` : series.replaceAll("_", " ");
}

/**
 * The population or, for a model, the first series that it plots.
 * @param {Timeline} timeline
 */
export function headline({ scene, values, population }) {
  const series = (scene.model && scene.panels[0]?.[0]) || "population";
  const value = values[scene.series.indexOf(series)];
  const text = value !== null && Number.isSafeInteger(value) ? formatCount(value) : formatBrief(value);
  const label = capitalised(seriesLabel(scene, series));
  return { series, label, text: series === "population" ? formatCount(population) : text };
}
