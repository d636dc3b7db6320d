// The static site: what it needs from its host, and what it does without one.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { CALM, click, counts, enter, generation, goTo, isStored, openModel, panel, saved } from "../explore-actions.js";
import { ASHLAB, browserTests, sees } from "../harness.js";

const test = browserTests({ onSite: true });
const isControlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test("the first picture needs at most 1.5 MB, and the rest is fetched when it is needed", async ({ server, open }) => {
  let release;
  server.delays.set("wasm/deferred.wasm", new Promise((resolve) => (release = resolve)));
  const page = await open(server.url, { ...CALM, serviceWorkers: "block" });
  await counts(page, "0", "36");
  const bytes = server.sent.reduce((sum, content) => sum + gzipSync(content).length, 0);
  assert.ok(bytes <= 1_500_000, `${bytes} bytes`);
  await goTo(page, "1e12");
  await counts(page, "1,000,000,000,000", "166,666,666,713");
  await Promise.all([openModel(page, "sir"), page.waitForTimeout(2000).then(release)]);
  await sees(page.locator(".legend"), /infected/);
});

test("a game that is started before the code has arrived begins when it has", async ({ server, open }) => {
  let release;
  server.delays.set("wasm/deferred.wasm", new Promise((resolve) => (release = resolve)));
  const page = await open(`${server.url}#play`, CALM);
  await click(page, "Start the game");
  release();
  await page.locator(".players").waitFor();
});

test("after one visit, all three sections work with no network, and a game is kept", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await isControlled(page);
  server.kill();
  await page.reload();
  await counts(page, "0", "36");
  await goTo(page, "1e12");
  await counts(page, "1,000,000,000,000", "166,666,666,713");
  await click(page, "Back to the start");
  await click(page, "Identify the pattern");
  await sees(page.locator(".identity"), /period 30/);
  await page.getByRole("link", { name: "Learn", exact: true }).click();
  await sees(page.locator(".board-counts"), /Generation 0/);
  await page.getByRole("link", { name: "Play" }).click();
  await click(page, "Start the game");
  await page.locator(".players").waitFor();
  await page.reload();
  await page.locator(".players").waitFor();
});

test("a new version is taken only when it is whole, and when the user agrees", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await isControlled(page);
  const [style, worker] = ["lab/styles.css", "service-worker.js"].map((name) =>
    readFileSync(join(server.site, name), "utf8"),
  );
  const hash = (text) => createHash("sha256").update(text).digest("base64");
  const newStyle = `${style}\nbody { order: 7 }`;
  const order = () => page.evaluate(() => getComputedStyle(document.body).order);
  const update = () =>
    page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (installing.state === "installing")
        await new Promise((wake) => installing.addEventListener("statechange", wake));
      return installing.state;
    });
  server.replaced.set(
    "service-worker.js",
    worker.replace(hash(style), hash(newStyle)).replace('"version":"', '"version":"new'),
  );
  server.isRestarted = true;
  server.replaced.set("lab/styles.css", newStyle);
  assert.equal(await update(), "redundant");
  server.replaced.set(
    "index.html",
    readFileSync(join(server.site, "index.html"), "utf8").replace('"version" content="', "$&new"),
  );
  server.replaced.delete("lab/styles.css");
  assert.equal(await update(), "redundant");
  server.replaced.set("lab/styles.css", newStyle);
  assert.equal(await update(), "installed");
  await page.reload();
  assert.equal(await order(), "0");
  await Promise.all([page.waitForEvent("load"), click(page, "Use it now")]);
  assert.equal(await order(), "7");
});

