// The `<ashlab-viewer>` element. It opens its content when it first comes into view, and runs only while it is in view.

import { Board } from "./board.js";
import { iconButton, label, legendOf, sliderOf } from "./controls.js";
import { EngineSource, gunzip } from "./engine.js";
import { RecordedSource } from "./recording.js";
import { STYLE, el, withCommas } from "./style.js";

/** @import { Source } from "./engine.js" */

/** Frames a second at the slow speeds. Each speed above them takes twice the generations in a frame. */
const RATES = [1, 2, 4, 8, 15, 30, 60];
const DOUBLINGS = 20;
const DEFAULT_RATE = 15;

/** The time that a frame's generations may take. It grows while one step of HashLife does not fit. */
const SLICE_MS = 10;
const MAX_SLICE_MS = 400;

/**
 * The element's text, without the indentation of the page's source. A blog's editor may have made its lines into tags.
 * @param {HTMLElement} element
 */
function textOf(element) {
  const parts = [...element.childNodes].map((node) => node.cloneNode(true));
  const copy = el("div", {}, ...parts);
  copy.querySelectorAll("br, p, div").forEach((part) => part.after("\n"));
  return (copy.textContent ?? "").replace(/^[ \t]+/gm, "").trim();
}

class AshlabViewer extends HTMLElement {
  /** @type {Source | null} */
  #source = null;
  #board = new Board(() => this.#redraw());
  #toggle = iconButton("Play", () => this.#play(!this.#isPlaying));
  #back = iconButton("Step back", () => this.#step(-1n));
  #speed = el("input", { type: "range", min: 0, max: RATES.length - 1 + DOUBLINGS, "aria-label": "Speed" });
  #seek = el("input", { type: "range", class: "seek", min: 0, value: 0, "aria-label": "Position in the game" });
  #status = el("span", { class: "status" });
  #error = el("p", { class: "error", role: "alert" });
  #legend = el("div", { class: "legend" });
  #sliders = el("div", { class: "sliders" });
  #visibility = new IntersectionObserver((entries) => this.#setVisible(Boolean(entries.at(-1)?.isIntersecting)));
  #isVisible = false;
  #isPlaying = false;
  #hasOpened = false;
  #isFrameRequested = false;
  /** Whether the picture has changed for another reason than a step. */
  #isStale = true;
  #rate = DEFAULT_RATE;
  #stride = 1n;
  #goal = 0n;
  /** @type {bigint | null} */
  #pauseAt = null;
  #dueAt = 0;
  #sliceMs = SLICE_MS;
  #shownLegend = "";

  constructor() {
    super();
    const [root, sheet, board] = [this.attachShadow({ mode: "open" }), new CSSStyleSheet(), this.#board];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    const zoom = (/** @type {number} */ factor) => board.move((camera) => camera.zoom(factor));
    const buttons = [
      iconButton("Back to the start", () => this.#rewind()),
      this.#back,
      this.#toggle,
      iconButton("Step", () => this.#step(1n)),
      iconButton("Zoom out", () => zoom(0.5)),
      iconButton("Zoom in", () => zoom(2)),
      iconButton("Fit", () => board.fit()),
    ];
    const bar = el(
      "div",
      { class: "bar" },
      ...buttons,
      el("label", { class: "speed" }, "Speed", this.#speed),
      this.#status,
    );
    root.append(
      el("div", { class: "viewer" }, board.canvas, this.#seek, bar, this.#error, this.#legend, this.#sliders),
    );
    this.#back.hidden = this.#seek.hidden = true;
    this.#speed.oninput = () => {
      const speed = this.#speed.valueAsNumber;
      this.#setPace(RATES[Math.min(speed, RATES.length - 1)], 2n ** BigInt(Math.max(0, speed - RATES.length + 1)));
    };
    this.#seek.oninput = () => this.#step(BigInt(this.#seek.value) - this.#goal);
    board.canvas.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.#play(!this.#isPlaying);
    });
  }

  connectedCallback() {
    // The script may run before the element's text has been parsed.
    const watch = () => this.isConnected && this.#visibility.observe(this);
    if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watch);
    else watch();
  }

  disconnectedCallback() {
    this.#visibility.disconnect();
    this.#source?.free();
    [this.#source, this.#hasOpened, this.#isVisible] = [null, false, false];
  }

  /** @param {boolean} isVisible */
  #setVisible(isVisible) {
    this.#isVisible = isVisible;
    if (isVisible && !this.#hasOpened) this.#open().catch((error) => this.#fail(error));
    this.#requestFrame();
  }

  async #content() {
    const address = this.getAttribute("src");
    if (address === null) return textOf(this);
    const response = await fetch(address).catch(() => null);
    const reason = location.protocol === "file:" ? ", since a page on the disk may not read files" : "";
    if (!response?.ok) throw new Error(`${address} could not be loaded${reason}`);
    return response.text();
  }

  /**
   * @param {string} name
   * @returns {bigint | null}
   */
  #count(name) {
    const text = this.getAttribute(name);
    if (text !== null && !/^[1-9]\d{0,1299}$/.test(text)) throw new Error(`${name} must be a whole number from 1`);
    return text === null ? null : BigInt(text);
  }

