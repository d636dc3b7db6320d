// Explore on phones, with taps.

import assert from "node:assert/strict";

import { board, cellAt, counts, emptyBoard, goTo, openModel } from "./explore-actions.js";
import {
  PHONE,
  SIDEWAYS,
  SMALL_PHONE,
  assertAccessible,
  assertNoOverflow,
  assertOnScreen,
  browserTests,
  sees,
  touch,
} from "./harness.js";

const test = browserTests();
const control = (page, name) => page.getByRole("button", { name, exact: true });

/** Fails if anything lies over the cells, or if the board is lower than this. */
async function assertBoardIsClear(page, height) {
  const covering = await board(page).evaluate((canvas) => {
    const own = canvas.getBoundingClientRect();
    const overlaps = (box) =>
      box.left < own.right - 1 && box.right > own.left + 1 && box.top < own.bottom - 1 && box.bottom > own.top + 1;
    const bars = [...document.querySelectorAll(".explore :is(.legend, .bar, .why, .shows, .panes, .transport, .side)")];
    return bars.filter((bar) => overlaps(bar.getBoundingClientRect())).map((bar) => bar.className);
  });
  assert.deepEqual(covering, []);
  await assertOnScreen(board(page));
  assert.ok((await board(page).boundingBox()).height >= height, "the board is too low");
}

for (const [name, phone] of Object.entries({ SMALL_PHONE, PHONE, SIDEWAYS })) {
  test(`Explore shows an action and its result together: ${name}`, async ({ server, open }) => {
    const page = await open(server.url, { ...phone, reducedMotion: "reduce" });
    await counts(page, "0", "36");
    await assertBoardIsClear(page, 300);
    await assertOnScreen(...(await page.locator(".toolbar button:visible, .transport :is(button, input)").all()));
    await goTo(page, "1e12");
    await counts(page, "1,000,000,000,000", "166,666,666,713");
    await assertOnScreen(...(await page.locator("[data-count]").all()));
    await assertNoOverflow(page);
    await control(page, "Back to the start").tap();
    await counts(page, "0", "36");

    await control(page, "Select").tap();
    const { x, y, width, height } = await board(page).boundingBox();
    await touch(page, [[x + 9, y + 9]], [[x + 60, y + 60]], [[x + width - 9, y + height - 9]], 200);
    await assertOnScreen(control(page, "Let go"), ...(await page.locator(".selected button").all()));
    await assertBoardIsClear(page, 300);
    await control(page, "Identify").tap();
    await sees(page.locator(".identity"), /period 30/);
    await assertOnScreen(page.locator(".identity > p"));
    await assertBoardIsClear(page, 190);
    await control(page, "Let go").tap();
    await control(page, "Ask a cell why").tap();
    await board(page).tap();
    await assertOnScreen(page.locator(".why h3"));
    await assertBoardIsClear(page, 190);
    await control(page, "Close the explanation").tap();

    for (const tab of ["Library", "Rule", "File", "Plot"]) {
      await page.getByRole("tab", { name: tab }).tap();
      await page.locator(".tiles .tile").first().waitFor({ state: "attached" });
      await assertNoOverflow(page);
    }
    await openModel(page, "sir");
    await page.getByLabel("infection slider").tap();
    await assertOnScreen(page.getByLabel("infection slider"), control(page, "Run"), page.locator(".legend"));
    await assertBoardIsClear(page, 190);
    await assertNoOverflow(page);
    await assertAccessible(page);
  });
}

test("a finger draws, and a pinch leaves no cell, however late its second finger lands", async (context) => {
  const page = await emptyBoard(context, PHONE);
  await page.getByRole("tab", { name: "File" }).tap();
  await page.getByRole("button", { name: "Draw", pressed: true }).waitFor();
  await page.locator(".scrubber").waitFor();
  await touch(page, [await cellAt(page, -1, 0)], [await cellAt(page, 1, 0)]);
  await counts(page, "0", "3");
  const [a, b, c, d] = await Promise.all([-2, -3, 2, 5].map((column) => cellAt(page, column, 4)));
  await touch(page, [a], 150, [b], 150, [b, c], [b, d], 200);
  await control(page, "Step").tap();
  await counts(page, "1", "3");
  await control(page, "Step back").tap();
  await counts(page, "0", "3");
});
