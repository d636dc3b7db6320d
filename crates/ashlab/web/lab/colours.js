// The colours and shapes of states, in the theme in use.

import { el } from "../common/dom.js";
import { preferences, themeColour } from "../common/preferences.js";
import { fromBase64 } from "../common/files-and-clipboard.js";
import { drawSamples, gridLines } from "./polygons.js";

/** @import { Scene, Thumbnail } from "../protocol.js" */

/** The library's colours for a rule with nothing but dead and alive. Only these are replaced by the theme's. */
const PLAIN = "16,21,30,255,214,140";

/** @param {number[]} colour */
export function css([red, green, blue]) {
  return `rgb(${red} ${green} ${blue})`;
}

/** @param {string} hex As `#rrggbb`. */
export function fromHex(hex) {
  return [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} share
 */
export function mixed(from, to, share) {
  return [0, 1, 2].map((channel) => Math.round(from[channel] + (to[channel] - from[channel]) * share));
}

/**
 * A function from a rule's colour to the one that is shown.
 * @param {number[][]} colours All that the picture has.
 * @returns {(colour: number[]) => number[]}
 */
export function themed(colours) {
  if (!preferences.light || colours.join() !== PLAIN) return (colour) => colour;
  const [background, ink] = ["ground", "ink"].map(themeColour).map(fromHex);
  return (colour) => mixed(background, ink, Math.max(0, (colour[0] - colours[0][0]) / (colours[1][0] - colours[0][0])));
}

/** @param {Scene} scene */
export function themedScene(scene) {
  const showsOnlyStates = scene.hasCells && scene.palette.at(-1)?.[3] === scene.colours.length - 1;
  return themed(showsOnlyStates ? scene.colours : []);
}

/** @param {number[]} colour */
export function brightness([red, green, blue]) {
  return (3 * red + 6 * green + blue) / 2550;
}

/** @param {number[]} colour */
export function isDark(colour) {
  return brightness(colour) < 0.6;
}

/**
 * Adds a species' shape to the path: a disc, a square, a diamond, a triangle, and then squares.
 * @param {CanvasPath} context
 * @param {number} state
 * @param {number} x
 * @param {number} y The middle.
 * @param {number} radius
 */
export function addShape(context, state, x, y, radius) {
  const outline = (/** @type {number[][]} */ ...corners) =>
    corners.forEach(([dx, dy], index) => context[index ? "lineTo" : "moveTo"](x + dx * radius, y + dy * radius));
  if (state === 1) {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  } else if (state === 3) {
    outline([0, -1.1], [1.1, 0], [0, 1.1], [-1.1, 0]);
  } else if (state === 4) {
    outline([0, -1], [1, 0.9], [-1, 0.9]);
  } else {
    context.rect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
  }
}

/**
 * A pixel for each sample.
 * @param {Thumbnail} picture
 * @param {number[][]} colours Of each state. The empty one is left clear.
 */
export function bitmapOf({ size: [width, height], states }, colours) {
  const [canvas, image] = [el("canvas", { width, height }), new ImageData(width, height)];
  fromBase64(states).forEach((state, index) => {
    if (state > 0) image.data.set([...colours[Math.min(state, colours.length - 1)], 255], 4 * index);
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * @param {Thumbnail | null} picture
 * @param {number} side In CSS pixels.
 */
export function thumbnail(picture, side) {
  const pixels = 2 * side;
  const canvas = el("canvas", { class: "thumbnail", width: pixels, height: pixels, "aria-hidden": "true" });
  const context = canvas.getContext("2d");
  canvas.style.width = `${side}px`;
  if (!context || !picture) return canvas;
  const [[width, height], colours] = [picture.size, picture.colours.map(themed(picture.colours))];
  const [{ shape }, [a, b, d]] = [picture, picture.shape?.axes ?? [1, 0, 1]];
  const fitting = Math.min(pixels / 8, (0.84 * pixels) / Math.max(a * width - b * height, d * height));
  const cell = fitting >= 2 ? Math.floor(fitting) : fitting;
  const [left, top] = [a * width + b * height, d * height].map((units) => Math.round((pixels - units * cell) / 2));
  context.fillStyle = css(colours[0]);
  context.fillRect(0, 0, pixels, pixels);
  context.imageSmoothingEnabled = cell < 2;
  drawSamples(context, bitmapOf(picture, colours), { shape, corner: [left, top], side: cell });
  if (shape && cell >= 6) {
    context.fillStyle = gridLines(context, shape, { corner: [left, top], side: cell, colour: css(colours[0]) });
    context.fillRect(0, 0, pixels, pixels);
  }
  for (let line = 1; !shape && cell >= 6 && line < Math.max(width, height); line++) {
    context.fillRect(left + line * cell - 1, 0, cell > 10 ? 2 : 1, pixels);
    context.fillRect(0, top + line * cell - 1, pixels, cell > 10 ? 2 : 1);
  }
  return canvas;
}
