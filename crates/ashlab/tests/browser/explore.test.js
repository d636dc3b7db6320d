import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import {
  CALM,
  board,
  click,
  copied,
  counts,
  emptyBoard,
  enter,
  generation,
  goTo,
  isStored,
  keys,
  link,
  openModel,
  panel,
  restartFor,
  saved,
  slide,
  upload,
} from "./explore-actions.js";
import { ASHLAB, DESKTOP, PHONE, assertAccessible, browserTests, choose, sees, type } from "./harness.js";

const test = browserTests();
const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";

/** The mean place of the pixels that have the colour of a live cell. */
const centreOfLight = (page) =>
  board(page).evaluate((canvas) => {
    const [{ data }, sums] = [canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height), [0, 0, 0]];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if (data[4 * pixel] === 255)
        [pixel % canvas.width, Math.floor(pixel / canvas.width), 1].forEach((part, index) => (sums[index] += part));
    }
    return [sums[0] / sums[2], sums[1] / sums[2]];
  });

test("a glider is drawn, moves, steps back, and is undone", async (context) => {
  const page = await emptyBoard(context);
  const [{ x, y, width, height }, cell] = [await board(page).boundingBox(), 22];
  const at = (column, row) => [x + width / 2 + (column + 0.5) * cell, y + height / 2 + (row + 0.5) * cell];
  await page.mouse.click(...at(1, 0));
  await page.mouse.click(...at(2, 1));
  await page.mouse.move(...at(0, 2));
  await page.mouse.down();
  await page.mouse.move(...at(2, 2), { steps: 4 });
  await page.mouse.up();
  await page.mouse.move(5, 5);
  await counts(page, "0", "5");
  const before = await centreOfLight(page);
  await keys(page, "Space", "Space", "Tab");
  await counts(page, "12", "5");
  assert.deepEqual(
    (await centreOfLight(page)).map((along, axis) => Math.round((along - before[axis]) / cell)),
    [3, 3],
  );
  await keys(page, "b");
  await counts(page, "11", "5");
  await slide(page, "Scrub through the run", "Home");
  await counts(page, "0", "5");
  for (const now of "1234") {
    await page.keyboard.press("ArrowRight");
    await generation(page, now);
  }
  await counts(page, "4", "5");
  await keys(page, "Control+z", "Control+z");
  await counts(page, "0", "2");
  await keys(page, "Control+Shift+z", "Control+Shift+z");
  await counts(page, "4", "5");
  await keys(page, "?");
  await sees(page.getByRole("dialog"), /one generation back/);
  await assertAccessible(page);
});

test("a pattern is pasted, turned, identified, followed and asked why", async (context) => {
  const page = await emptyBoard(context);
  await page.evaluate((text) => navigator.clipboard.writeText(text), "x = 5, y = 4\nbo2bo$o$o3bo$4o!");
  await keys(page, "Control+v");
  await sees(page.locator(".selected span"), "Click to paste 5 × 4");
  await keys(page, ">");
  await sees(page.locator(".selected span"), "Click to paste 4 × 5");
  await board(page).click();
  await counts(page, "0", "9");
  await keys(page, "y", "i");
  await sees(page.locator(".identity"), /c\/2 orthogonal spaceship of period 4.*xq4_6frc/);
  await assertAccessible(page);
  await keys(page, "t");
  await page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
  await page.mouse.move(5, 5);
  const before = await centreOfLight(page);
  await goTo(page, "4000");
  await counts(page, "4,000", "9");
  assert.deepEqual(await centreOfLight(page), before);
  await keys(page, "w", ".");
  await sees(page.locator(".why"), /It will .*live neighbour/);
  await assertAccessible(page);
});

test("a macrocell file jumps to 1e12, and a heavy run can be stopped", async ({ server, open }) => {
  const [page, file] = [await open(server.url), join(server.folder, "gun.mc")];
  execFileSync(ASHLAB, ["convert", "gosper-gun", file], { stdio: "ignore" });
  await generation(page, /^[1-9]/);
  await upload(page, "gun.mc", readFileSync(file));
  await counts(page, "0", "36");
  await goTo(page, "1e12");
  await counts(page, "1,000,000,000,000", "166,666,666,713");
  await keys(page, "f");
  await sees(page.locator(".place"), /×10⁸ cells a px/);
  await choose(page.getByLabel("Save as"), "mc");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save")]);
  const again = execFileSync(ASHLAB, ["run", await download.path(), "-g", "0", "--json"]);
  assert.equal(JSON.parse(again).population, 166_666_666_713);

  await openModel(page, "stochastic-life");
  await sees(page.locator("#panel-Models h2"), "stochastic-life");
  await goTo(page, "1e12");
  await sees(page.locator(".counts"), /On the way to 1,000,000,000,000/);
  const other = await open(server.url);
  await generation(other, /^[1-9]\d/);
  await click(page, "Stop");
  await sees(page.locator(".counts"), /^Generation/);
});

