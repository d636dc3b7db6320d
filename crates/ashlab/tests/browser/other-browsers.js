// Firefox and WebKit behind one small interface, since Playwright drives only its own builds of them. FIREFOX names
// another program than `firefox-esr` or `firefox`.
//
// Each launcher resolves to { errors, goto, reload, evaluate, resize, drag, press, type, confirming, close }.
// `drag` presses the mouse at the first [x, y] and releases it at the last, `press` holds its keys down together, and
// `confirming` answers OK to the question that an action causes. Only Firefox has `screenshot`, since
// WebKit's command for it can hang.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import puppeteer from "puppeteer-core";
import { Key, WebDriver, until } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

import { startErrorProxy } from "./error-proxy.js";
import { PATIENCE_MS, onPath } from "./harness.js";

/** Puppeteer turns off updates and telemetry. With no name lookups, whatever is left cannot leave the machine. */
const NO_BACKGROUND_REQUESTS = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

/** Each test loads one page at a time, so spare processes only cost time. */
const FEW_PROCESSES = { "dom.ipc.processPrelaunch.enabled": false, "browser.newtab.preload": false };

export async function launchFirefox() {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox"),
    extraPrefsFirefox: { ...NO_BACKGROUND_REQUESTS, ...FEW_PROCESSES },
    networkEnabled: false,
    timeout: 60_000,
  });
  const [[page], errors] = [await browser.pages(), []];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  return {
    errors,
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    evaluate: (script, ...values) => page.evaluate(script, ...values),
    resize: (size) => page.setViewport(size),
    screenshot: async (clip) => Buffer.from(await page.screenshot({ clip })),
    async drag(first, ...rest) {
      await page.mouse.move(...first);
      await page.mouse.down();
      for (const point of rest) await page.mouse.move(...point);
      await page.mouse.up();
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.down(key);
      for (const key of keys.reverse()) await page.keyboard.up(key);
    },
    type: (text) => page.keyboard.type(text),
    async confirming(action) {
      page.once("dialog", (dialog) => dialog.accept());
      await action();
    },
    close: () => browser.close(),
  };
}

/** WebKitGTK's MiniBrowser has no headless mode, so it gets a display of its own. It makes no requests by itself. */
export async function launchWebKit() {
  const [home, children, proxies, errors] = [mkdtempSync(join(tmpdir(), "ashlab-webkit-")), [], [], []];
  const start = async (program, options, env) => {
    const child = spawn(program, options, { env, stdio: ["ignore", "pipe", "ignore"] });
    await once(child, "spawn");
    children.unshift(child);
    return createInterface(child.stdout);
  };
  const stop = async () => {
    for (const child of children) if (child.kill()) await once(child, "exit");
    for (const proxy of proxies) proxy.close();
    rmSync(home, { recursive: true, maxRetries: 5 });
  };

  let driver;
  try {
    const screen = await start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1100x24"]);
    const { value: display } = await screen[Symbol.asyncIterator]().next();
    if (!display) throw new Error("Xvfb did not start");
    const port = await findFreePort("127.0.0.1");
    await start("WebKitWebDriver", ["--host=127.0.0.1", `--port=${port}`], {
      PATH: process.env.PATH,
      HOME: home,
      LANG: "C.UTF-8",
      DISPLAY: `:${display}`,
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    });
    const url = `http://127.0.0.1:${port}`;
    await waitForServer(url, 60_000);
    driver = WebDriver.createSession(new Executor(new HttpClient(url)), {});
    await driver.getSession();
  } catch (error) {
    await stop();
    throw error;
  }

  const codeOf = (key) => (key.length === 1 ? key : Key[key.replace(/\B[A-Z]/g, "_$&").toUpperCase()]);
  const at = ([x, y]) => ({ x: Math.round(x), y: Math.round(y), duration: 0 });
  return {
    errors,
    async goto(address) {
      const url = new URL(address);
      if (url.port && !proxies.some((proxy) => proxy.address().port === Number(url.port))) {
        proxies.push(await startErrorProxy(url.port, errors));
        url.port = proxies.at(-1).address().port;
      }
      await driver.get(url.href);
    },
    reload: () => driver.navigate().refresh(),
    evaluate: (script, ...values) => driver.executeScript(script, ...values),
    resize: (size) => driver.manage().window().setRect(size),
    async drag(first, ...rest) {
      const actions = driver.actions().move(at(first)).press();
      for (const point of rest) actions.move(at(point));
      await actions.release().perform();
    },
    async press(...keys) {
      const actions = driver.actions();
      for (const key of keys) actions.keyDown(codeOf(key));
      for (const key of keys.reverse()) actions.keyUp(codeOf(key));
      await actions.perform();
    },
    type: (text) => driver.actions().sendKeys(text.replaceAll("\n", Key.RETURN)).perform(),
    async confirming(action) {
      await action();
      await (await driver.wait(until.alertIsPresent(), PATIENCE_MS)).accept();
    },
    close: () => Promise.race([driver.quit(), sleep(10_000, null, { ref: false })]).finally(stop),
  };
}