test("a seed gives the same cells as in the program, for p2life and for every model", async (context) => {
  const page = await context.open(context.server.url, CALM);
  const native = (extension, ...options) => {
    const file = join(context.server.folder, `native.${extension}`);
    execFileSync(ASHLAB, ["run", ...options, "-g", "20", "-o", file], { stdio: "ignore" });
    return readFileSync(file, "utf8");
  };
  const run = async () => {
    await goTo(page, "20");
    await generation(page, "20");
    await panel(page, "Pattern");
    return ["--seed", await page.locator(".facts dd").last().textContent()];
  };
  await counts(page, "0", "36");
  await click(page, "Two colours");
  await sees(page.locator(".facts"), /p2life/);
  const soup = ["--soup", "--rule", "p2life", "--grid", "torus:96x64", ...(await run())];
  const cells = (rle) => String(rle).replace(/^#C .*\n/gm, "");
  assert.equal(cells(await saved(page, "rle")), cells(native("rle", ...soup)));
  await openModel(page, "resources");
  const model = ["--rule", "resources", ...(await run())];
  assert.equal(String(await saved(page, "cells.csv")), native("cells.csv", ...model));
  for (const { name } of JSON.parse(execFileSync(ASHLAB, ["models", "--json"])).models) {
    await openModel(page, name);
    const options = ["--rule", name, ...(await run())];
    assert.equal(String(await saved(page, "csv")), native("csv", ...options), name);
  }
});

test("a jump to 2^4000 fits the stack", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await goTo(page, "2^4000");
  await counts(page, /^1\.318×10¹²⁰⁴$/, /^2\.197×10¹²⁰³$/);
});

test("a worker that fails is replaced, and a document that keeps ending it is set aside", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await goTo(page, "7");
  await isStored(page, ({ text }) => /Gen=7/.test(text));
  const fail = async () => {
    const [next, worker] = [page.waitForEvent("worker"), page.workers().at(-1)];
    await worker.evaluate(() => postMessage({ failure: "a test" })).catch(() => {});
    await next;
  };
  await fail();
  await sees(page.locator(".notice"), /had to start again: a test/);
  await click(page, "Step");
  await isStored(page, ({ text }) => /Gen=8/.test(text));
  await fail();
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save it")]);
  assert.match(readFileSync(await download.path(), "utf8"), /Gen=8/);
  await generation(page, "0");
});

test("a pattern that is too large to keep is said to be, and leaves the last copy", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await goTo(page, "7");
  await isStored(page, ({ text }) => /Gen=7/.test(text));
  await panel(page, "File");
  await enter(page.locator("#panel-File").getByLabel("Size"), "3200x3200");
  await sees(page.locator(".notice"), /cannot keep all of this/);
  const questions = [];
  page.on("dialog", (dialog) => questions.push(dialog.type()) && dialog.accept());
  await page.reload();
  await sees(page.locator(".notice"), /the last copy that fitted/);
  await generation(page, "7");
  assert.deepEqual(questions, ["beforeunload"]);
});

test("two tabs share their matches", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, CALM);
  await page.locator(".lobby").waitFor();
  const other = await page.context().newPage();
  await other.goto(`${server.url}#play`);
  await click(page, "Start the game");
  await page.locator(".players").waitFor();
  await sees(other.locator(".matches li"), /Turn 1 of/);
  await click(page, "Pass");
  await sees(other.locator(".matches li"), /Turn 2 of/);
  other.once("dialog", (dialog) => dialog.accept());
  await other.getByRole("button", { name: /^Delete Duel/ }).click();
  await sees(page.locator(".lobby h2"), /cannot be opened/);
});

test("a long identification leaves the board alive, and can be cancelled", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await panel(page, "Rule");
  await enter(page.getByLabel("Rule, by notation or name"), "B34/S34");
  await goTo(page, "500");
  await generation(page, "500");
  await panel(page, "Pattern");
  await click(page, "Identify the pattern");
  await click(page, "Step");
  await generation(page, "501");
  await click(page, "Cancel");
  await page.locator(".identity").waitFor({ state: "hidden" });
});

test("the site is written over itself, but not over another page", async ({ server }) => {
  writeFileSync(join(server.folder, "index.html"), "mine");
  const { status, stderr } = spawnSync(ASHLAB, ["site", "-o", server.folder], { encoding: "utf8" });
  assert.deepEqual([status, readFileSync(join(server.folder, "index.html"), "utf8")], [1, "mine"]);
  assert.match(stderr, /index.html is not from `ashlab site`/);
  assert.equal(spawnSync(ASHLAB, ["site", "-o", server.site]).status, 0);
});

browserTests({ onSite: false })("a guest's Explore runs in their own browser", async ({ server, open }) => {
  const page = await open(`${server.guestUrl}#learn`, CALM);
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await page.reload();
  await sees(page.locator(".board-counts"), /Generation 0/);
  await page.getByRole("link", { name: "Explore" }).click();
  await counts(page, "0", "36");
  await goTo(page, "30");
  await counts(page, "30", "41");
  assert.deepEqual(sockets, []);
});
