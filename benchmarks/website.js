// Measures the static site in headless Chromium, and prints the figures as JSON for `website.py`.
// Usage: website.js SOUP GENERATIONS. LIFEVIEWER names a script of LifeViewer's sources that leaves `Controller` global.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { CALM, counts, goTo, keys, upload } from "../crates/ashlab/tests/browser/explore-actions.js";
import { ASHLAB, launch } from "../crates/ashlab/tests/browser/harness.js";
import { StaticHost, writeSite } from "../crates/ashlab/tests/browser/static-host.js";

const [soup, generations] = process.argv.slice(2);
const ROUNDS = 3;
const SCREEN = { viewport: { width: 1920, height: 1080 }, serviceWorkers: "block" };

/** Runs in the page. Notes when a jump is asked for, and when each frame is taken. */
function instrument() {
  const log = (window.log = { asked: 0, frames: [] });
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message) {
    if (String(message).includes('"goTo"')) log.asked = performance.now();
    if (String(message).includes('"seen"')) log.frames.push(performance.now());
    return postMessage.call(this, message);
  };
}

/** @param {string | number} count */
function populationAt(count) {
  return JSON.parse(execFileSync(ASHLAB, ["run", soup, "-g", String(count), "--json"])).population;
}

/**
 * The milliseconds from asking for a generation to the frame that shows it.
 * @param {import("playwright-core").Page} page
 * @param {number} goal
 */
async function jump(page, goal) {
  await goTo(page, String(goal));
  return page.evaluate(async (shown) => {
    while (document.querySelector("[data-count=generation]").textContent !== shown)
      await new Promise(requestAnimationFrame);
    return performance.now() - window.log.asked;
  }, goal.toLocaleString("en"));
}

/** @param {object} options */
async function openLab(options) {
  const page = await (await browser.newContext({ ...options, ...SCREEN })).newPage();
  await page.addInitScript(instrument);
  await page.goto(host.url);
  await page.waitForFunction(() => window.log.frames.length > 0);
  return page;
}

/** @param {import("playwright-core").Page} page */
async function openSoup(page) {
  await upload(page, "soup.rle", readFileSync(soup));
  await counts(page, "0", populationAt(0).toLocaleString("en"));
  await page.waitForTimeout(3000);
}

async function jumps() {
  let release;
  host.delays.set("wasm/deferred.wasm", new Promise((resolve) => (release = resolve)));
  const page = await openLab(CALM);
  const download = host.sent.reduce((sum, content) => sum + gzipSync(content).length, 0) / 1e6;
  release();
  const gun = await jump(page, 1e12);
  await openSoup(page);
  const times = [];
  for (let round = 1; round <= ROUNDS; round++) times.push(await jump(page, round * generations));
  const [site, last] = [(1000 * generations) / Math.min(...times), ROUNDS * generations];
  await counts(page, last.toLocaleString("en"), populationAt(last).toLocaleString("en"));
  await page.close();
  return { download, gun, site };
}

async function frames() {
  const ceiling = await (
    await browser.newPage(SCREEN)
  ).evaluate(async () => {
    const start = await new Promise(requestAnimationFrame);
    for (let count = 1; count < 120; count++) await new Promise(requestAnimationFrame);
    return 120_000 / ((await new Promise(requestAnimationFrame)) - start);
  });
  const page = await openLab({});
  await openSoup(page);
  await keys(page, "+", "Enter");
  await page.waitForTimeout(1000);
  await page.evaluate(() => (window.log.frames = []));
  await page.waitForTimeout(5000);
  const times = await page.evaluate(() => window.log.frames);
  await page.close();
  return { ceiling, frames: (1000 * (times.length - 1)) / (times.at(-1) - times[0]) };
}

/** @param {string} script */
async function lifeViewer(script) {
  const viewer = `<div class="viewer"><textarea>${readFileSync(soup)}</textarea><canvas width="960" height="960"></canvas></div>`;
  const head =
    '<meta charset="utf-8"><meta name="LifeViewer" content="viewer textarea"><script src="peer.js"></script>';
  host.replaced.set("peer.js", readFileSync(script)).set("peer.html", `<!doctype html>${head}${viewer}`);
  const page = await browser.newPage(SCREEN);
  await page.goto(`${host.url}peer.html`);
  await page.waitForFunction(() => window.Controller.getView(0)?.engine.population > 0);
  const { milliseconds, population } = await page.evaluate((total) => {
    const [{ engine }, start] = [window.Controller.getView(0), performance.now()];
    for (let count = 0; count < total; count++) engine.nextGeneration(true);
    return { milliseconds: performance.now() - start, population: engine.population };
  }, Number(generations));
  assert.equal(population, populationAt(generations));
  return { lifeviewer: (1000 * generations) / milliseconds };
}

const [host, browser] = [await new StaticHost(writeSite(ASHLAB)).start(), await launch()];
const figures = { ...(await jumps()), ...(await frames()) };
if (process.env.LIFEVIEWER) Object.assign(figures, await lifeViewer(process.env.LIFEVIEWER));
await browser.close();
host.close();
console.log(JSON.stringify(figures));
