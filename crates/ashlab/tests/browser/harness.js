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

import { StaticHost, writeSite } from "./static-host.js";

export const ASHLAB = process.env.ASHLAB ?? fileURLToPath(new URL("../../../../target/debug/ashlab", import.meta.url));
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);
export const PHONE = { viewport: { width: 390, height: 720 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const SMALL_PHONE = { ...PHONE, viewport: { width: 320, height: 640 } };
export const SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 390 } };
export const DESKTOP = { viewport: { width: 1360, height: 800 } };

/** `url` is the printed address, with its token. A test may append `#explore/...` to it. */
export class Server {
  folder = mkdtempSync(join(tmpdir(), "ashlab-"));
  /** The address for guests, or null for none. */
  share = "127.0.0.1";

  async start(...options) {
    const port = this.url ? new URL(this.url).port : "0";
    const share = this.share ? [`--share=${this.share}`] : [];
    const all = ["serve", "--no-open", "--port", port, "--matches", this.folder, ...share, ...options];
    this.process = spawn(ASHLAB, all, { stdio: ["ignore", "pipe", "ignore"] });
    const lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
    this.url = (await lines.next()).value;
    this.guestUrl = this.share && (await lines.next()).value;
    assert.ok(this.url, "the server did not start");
    return this;
  }

  /** Adds the token to a path or an address of this server, as if the browser had remembered it. */
  withToken(address) {
    const [own, url] = [new URL(this.url), new URL(address, this.url)];
    if (url.origin === own.origin) url.searchParams.set("token", own.searchParams.get("token"));
    return url.href;
  }

  async kill() {
    this.isRestarted = true;
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
  }

  async close() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }
}

export function onPath(program) {
  const files = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return files.find(existsSync);
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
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

/** Replaces the text of a control by pressing keys. */
export async function type(control, text) {
  await control.click();
  await control.page().keyboard.press("Control+a");
  await control.page().keyboard.press("Delete");
  await control.page().keyboard.type(text);
}

/** Chooses an option of a `select` with the arrow keys. */
export async function choose(control, value) {
  await control.focus();
  const way = () =>
    control.evaluate((select, value) => {
      const wanted = [...select.options].findIndex((option) => option.value === value && !option.hidden);
      if (wanted < 0) throw new Error(`there is no option ${value}`);
      return Math.sign(wanted - select.selectedIndex);
    }, value);
  for (let step = await way(); step !== 0; step = await way())
    await control.page().keyboard.press(step > 0 ? "ArrowDown" : "ArrowUp");
}

/** Touches the screen with each list of [x, y] in turn, and then lifts all fingers. A number is a pause in ms. */
export async function touch(page, ...moments) {
  const input = await page.context().newCDPSession(page);
  let fingers = 0;
  for (const points of moments) {
    if (typeof points === "number") await page.waitForTimeout(points);
    else {
      const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
      await input.send("Input.dispatchTouchEvent", {
        type: points.length > fingers ? "touchStart" : "touchMove",
        touchPoints,
      });
      fingers = points.length;
    }
  }
  await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await input.detach();
}

/** Fails unless all of each element is on the screen, and nothing covers its middle. */
export async function assertOnScreen(...locators) {
  for (const locator of locators) {
    await locator.waitFor();
    const fault = await locator.evaluate((element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      if (left < -1 || top < -1 || right > window.innerWidth + 1 || bottom > window.innerHeight + 1)
        return "is off the screen";
      const above = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      return element.contains(above) ? null : `is under ${above?.tagName}.${above?.className}`;
    });
    assert.equal(fault, null, `${locator} ${fault}`);
  }
}

/** Fails if a control or a text is wider than the screen or than its own box. */
export async function assertNoOverflow(page) {
  const faults = await page.evaluate(() =>
    [...document.querySelectorAll("button, a, input, select, h2, h3, p, b")]
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        const isCut = !element.matches("input, select") && element.scrollWidth > element.clientWidth + 1;
        return width > 1 && element.checkVisibility() && (left < -1 || right > window.innerWidth + 1 || isCut);
      })
      .map((element) => `${element.tagName} ${element.ariaLabel ?? element.textContent}`),
  );
  assert.deepEqual(faults, []);
}

/** Waits until an element's whole text is this, or matches this. */
export function sees(locator, text) {
  const hasText = typeof text === "string" ? new RegExp(`^${text.replace(/[^\w ,]/g, "\\$&")}$`) : text;
  return locator.filter({ hasText }).first().waitFor();
}

/**
 * Returns a `test` whose body gets a server of its own, and `open` for a page in a new browser.
 * Any console error fails it. With ON_SITE set, the static site takes the server's place, and a test is skipped if it
 * has options for the server or is made by `test.onServer`.
 */
export function browserTests({ onSite = Boolean(process.env.ON_SITE) } = {}) {
  let browser, site;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  const define = (needsServer, name, body, serveOptions) =>
    test(name, { skip: onSite && needsServer && "it needs the server" }, async () => {
      const host = onSite ? new StaticHost((site ??= writeSite(ASHLAB))) : new Server();
      const [server, errors, contexts] = [await host.start(...serveOptions), [], []];
      const open = async (url, options = DESKTOP) => {
        contexts.push(
          await browser.newContext({
            colorScheme: "dark",
            permissions: ["clipboard-read", "clipboard-write"],
            ...options,
          }),
        );
        const page = await contexts.at(-1).newPage();
        page.setDefaultTimeout(PATIENCE_MS);
        // Chromium itself logs each try at a server that a test has killed.
        const isExpected = (text) => /^WebSocket connection|net::ERR_/.test(text) && server.isRestarted;
        page.on(
          "console",
          (message) => message.type() === "error" && !isExpected(message.text()) && errors.push(message.text()),
        );
        page.on("pageerror", (error) => errors.push(error.stack));
        await page.goto(server.withToken(url));
        return page;
      };
      const restart = async () => {
        // The site's sessions end with their pages.
        if (onSite) return Promise.all(contexts.flatMap((context) => context.pages().map((page) => page.reload())));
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
  const ownTest = (name, body, ...serveOptions) => define(serveOptions.length > 0, name, body, serveOptions);
  ownTest.onServer = (name, body, ...serveOptions) => define(true, name, body, serveOptions);
  return ownTest;
}
