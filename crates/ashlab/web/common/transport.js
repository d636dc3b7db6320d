// Where a section's logic runs: in the server, behind a socket, or in this browser, in a worker. The page's `html`
// element says which.

import { notify } from "./notifications.js";
import { tab } from "./storage.js";

/** @typedef {"explore" | "play"} Kind */

const RECENT_MS = 20_000;

const FIRST_MODULE = "wasm/ashlab_web_bg.wasm";
const DEFERRED_MODULE = "wasm/deferred.wasm";

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const compiled = new Map();

let noteFirstPicture = () => {};

/** Nothing that can wait is fetched before this. A section with no picture counts its first message. */
export const firstPicture = new Promise((resolve) => (noteFirstPicture = () => resolve(null)));

/** @param {Kind} kind */
export function runsInBrowser(kind) {
  return document.documentElement.dataset[kind] === "browser";
}

/** @returns {number[]} The times at which this tab's workers have lately failed. */
function recentFailures() {
  return [tab.get("failures")].flat().filter((time) => Date.now() - time < RECENT_MS);
}

/** If so, what the last session opened has ended it, and must not be opened again. */
export function keepsFailing() {
  return recentFailures().length > 1;
}

/**
 * All workers share one copy. It is not streamed, which would need the host to name its type.
 * @param {string} path
 */
function compiledModule(path) {
  const compile = async () => {
    const response = await fetch(path);
    if (!response.ok) throw new Error(response.statusText);
    return WebAssembly.compile(await response.arrayBuffer());
  };
  const module = compiled.get(path) ?? compile();
  compiled.set(path, module);
  module.catch(() => compiled.delete(path));
  return module;
}

/** The part of a WebSocket that a Connection uses. */
export class WorkerSocket {
  /** @type {number} */
  readyState = WebSocket.CONNECTING;
  binaryType = "arraybuffer";
  /** @type {(() => void) | null} */
  onopen = null;
  /** @type {((event: MessageEvent) => void) | null} */
  onmessage = null;
  /** @type {((event: CloseEvent) => void) | null} */
  onclose = null;
  #worker = new Worker("worker/main.js", { type: "module" });

  /** @param {Kind} kind */
  constructor(kind) {
    const cannotLoad = (/** @type {unknown} */ error) =>
      this.close(
        error instanceof WebAssembly.CompileError
          ? "This browser cannot run ashlab. It needs WebAssembly with SIMD."
          : "ashlab could not be loaded. Trying again…",
      );
    this.#worker.onerror = cannotLoad;
    this.#worker.onmessage = (event) => {
      const { failure } = event.data;
      if (event.data instanceof ArrayBuffer || kind === "play") noteFirstPicture();
      if (failure === undefined) return this.onmessage?.(event);
      this.close();
      if (!failure) return;
      tab.set("failures", [...recentFailures(), Date.now()]);
      setTimeout(notify, 1000, `ashlab had to start again: ${failure}.`, { isError: true });
    };
    const needed = [FIRST_MODULE, ...(kind === "play" ? [DEFERRED_MODULE] : [])];
    Promise.all(needed.map(compiledModule)).then(([module, deferred]) => {
      if (this.readyState === WebSocket.CLOSED) return;
      this.#worker.postMessage({ kind, module, deferred });
      // If this fails, the worker fetches it when it is needed.
      firstPicture
        .then(() => compiledModule(DEFERRED_MODULE))
        .then((rest) => this.#worker.postMessage(rest))
        .catch(() => {});
      this.readyState = WebSocket.OPEN;
      this.onopen?.();
    }, cannotLoad);
  }

  /** @param {string} text */
  send(text) {
    this.#worker.postMessage(text);
  }

  close(reason = "") {
    if (this.readyState === WebSocket.CLOSED) return;
    this.readyState = WebSocket.CLOSED;
    this.#worker.terminate();
    this.onclose?.(new CloseEvent("close", { reason }));
  }
}
