// What Explore shows is what was computed.

import assert from "node:assert/strict";

import {
  CALM,
  board,
  click,
  counts,
  enter,
  generation,
  goTo,
  keys,
  openModel,
  panel,
  slide,
} from "./explore-actions.js";
import { browserTests, sees } from "./harness.js";

const test = browserTests();

test(
  "the plot of a jump on the plane is filled in",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await counts(page, "0", "5");
    await goTo(page, "2000");
    await counts(page, "2,000", "116");
    await page.getByRole("img", { name: /from 5 to 319\./ }).waitFor();
  },
  "r-pentomino",
);

test("an epidemic has a true count, true colours, and sliders that act at once", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await panel(page, "Rule");
  await enter(page.getByLabel("A second rule"), "HighLife");
  await page.locator(".panes").waitFor();
  await openModel(page, "sir");
  await page.locator(".panes").waitFor({ state: "hidden" });
  await sees(page.locator(".counts"), "Generation0Infected12");
  await goTo(page, "30");
  await generation(page, "30");
  await slide(page, "vaccination slider", "End");
  await sees(page.locator(".key"), /vaccinated39,988/);
  await generation(page, "30");
  for (const state of ["susceptible", "infected", "recovered", "vaccinated"]) {
    const curve = page.locator(".key span", { hasText: state }).locator("i");
    const cells = page.locator(".legend span", { hasText: state }).locator("canvas");
    assert.equal(
      await curve.evaluate((swatch) => swatch.style.borderTopColor),
      await cells.evaluate(
        (canvas) => `rgb(${canvas.getContext("2d").getImageData(16, 16, 1, 1).data.slice(0, 3).join(", ")})`,
      ),
    );
  }
});

test(
  "with reduced motion a run shows every generation, at the speed that the page names",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await counts(page, "0", "48");
    await sees(page.locator(".speed"), "2 a second");
    await page.locator("[data-count=generation]").evaluate((count) => {
      window.seen = [];
      new MutationObserver(() => window.seen.push(count.textContent)).observe(count, { childList: true });
    });
    await click(page, "Run");
    await page.waitForFunction(() => window.seen.length >= 4);
    assert.deepEqual(await page.evaluate(() => window.seen.slice(0, 4)), ["1", "2", "3", "4"]);
    await keys(page, "+");
    await sees(page.locator(".speed"), "64 a frame");
  },
  "pulsar",
);

test.onServer("a newcomer's first cells are not drawn into a running board", async ({ server, open }) => {
  const page = await open(server.url);
  await generation(page, /^[1-9]/);
  await page.getByRole("button", { name: "Move the view", pressed: true }).waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Move the view", pressed: true }).waitFor();
  await click(page, "Draw");
  await page.getByRole("button", { name: "Run", exact: true }).waitFor();
  const [now, population] = await page.locator("[data-count]").allTextContents();
  await board(page).click({ position: { x: 60, y: 40 } });
  await counts(page, now, String(Number(population) + 1));
});

test("a slider that was dragged out and back still follows undo", async ({ server, open }) => {
  const page = await open(server.url, CALM);
  await openModel(page, "sir");
  await enter(page.getByLabel("recovery", { exact: true }), "0.5");
  const { x, y, width, height } = await page.getByLabel("recovery slider").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  for (const share of [0.9, 0.5]) await page.mouse.move(x + share * width, y + height / 2, { steps: 3 });
  await page.mouse.up();
  await page.waitForTimeout(300);
  await keys(page, "Control+z", "Control+z");
  await page.waitForFunction(() => document.querySelector("#parameter-recovery").value === "0.1");
});