test("a model's slider changes its run, and its editor shows a fault in place", async ({ server, open }) => {
  const page = await open(server.url, { ...DESKTOP, colorScheme: "light", reducedMotion: "reduce" });
  await counts(page, "0", "36");
  await openModel(page, "sir");
  await counts(page, "0", "12");
  await slide(page, "infection slider", "Home");
  // The seed is random, so this must be long enough for every case to recover.
  await goTo(page, "200");
  await counts(page, "200", "0");
  await sees(page.locator(".key"), /recovered12(?!\d)/);
  await enter(page.getByLabel("first cases", { exact: true }), "400");
  await slide(page, "infection slider", "End");
  await type(page.getByLabel("infection", { exact: true }), "2");
  await page.keyboard.press("Enter");
  await sees(page.locator(".notice"), /must be from 0 to 1/);
  await click(page, "Restart");
  await counts(page, "0", "400");
  await goTo(page, "50");
  await counts(page, "50", /^[1-9]/);
  await sees(page.locator(".key"), /^susceptible0recovered/);
  await sees(page.locator(".legend"), /infected.*recovered/);

  await page.getByText("Edit the model").click();
  await type(page.getByLabel("The model's file"), 'version = 1\nstates = ["off", "on"]\nrules = ["off -> onn"]');
  await click(page, "Run this file");
  await sees(page.locator(".faulty"), "3");
  await sees(page.locator("#panel-Models .fault"), /did you mean on\?/);
  await assertAccessible(page);
});

test("every model opens, and can be shown in each of its ways", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  for (const { name } of JSON.parse(execFileSync(ASHLAB, ["models", "--json"])).models) {
    await openModel(page, name);
    const shows = page.locator(".shows label", { hasText: /^Show/ }).locator("select");
    const ways = Math.max(1, await shows.locator("option").count());
    for (let index = 0; index < ways; index++) {
      if (ways > 1) await choose(shows, await shows.locator("option").nth(index).getAttribute("value"));
      await keys(page, "Space");
      await generation(page, String(index + 1));
    }
  }
  assert.equal(await page.locator(".notice").count(), 0);
});

test("rules are edited and compared", async (context) => {
  const page = await emptyBoard(context, PHONE);
  await panel(page, "Library");
  await type(page.getByLabel("Search the library"), "acorn");
  await assertAccessible(page);
  await page.locator(".tiles .tile").first().click();
  await generation(page, /^[1-9]/);
  await click(page, "Back to the start");
  await counts(page, "0", "7");
  await panel(page, "Rule");
  await page.getByLabel("Survival with 1").click();
  await sees(page.locator(".words"), /survives with 1 to 3/);
  await type(page.getByLabel("A second rule"), "Life");
  await click(page, "Compare");
  await page.getByRole("tab", { name: "Rule" }).tap();
  await goTo(page, "100");
  await sees(page.locator(".panes"), /B3.S123 · 950.*B3.S23 · 76/);
  await panel(page, "Rule");
  await type(page.getByLabel("Rule, by notation or name"), "B9/S23");
  await click(page, "Apply");
  await sees(page.locator("#panel-Rule .fault"), /9/);
  await assertAccessible(page);
});

test("work outlasts a reload and the server, and travels in a link", async (context) => {
  const page = await emptyBoard(context);
  await upload(page, "odd.rle", `#N <img src=x onerror=alert(1)>\n${GLIDER}`);
  await counts(page, "0", "5");
  await keys(page, "Tab");
  await counts(page, "10", "5");
  const cells = await copied(page);
  await page.reload();
  await counts(page, "10", "5");
  await isStored(page, ({ text }) => /Gen=10/.test(text));
  await restartFor(page, context.restart);
  await keys(page, "Control+z");
  await counts(page, "0", "5");
  await keys(page, "Control+Shift+z");
  await counts(page, "10", "5");
  assert.equal(await copied(page), cells);

  const other = await context.open(await link(page));
  await counts(other, "10", "5");
  assert.equal(await copied(other), cells);
  await sees(other.locator("#panel-Pattern h2"), "<img src=x onerror=alert(1)>");
});