  async #open() {
    this.#hasOpened = true;
    const [format, text] = [this.getAttribute("format"), await this.#content()];
    const attribute = (/** @type {string} */ name) => this.getAttribute(name) ?? undefined;
    const [rate, view] = [Number(attribute("fps") ?? DEFAULT_RATE), attribute("view")?.split(",").map(Number) ?? null];
    if (!(rate > 0)) throw new Error("fps must be a number above 0");
    if (view && !(view.length === 4 && view.every(Number.isFinite) && view[2] > 0 && view[3] > 0))
      throw new Error("view must be X,Y,WIDTH,HEIGHT");
    this.#setPace(rate, this.#count("step") ?? 1n);
    [this.#pauseAt, this.#board.home, this.#goal] = [this.#count("pause-after"), view, 0n];
    const bytes = format
      ? await gunzip(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)))
      : new TextEncoder().encode(text);
    const source = (this.#source =
      format === "recording"
        ? new RecordedSource(new TextDecoder().decode(bytes))
        : await EngineSource.open(bytes, attribute));
    this.#board.canvas.setAttribute(
      "aria-label",
      `${source.title}. Space plays or pauses, and the arrows move the view.`,
    );
    this.#back.hidden = this.#seek.hidden = source.length === null;
    this.#seek.max = String(source.length ?? 0);
    this.#speed.max = String(RATES.length - 1 + (source.length === null ? DOUBLINGS : 0));
    const sliders = source.sliders.map((slider) => sliderOf(slider, (setting) => this.#set(setting)));
    this.#sliders.replaceChildren(...sliders);
    if (sliders.length > 0) this.#sliders.append(el("p", {}, "Moving a slider starts the run again."));
    this.#board.fit();
    this.#play(this.hasAttribute("autoplay") && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /** @param {unknown} error */
  #fail(error) {
    const cause = error instanceof WebAssembly.RuntimeError ? "the browser has no more memory for it" : error;
    this.#error.textContent = `ashlab: ${cause instanceof Error ? cause.message : cause}.`;
    this.#isPlaying = false;
    label(this.#toggle, "Play");
  }

  /**
   * @param {number} rate
   * @param {bigint} stride
   */
  #setPace(rate, stride) {
    [this.#rate, this.#stride] = [rate, stride];
    const perSecond = rate * Number(stride);
    this.#speed.valueAsNumber = Math.round(Math.log2(perSecond));
    this.#speed.title = `${withCommas(perSecond < 1 ? perSecond : Math.round(perSecond))} a second`;
  }

  /** @param {boolean} isPlaying */
  #play(isPlaying) {
    if (!this.#source) return;
    const isAtEnd = this.#source.elapsed === this.#source.length;
    this.#goal = isPlaying && isAtEnd ? 0n : this.#source.elapsed;
    [this.#isPlaying, this.#dueAt] = [isPlaying, performance.now() + 1000 / this.#rate];
    label(this.#toggle, isPlaying ? "Pause" : "Play");
    this.#requestFrame();
  }

  /** @param {bigint} frames */
  #step(frames) {
    const [goal, length] = [this.#goal + frames, this.#source?.length];
    this.#play(false);
    if (goal >= 0n && goal <= (length ?? goal)) this.#goal = goal;
  }

  #rewind() {
    this.#play(false);
    this.#goal = 0n;
    this.#board.fit();
  }

  /** @param {string} setting */
  #set(setting) {
    try {
      this.#source?.set(setting);
    } catch (error) {
      this.#fail(error);
      return false;
    }
    this.#error.textContent = "";
    this.#play(this.#isPlaying);
    this.#redraw();
    return true;
  }

  #redraw() {
    this.#isStale = true;
    this.#requestFrame();
  }

  #requestFrame() {
    if (this.#isFrameRequested || !this.#isVisible) return;
    this.#isFrameRequested = true;
    requestAnimationFrame((now) => {
      this.#isFrameRequested = false;
      try {
        if (this.#source) this.#frame(this.#source, now);
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  /**
   * @param {Source} source
   * @param {number} now
   */
  #frame(source, now) {
    const [before, end] = [source.elapsed, source.length ?? this.#pauseAt];
    // A screen's refresh may come a little early.
    if (this.#isPlaying && this.#goal === before && now >= this.#dueAt - 4) {
      this.#dueAt = Math.max(this.#dueAt + 1000 / this.#rate, now);
      this.#goal = end !== null && before < end && before + this.#stride > end ? end : before + this.#stride;
    }
    if (this.#goal !== before) {
      source.moveToward(this.#goal, this.#sliceMs);
      this.#sliceMs = source.elapsed === before ? Math.min(MAX_SLICE_MS, 2 * this.#sliceMs) : SLICE_MS;
      if (source.elapsed === end && this.#isPlaying) this.#play(false);
    }
    if (source.elapsed !== before || this.#isStale) this.#show(source);
    if (this.#isPlaying || this.#goal !== source.elapsed) this.#requestFrame();
  }

  /** @param {Source} source */
  #show(source) {
    this.#isStale = false;
    this.#board.paint(source);
    this.#status.textContent = source.status();
    this.#seek.value = String(source.length === null ? 0 : source.elapsed);
    const legend = source.legend();
    if (String(legend) !== this.#shownLegend) this.#legend.replaceChildren(...legendOf(legend));
    this.#shownLegend = String(legend);
  }
}

// A page may hold the script twice, as a notebook or a list of posts can.
if (!customElements.get("ashlab-viewer")) customElements.define("ashlab-viewer", AshlabViewer);
