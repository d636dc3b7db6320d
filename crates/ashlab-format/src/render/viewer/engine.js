// A pattern or a model as a viewer's source, run by the WebAssembly that `scripts/build-web` puts before this script.

/* global ENGINE_BYTES, wasm_bindgen */

import { withCommas } from "./style.js";

/**
 * What a viewer plays.
 * @typedef {object} Source
 * @property {string} title
 * @property {boolean} isBounded
 * @property {bigint | null} length The last frame, if there is one. Such a source can go back too.
 * @property {bigint} elapsed
 * @property {(goal: bigint, milliseconds: number) => void} moveToward
 * @property {() => number[]} extent Empty if there are no cells.
 * @property {(corner: number[], zoom: number, size: number[]) => Uint32Array} draw The pixels, and then the background.
 * @property {(context: CanvasRenderingContext2D, corner: number[], side: number) => void} [decorate]
 * @property {() => string} status
 * @property {() => string[]} legend Each has a label, a count and colours, with tabs between them.
 * @property {Slider[]} sliders
 * @property {(setting: string) => void} set
 * @property {() => void} free
 */

/** @typedef {{ name: string, about: string, value: number, min?: number, max?: number }} Slider */

/** @type {Promise<unknown> | undefined} */
let loading;

/** @param {Uint8Array<ArrayBuffer>} bytes */
export async function gunzip(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {{ length: number, base85: string }} encoded */
function fromBase85({ length, base85 }) {
  const digits = new TextEncoder().encode(base85.replaceAll("}", "<").replaceAll("~", "\\"));
  const words = new Uint32Array(digits.length / 5).map((_, word) =>
    digits.subarray(5 * word, 5 * word + 5).reduceRight((value, digit) => 85 * value + digit - 40, 0),
  );
  return new Uint8Array(words.buffer, 0, length);
}

async function loadEngine() {
  try {
    await wasm_bindgen({ module_or_path: await gunzip(fromBase85(ENGINE_BYTES)) });
  } catch {
    throw new Error("this needs WebAssembly with SIMD, which the browser lacks or the site forbids");
  }
}

/** @implements {Source} */
export class EngineSource {
  length = null;
  #player;
  #first;

  /**
   * @param {Uint8Array} content
   * @param {(name: string) => string | undefined} attribute
   */
  static async open(content, attribute) {
    await (loading ??= loadEngine());
    const seed = attribute("seed") ?? String(crypto.getRandomValues(new Uint32Array(1))[0]);
    return new EngineSource(
      new wasm_bindgen.Player(content, attribute("rule"), seed, attribute("show"), attribute("theme")),
    );
  }

  /** @param {any} player */
  constructor(player) {
    this.#player = player;
    this.#first = BigInt(player.generation());
    /** @type {string} */
    this.title = player.title();
    /** @type {boolean} */
    this.isBounded = player.isBounded();
    /** @type {Slider[]} */
    this.sliders = player.sliders();
  }

  get elapsed() {
    return BigInt(this.#player.generation()) - this.#first;
  }

  /**
   * @param {bigint} goal
   * @param {number} milliseconds
   */
  moveToward(goal, milliseconds) {
    if (goal < this.elapsed) this.#player.rewind();
    this.#player.advance(String(goal - this.elapsed), milliseconds);
  }

  extent() {
    return [...this.#player.extent()];
  }

  /**
   * @param {number[]} corner
   * @param {number} zoom
   * @param {number[]} size
   */
  draw(corner, zoom, size) {
    return this.#player.draw(...corner, zoom, ...size);
  }

  status() {
    const [generation, population] = [this.#player.generation(), this.#player.population()];
    return `Generation ${withCommas(generation)}${population && `, population ${withCommas(population)}`}`;
  }

  legend() {
    return this.#player.legend();
  }

  /** @param {string} setting */
  set(setting) {
    this.#player.set(setting);
  }

  free() {
    this.#player.free();
  }
}
