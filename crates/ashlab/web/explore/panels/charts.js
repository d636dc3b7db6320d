// The live curves below the panels.

import { Chart } from "../../common/chart.js";
import { el, fill } from "../../common/dom.js";
import { formatBrief } from "../../common/numbers.js";
import { preferences } from "../../common/preferences.js";
import { brightness, css } from "../../lab/colours.js";

/** @import { Session, Timeline } from "../../lab/session.js" */

/**
 * @param {Timeline} timeline
 * @param {string} series
 * @param {number} generation
 */
function curve({ scene, plot, values }, series, generation, name = series) {
  const column = scene.series.indexOf(series);
  const points = plot.map((point) => [point[0], point[column + 1]]);
  if (generation > Number(points.at(-1)?.[0] ?? -1)) points.push([generation, values[column]]);
  // A state's curve has the colour of its cells, if that is visible on the panel.
  const own = scene.states.length > 2 ? scene.colours[scene.states.indexOf(series)] : undefined;
  const shows = own && (preferences.light ? brightness(own) < 0.62 : brightness(own) > 0.4);
  return { name, points, value: formatBrief(values[column]), colour: shows ? css(own) : undefined };
}

/** @param {Session} session */
export function curves(session) {
  const element = el("div", { class: "curves stack", tabindex: 0, role: "group", "aria-label": "Curves" });
  /** @type {Chart[]} */
  const charts = [];
  /** @type {unknown} */
  let drawn;
  session.on("frame", ({ timelines, generation }) => {
    const [[primary], now] = [timelines, Math.min(Number(generation), 1e300)];
    if (primary.plot === drawn) return;
    drawn = primary.plot;
    const panels =
      timelines.length > 1
        ? [timelines.map((timeline) => curve(timeline, "population", now, timeline.scene.rule))]
        : primary.scene.panels.map((panel) => panel.map((series) => curve(primary, series, now)));
    while (charts.length < panels.length) charts.push(new Chart("The series above, against the generation"));
    if (element.childElementCount !== panels.length)
      fill(element, ...charts.slice(0, panels.length).map((chart) => chart.element));
    panels.forEach((panel, index) => charts[index].show(panel, now));
  });
  return element;
}
