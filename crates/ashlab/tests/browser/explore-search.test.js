// The Search panel.

import { CALM, click, counts, drag, emptyBoard, generation, goTo, keys, panel } from "./explore-actions.js";
import { SMALL_PHONE, assertAccessible, assertNoOverflow, browserTests, choose, sees, type } from "./harness.js";

const test = browserTests();

const status = (page) => page.locator(".search-result [role=status]");

test(
  "on a phone, a parent takes the place of its child and turns into it",
  async ({ server, open }) => {
    const page = await open(server.url, { ...SMALL_PHONE, reducedMotion: "reduce" });
    await counts(page, "0", "4");
    await page.getByRole("tab", { name: "Search" }).tap();
    await page.getByLabel("The smallest").tap();
    await page.getByRole("button", { name: "Search", exact: true }).tap();
    await sees(status(page), /There is no smaller one/);
    await assertNoOverflow(page);
    await page.getByRole("button", { name: "Put it in place" }).tap();
    await counts(page, "0", "3");
    await keys(page, "Enter");
    await counts(page, "1", "4");
  },
  "block",
);

test("an oscillator is found in the selection, and a long search is watched and stopped", async (lab) => {
  const page = await emptyBoard(lab, CALM);
  await panel(page, "Search");
  await choose(page.getByLabel("Look for"), "oscillator");
  await click(page, "Search");
  await sees(status(page), /Select the box/);
  await keys(page, "s");
  await drag(page, [-6, -6], [5, 5]);
  await type(page.getByRole("spinbutton", { name: "Period" }), "17");
  await click(page, "Search");
  await sees(status(page), /^Searching for \d+ s: a partial result reached row \d+/);
  await page.locator("#panel-Search").getByRole("button", { name: "Stop" }).click();
  await sees(status(page), /^Stopped, with the outcome unknown: /);
  await drag(page, [7, 7], [10, 10]);
  await type(page.getByRole("spinbutton", { name: "Period" }), "2");
  await page.getByLabel("The smallest").click();
  await click(page, "Search");
  await sees(page.locator(".search-result"), /Blinker, 3 cells/);
  await assertAccessible(page);
  await click(page, "Put it in place");
  await counts(page, "0", "3");
  await goTo(page, "101");
  await counts(page, "101", "3");
});

test("a search stops the run, and a parent goes only in place of its own generation", async ({ server, open }) => {
  const page = await open(server.url);
  await generation(page, /^[1-9]/);
  await panel(page, "Search");
  await click(page, "Search");
  const inPlace = page.getByRole("button", { name: "Put it in place" });
  await inPlace.and(page.locator(":enabled")).waitFor();
  await goTo(page, "+1");
  await inPlace.and(page.locator(":disabled")).waitFor();
});

test(
  "an eater is found for a gun, and put in place",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await counts(page, "0", "36");
    await panel(page, "Search");
    await choose(page.getByLabel("Look for"), "absorb");
    await click(page, "Search");
    await click(page, "Put it in place");
    await counts(page, "0", "43");
    await assertAccessible(page);
    await panel(page, "Pattern");
    await page
      .getByRole("button", { name: /^Identify/ })
      .first()
      .click();
    await sees(page.locator("#panel-Pattern"), /ettles at generation 61/);
  },
  "gosper-gun",
);

test(
  "a reflector's repeat time is shown, and its glider runs backward",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await generation(page, "0");
    await panel(page, "Pattern");
    await page
      .getByRole("button", { name: /^Identify/ })
      .first()
      .click();
    await sees(page.locator("#panel-Pattern"), /reflector, repeat time 43/);
    await panel(page, "Search");
    await choose(page.getByLabel("Look for"), "rewind");
    await type(page.getByLabel("Generations back"), "400");
    await click(page, "Search");
    await click(page, "Put it in place");
    await panel(page, "Pattern");
    await page
      .getByRole("button", { name: /^Identify/ })
      .first()
      .click();
    await sees(page.locator("#panel-Pattern"), /timing 463/);
  },
  "snark",
);
