// Play under quick fingers, and on small screens.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

import { PHONE, SIDEWAYS, SMALL_PHONE, assertNoOverflow, assertOnScreen, browserTests, sees } from "./harness.js";
import {
  button,
  chooseCell,
  confirming,
  doubleTap,
  move,
  openRecord,
  press,
  propose,
  recordOf,
  start,
  status,
  takeSeat,
  tap,
  toLobby,
} from "./play-steps.js";

const test = browserTests();

const matchCount = (server) => readdirSync(server.folder).filter((name) => name.endsWith(".json")).length;

/** The status as the server has it, whatever the page has shown so far. */
async function reloaded(page) {
  await page.reload();
  return status(page).textContent();
}

test.onServer("a double tap acts once", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, PHONE);
  await propose(page, [/^Coexist/, "Someone at this screen"], { Turns: 2 });
  await doubleTap(button(page, "Start the game"));
  await chooseCell(page);
  assert.equal(matchCount(server), 1);

  await doubleTap(button(page, "Play the move"), () => sees(status(page), /Black's move/));
  assert.match(await reloaded(page), /^Turn 1 of 2. Black's move/);
  await doubleTap(button(page, "Pass"), () => sees(status(page), /White's move/));
  assert.match(await reloaded(page), /^Turn 2 of 2. White's move/);
  await move(page);
  await chooseCell(page);
  await doubleTap(button(page, "Play the move"), () => button(page, "Rematch").waitFor());
  assert.match(await reloaded(page), /^Both score/);
  assert.equal(matchCount(server), 1);
});

test("Pass passes, whether or not a hint has come", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, PHONE);
  await start(page, ["Someone at this screen"]);
  const marked = page.locator('.board :is([data-mark="last"], [aria-selected="true"])');
  for (const next of ["Black", "White"]) {
    await press(page, "Hint");
    if (next === "White") await marked.first().waitFor();
    await press(page, "Pass");
    await sees(status(page), new RegExp(`${next}'s move`));
    await button(page, "Hint").tap({ trial: true });
    assert.equal(await marked.count(), 0);
  }
});

test("a review, a GIF and a record can be asked for together", async ({ server, open }) => {
  const [page, saved] = [await open(`${server.url}#play`), []];
  await openRecord(page, recordOf(server, "--white easy --black easy --seed 1"));
  const both = page.waitForEvent("download", (file) => saved.push(file.suggestedFilename()) === 2);
  // Keys need no wait for the buttons, which move when the review comes.
  for (const name of ["Review", "GIF", "Record"]) await button(page, name).press("Enter");
  await both;
  await sees(page.locator(".review"), /white's expected lead/);
  assert.deepEqual(saved.sort(), ["match.game", "match.gif"]);
});

for (const [name, size] of Object.entries({ SMALL_PHONE, PHONE, SIDEWAYS }))
  test.onServer(`the board is seen together with each action: ${name}`, async ({ server, open }) => {
    const host = await open(`${server.url}#play`, size);
    await propose(host, [/^Coexist/, "A friend, by link"], { Board: "box:12x12" });
    await assertNoOverflow(host);
    await press(host, "Start the game");
    await assertOnScreen(host.getByRole("img", { name: "The link as a QR code" }));
    await assertNoOverflow(host);

    const page = await open(await host.getByLabel("The link for your friend").inputValue(), size);
    const board = page.getByRole("grid");
    await assertOnScreen(board, button(page, "Take the seat"));
    await takeSeat(page, "Bo");
    await move(host);
    await tap(page.getByText("Rules", { exact: true }));
    await chooseCell(page);
    await assertOnScreen(board, status(page), ...["Play the move", "Hint", "Pass"].map((name) => button(page, name)));
    assert.ok((await board.boundingBox()).height > 280);
    await assertNoOverflow(page);
    await confirming(page, () => press(page, "Give up"));
    await sees(status(page), /gave up/);
    await assertOnScreen(board, status(page), button(page, "Rematch"));

    await toLobby(page);
    await page.locator(".matches li").waitFor();
    await assertNoOverflow(page);
    await openRecord(page, recordOf(server, "--white random --black random --turns 4 --seed 1"));
    await press(page, "Review");
    const mistake = page.getByRole("button", { name: /^Move \d/ }).last();
    await tap(mistake);
    await sees(status(page), /The ringed cells were better/);
    await assertOnScreen(board, status(page), mistake, page.locator('[data-mark="better"]').first());
    await press(page, "A move back");
    await assertOnScreen(board, status(page), button(page, "A move back"));
    await assertNoOverflow(page);
  });