test("an edit in a run keeps its start, and a changed model travels whole", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await goTo(page, "+30");
  await counts(page, "30", "41");
  await board(page).click({ position: { x: 200, y: 40 } });
  await counts(page, "30", "42");
  await keys(page, "Home");
  await counts(page, "0", "36");

  await openModel(page, "sir");
  await counts(page, "0", "12");
  await goTo(page, "20");
  await generation(page, "20");
  const population = await page.locator("[data-count=population]").textContent();
  await slide(page, "infection slider", "Home");
  await panel(page, "File");
  await counts(await open(await link(page)), "20", population);
});

test("a link of version 1 opens", async ({ server, open }) => {
  const letters = readFileSync(new URL("../fixtures/link-v1.txt", import.meta.url), "utf8").trim();
  await counts(await open(`${server.url}#explore/open/${letters}`), "8", "5");
});

test("a map opens with the choices that are typed, and is saved as a GeoTIFF", async (context) => {
  const page = await emptyBoard(context);
  await panel(page, "File");
  await type(page.getByLabel("For a map or a graph"), "21..24=1,other=0");
  await upload(page, "cover.asc", "ncols 3\nnrows 2\nxllcorner 5\nyllcorner 7\ncellsize 30\n11 21 41\n22 24 90\n");
  await counts(page, "0", "3");
  assert.equal((await saved(page, "tif")).toString("latin1", 0, 3), "II*");
});

test("a stored lab file opens, and a model is saved as one with its sliders", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await counts(page, "0", "36");
  await upload(page, "sir.ashlab", readFileSync(new URL("../fixtures/sir-v1.ashlab", import.meta.url)));
  await generation(page, "3");
  assert.equal(await page.getByLabel("Save as").inputValue(), "ashlab");
  const file = await saved(page, "ashlab");
  await click(page, "Empty board of Life");
  await generation(page, "0");
  await upload(page, "again.ashlab", file);
  await generation(page, "3");
  await panel(page, "Models");
  assert.equal(await page.locator("#parameter-infection").inputValue(), "0.25");
});

test("a table opens as a graph from the columns that are typed, and a notice says so", async (context) => {
  const page = await emptyBoard(context);
  await page.getByLabel("If it is a table").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await page.keyboard.type("caller,callee");
  await upload(page, "calls.csv", "line,caller,callee\n7,ann,bob\n7,bob,eve\n");
  await page.getByText("calls.csv as graph: edge list, 2 rows; used caller, callee; left out line").waitFor();
  await openModel(page, "sis");
  await panel(page, "Pattern");
  await sees(page.locator(".facts"), /Gridgraph:calls.csv/);
});

const NEWS = fileURLToPath(new URL("news.csv", import.meta.url));

test(
  "a slider keeps a model's input and tracked output, and so do a reload and a link",
  async ({ server, open }) => {
    const checkData = async (page) => {
      await panel(page, "File");
      await choose(page.getByLabel("Save as"), "csv");
      await keys(page, "Space");
      await generation(page, /^[1-9]/);
      const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save")]);
      const rows = readFileSync(await download.path(), "utf8")
        .trim()
        .split("\n")
        .map((row) => row.split(","));
      const last = (name) => Number(rows.at(-1)[rows[0].indexOf(name)]);
      assert.deepEqual([last("news"), last("twice")], [7, 14]);
    };
    const page = await open(server.url, CALM);
    await panel(page, "Models");
    await page.getByLabel("resolve slider").focus();
    await page.keyboard.press("ArrowRight");
    await page.waitForFunction(() => document.querySelector("#parameter-resolve").value !== "1");
    assert.equal(
      String(await saved(page, "csv"))
        .trim()
        .split("\n").length,
      2,
    );
    await checkData(page);
    await page.reload();
    await panel(page, "Models");
    await click(page, "New seed");
    await generation(page, "0");
    await checkData(page);
    const other = await open(await link(page), CALM);
    await generation(other, "1");
    await checkData(other);
  },
  "--rule=market",
  `--input=news=${NEWS}`,
  "--track=twice=2*news",
);

test("a start option with no control of its own is offered under More options", async (context) => {
  const page = await emptyBoard(context);
  await page.getByText("More options").click();
  await page.getByLabel("Center").focus();
  await page.keyboard.press("Space");
  await assertAccessible(page);
  await upload(page, "far.rle", "#CXRLE Pos=50,50\nx = 3, y = 1\n3o!");
  await counts(page, "0", "3");
  assert.match(await copied(page), /Pos=-1,0/);
});
