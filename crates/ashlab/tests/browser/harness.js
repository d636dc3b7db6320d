// A server and Chromium, for the tests and the benchmark. ASHLAB and CHROMIUM name other programs than the defaults.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const ASHLAB = process.env.ASHLAB ?? fileURLToPath(new URL("../../../../target/debug/ashlab", import.meta.url));
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1360, height: 800 } };

export class Server {
  folder = mkdtempSync(join(tmpdir(), "ashlab-"));

  async start(...options) {
    const port = this.url ? new URL(this.url).port : "0";
    const all = ["serve", "--no-open", "--port", port, "--matches", this.folder, "--share=127.0.0.1", ...options];
    this.process = spawn(ASHLAB, all, { stdio: ["ignore", "pipe", "ignore"] });
    const lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    [this.url, this.guestUrl] = [(await lines.next()).value, (await lines.next()).value];
    assert.ok(this.guestUrl, "the server did not start");
    return this;
  }

  async kill() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
  }

  async close() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }
}

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Fails on a serious or critical finding of axe-core. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}

/** Waits until an element's whole text is this, or matches this. */
export function sees(locator, text) {
  const hasText = typeof text === "string" ? new RegExp(`^${text.replace(/[^\w ,]/g, "\\$&")}$`) : text;
  return locator.filter({ hasText }).first().waitFor();
}

/**
 * Returns a `test` whose body gets a server of its own, and `open` for a page in a new browser.
 * Any console error fails it.
 */
export function browserTests() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  return (name, body, ...serveOptions) =>
    test(name, async () => {
      const [server, errors, contexts] = [await new Server().start(...serveOptions), [], []];
      const open = async (url, options = DESKTOP) => {
        contexts.push(
          await browser.newContext({
            colorScheme: "dark",
            permissions: ["clipboard-read", "clipboard-write"],
            ...options,
          }),
        );
        const page = await contexts.at(-1).newPage();
        page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
        // Chromium itself logs each try at a server that a test has killed.
        const isExpected = (text) => text.startsWith("WebSocket connection") && server.isRestarted;
        page.on(
          "console",
          (message) => message.type() === "error" && !isExpected(message.text()) && errors.push(message.text()),
        );
        page.on("pageerror", (error) => errors.push(error.stack));
        await page.goto(url);
        return page;
      };
      const restart = async () => {
        server.isRestarted = true;
        await server.kill();
        await server.start(...serveOptions);
      };
      try {
        await body({ server, open, restart });
      } finally {
        await Promise.all(contexts.map((context) => context.close()));
        await server.close();
        assert.deepEqual(errors, []);
      }
    });
}
