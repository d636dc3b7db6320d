// The curves of the run so far.

import { Chart } from "../../common/chart.js";
import { el, fill } from "../../common/dom.js";
import { formatBrief } from "../../common/numbers.js";
import { onPreferences, preferences, themeColour } from "../../common/preferences.js";
import { brightness, css, themedScene } from "../../lab/colours.js";
import { headline, seriesLabel } from "../../lab/headline.js";

/** @import { Session, Timeline } from "../../lab/session.js" */
/** @import { Scene } from "../../protocol.js" */

/**
 * Where states have colours, a state's curve has exactly that of its cells, and any other curve has none.
 * @param {Scene} scene
 * @param {string} series
 */
function colourOf(scene, series) {
  if (scene.states.length <= 2 && !scene.model) return {};
  const own = scene.colours[scene.states.indexOf(series)];
  if (!own) return { colour: themeColour("text") };
  const shown = themedScene(scene)(own);
  return { colour: css(shown), isFaint: preferences.light ? brightness(shown) > 0.7 : brightness(shown) < 0.33 };
}

/**
 * @param {Timeline} timeline
 * @param {string} series
 * @param {number} first The generation that the run started from.
 */
function curve({ scene, plot, values }, series, first) {
  const points = (Object.hasOwn(plot, series) ? plot[series] : []).map(([elapsed, value]) => [first + elapsed, value]);
  const value = formatBrief(values[scene.series.indexOf(series)]);
  return { name: seriesLabel(scene, series), points, value, ...colourOf(scene, series) };
}

/**
 * @param {Timeline[]} timelines
 * @param {number} first
 */
function comparedCurves(timelines, first) {
  return timelines.map((timeline) => {
    const own = curve(timeline, headline(timeline).series, first);
    return { ...own, name: `${timeline.scene.rule}${timeline.scene.model ? `: ${own.name}` : ""}` };
  });
}

/** @param {Session} session */
export function curves(session) {
  const element = el("div", { class: "curves stack", tabindex: 0, role: "group", "aria-label": "Curves" });
  /** @type {Chart[]} */
  const charts = [];
  /** @type {unknown[]} */
  let drawn = [];
  const draw = () => {
    if (!session.frame) return;
    const { timelines, generation, span, isRunning } = session.frame;
    // During a run, only a new plot is drawn, which comes a few times a second.
    const shown = [...timelines.map(({ plot }) => plot), isRunning || generation, preferences.light];
    if (shown.length === drawn.length && shown.every((part, index) => part === drawn[index])) return;
    drawn = shown;
    const [now, first, last] = [generation, ...span].map((count) => Math.min(Number(count), 1e300));
    const panels =
      timelines.length > 1
        ? [comparedCurves(timelines, first)]
        : timelines[0].scene.panels.map((panel) => panel.map((series) => curve(timelines[0], series, first)));
    while (charts.length < panels.length) charts.push(new Chart("The series above, against the generation"));
    if (element.childElementCount !== panels.length)
      fill(element, ...charts.slice(0, panels.length).map((chart) => chart.element));
    panels.forEach((panel, index) => charts[index].show(panel, now, [first, last]));
  };
  session.on("frame", draw);
  onPreferences(draw);
  return element;
}
