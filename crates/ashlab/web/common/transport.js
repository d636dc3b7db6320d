// Where a section's logic runs: in the server, behind a socket, or in this browser, in a worker. The page's `html`
// element says which.

import { notify } from "./notifications.js";
import { tab } from "./storage.js";

/** @typedef {"explore" | "play"} Kind */

const RECENT_MS = 20_000;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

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

/** All workers share one module. It is not streamed, which would need the host to name its type. */
export function compiledModule() {
  const compile = async () => {
    const response = await fetch("wasm/ashlab_web_bg.wasm");
    return WebAssembly.compile(await response.arrayBuffer());
  };
  return (compiled ??= compile().catch((error) => {
    compiled = undefined;
    throw error;
  }));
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
      if (failure === undefined) return this.onmessage?.(event);
      this.close();
      if (!failure) return;
      tab.set("failures", [...recentFailures(), Date.now()]);
      setTimeout(notify, 1000, `ashlab had to start again: ${failure}.`, { isError: true });
    };
    compiledModule().then((module) => {
      if (this.readyState === WebSocket.CLOSED) return;
      this.#worker.postMessage({ kind, module });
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
