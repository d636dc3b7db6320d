// Chromium over its bare debugging protocol. Playwright listens to the network, for which the browser copies each of
// the lab's frames, and that would cost more than the page itself.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-extensions",
  "--force-dark-mode",
  "--remote-debugging-pipe",
];

export class Chromium {
  #folder = mkdtempSync(join(tmpdir(), "ashlab-chromium-"));
  #waiting = new Map();
  #asked = 0;

  constructor() {
    const flags = [...FLAGS, `--user-data-dir=${this.#folder}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
    this.process = spawn(process.env.CHROMIUM ?? "chromium", flags, {
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    });
    let rest = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (rest + text).split("\0");
      rest = messages.pop();
      for (const message of messages.map((one) => JSON.parse(one))) this.#waiting.get(message.id)?.(message);
    });
  }

  /**
   * @param {string} method
   * @param {object} [params]
   * @param {string} [sessionId]
   */
  async call(method, params, sessionId) {
    const id = ++this.#asked;
    this.process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    if (error || result.exceptionDetails) throw new Error(JSON.stringify(error ?? result.exceptionDetails));
    return result;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {() => void} prelude It runs in each document before the document's own scripts.
   */
  async page(width, height, prelude) {
    const { targetId } = await this.call("Target.createTarget", { url: "about:blank", newWindow: true, width, height });
    const { sessionId } = await this.call("Target.attachToTarget", { targetId, flatten: true });
    const call = (/** @type {string} */ method, params = {}) => this.call(method, params, sessionId);
    await call("Page.enable");
    await call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await call("Page.addScriptToEvaluateOnNewDocument", { source: `(${prelude})()` });
    const evaluate = async (/** @type {string} */ expression) =>
      (await call("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result.value;
    return {
      call,
      evaluate,
      load: async (/** @type {string} */ url, /** @type {string} */ until) => {
        await call("Page.navigate", { url });
        while (!(await evaluate(until))) await sleep(100);
      },
      press: (/** @type {string} */ key) => call("Input.dispatchKeyEvent", { type: "keyDown", key }),
      click: async (/** @type {number} */ x, /** @type {number} */ y) => {
        for (const type of ["mousePressed", "mouseReleased"])
          await call("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
      },
      close: () => this.call("Target.closeTarget", { targetId }),
    };
  }

  async close() {
    this.call("Browser.close");
    await once(this.process, "exit");
    rmSync(this.#folder, { recursive: true, maxRetries: 5 });
  }
}
