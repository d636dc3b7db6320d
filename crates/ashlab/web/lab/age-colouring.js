// Colouring by age or by activity. Both count the frames that were shown, sample by sample.

import { fromHex, isDark, mixed } from "./colours.js";

/** @import { Timeline } from "./session.js" */

/** From new to old, and from quiet to busy, for a dark and a light background. Brightness is monotonic in each. */
const RAMPS = {
  age: { dark: ["#fff6d6", "#ffbe54", "#ec6060", "#8060d6"], light: ["#14183c", "#7c2a8c", "#d64646", "#e29632"] },
  activity: { dark: ["#1e285c", "#803c96", "#f06e50", "#fff0be"], light: ["#fae8be", "#f4a060", "#be3c6e", "#281450"] },
};
const QUIET = [112, 128, 156];
const OLD_FRAMES = 64;

/**
 * @param {"age" | "activity"} kind
 * @param {number[]} background
 * @param {number} share
 */
export function rampColour(kind, background, share) {
  const stops = RAMPS[kind][isDark(background) ? "dark" : "light"];
  const place = Math.min(share, 0.9999) * (stops.length - 1);
  return mixed(fromHex(stops[Math.floor(place)]), fromHex(stops[Math.floor(place) + 1]), place % 1);
}

/** @param {number[]} colour */
export function packed([red, green, blue]) {
  return new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer)[0];
}

export class AgeColouring {
  /** For each sample, its level in the high byte and its last colour index in the low one. */
  #memory = new Uint16Array();
  /** @type {Timeline["picture"]} */
  #picture = null;
  #generation = "";

  /** @param {"age" | "activity"} kind */
  constructor(kind) {
    this.kind = kind;
  }

  /**
   * Moves the stored levels to the samples' new positions.
   * @param {NonNullable<Timeline["picture"]>} picture
   */
  #align(picture) {
    const [old, before, [columns, rows]] = [this.#picture, this.#memory, picture.size];
    this.#picture = picture;
    if (JSON.stringify(old) === JSON.stringify(picture)) return;
    this.#memory = new Uint16Array(columns * rows);
    if (old?.zoom !== picture.zoom) return;
    const [dx, dy] = [0, 1].map((axis) => (old.corner[axis] - picture.corner[axis]) / 2 ** picture.zoom);
    const [first, end] = [Math.max(0, dx), Math.min(columns, dx + old.size[0])];
    for (let row = Math.max(0, dy); first < end && row < Math.min(rows, dy + old.size[1]); row++) {
      const start = (row - dy) * old.size[0] - dx;
      this.#memory.set(before.subarray(start + first, start + end), row * columns + first);
    }
  }

  /**
   * @param {Timeline} timeline
   * @param {string} generation
   * @param {number[]} background
   * @param {Uint32Array} pixels
   */
  paint({ picture, colourIndices }, generation, background, pixels) {
    if (!picture) return;
    this.#align(picture);
    const [memory, isAge, step] = [this.#memory, this.kind === "age", Number(generation !== this.#generation)];
    this.#generation = generation;
    const ramp = (/** @type {(level: number) => number[]} */ colour) =>
      Uint32Array.from({ length: 256 }, (_, level) => packed(colour(level)));
    const warm = (/** @type {number} */ level) => rampColour("activity", background, level / 255);
    const live = ramp((level) =>
      isAge
        ? rampColour("age", background, Math.log2(1 + level) / Math.log2(OLD_FRAMES))
        : mixed(QUIET, warm(Math.max(level, 200)), Math.min(1, level / 96)),
    );
    const dead = ramp((level) =>
      isAge ? background : mixed(background, warm(0.7 * level), Math.min(0.8, level / 80)),
    );
    for (let index = 0; index < colourIndices.length; index++) {
      const ink = colourIndices[index];
      const last = memory[index] & 255;
      let level = memory[index] >> 8;
      if (isAge) level = ink === 0 || last === 0 ? 0 : Math.min(255, level + step);
      else if (step) level = ink === last ? (level * 240) >> 8 : level + ((255 - level) >> 2);
      memory[index] = (level << 8) | ink;
      pixels[index] = ink ? live[level] : dead[level];
    }
  }
}
