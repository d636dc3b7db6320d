// The ladder, the coach and the puzzles.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { ASHLAB, PHONE, assertAccessible, browserTests, sees } from "./harness.js";
import { button, chooseCell, confirming, move, press, start, status, tap, toLobby, tokens } from "./play-steps.js";

const test = browserTests();
const link = (page, name) => page.getByRole("link", { name, exact: true });

async function playHint(page) {
  await sees(status(page), /Your move/);
  await press(page, "Hint");
  await page.locator('.board [aria-selected="true"]').first().waitFor();
  await press(page, "Play the move");
  await page.locator('.board [aria-selected="true"]').first().waitFor({ state: "detached" });
}

test("a win opens the next level, and only a game without help is rated", async ({ server, open }) => {
  const page = await open(`${server.url}#play`);
  await start(page, [], { Turns: 2 });
  await sees(page.locator(".player .name"), "Level 1");
  for (let turn = 0; turn < 3; turn++) await playHint(page);
  await sees(status(page), /^You win!/);
  await sees(page.locator(".ending"), /not rated/);
  await press(page, "Play level 2");
  await sees(page.locator(".player .name"), "Level 2");
  await confirming(page, () => press(page, "Give up"));
  await sees(page.locator(".ending"), /This game cost you 29 points. Your rating is 171./);
  await page.reload();
  await sees(page.locator(".ending"), /Your rating is 171./);
  await toLobby(page);
  await sees(page.locator(".lobby"), /You have beaten level 1 of 19. Your rating is 171/);
  assert.equal(await page.getByRole("combobox", { name: /^Level/ }).inputValue(), "level:2");
  await start(page, [], {
    Level: await page
      .getByRole("combobox", { name: /^Level/ })
      .locator("option")
      .last()
      .getAttribute("value"),
  });
  await sees(page.locator(".player .name"), "Level 19");
});

test("the coach judges a move before and after it is played", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, PHONE);
  await start(page, ["Expert bot"]);
  await chooseCell(page);
  await press(page, "Ask the coach about this move");
  await sees(page.locator(".advice"), /compared with a pass, you .*The risk: black can then/);
  await page.locator('[data-mark="reply"]').first().waitFor();
  await assertAccessible(page);
  await press(page, "Close");
  await tap(page.locator('.board [aria-selected="true"]'));
  await move(page);
  await sees(status(page), /^Turn 2 of 25. Your move/);
  await press(page, "Ask the coach about your last move");
  await sees(page.locator(".advice"), /in 4 generations/);
  assert.equal(await status(page).textContent(), "Turn 1 of 25");
  await press(page, "Back to the game");
  await tap(page.locator('.board [data-token="O"]').first());
  await press(page, "Ask the coach about this move");
  await press(page, "Show the better move");
  const better = await page.locator('[data-mark="better"]').evaluateAll((cells) => cells.map(({ id }) => id));
  assert.ok((await page.locator('[data-effect="gain"]').count()) > 0);
  const now = await tokens(page);
  await press(page, "Show the result");
  assert.notEqual(await tokens(page), now);
  await press(page, "Choose it");
  for (const id of better) await page.locator(`#${id}[aria-selected="true"]`).waitFor();
});

test("a puzzle is failed, solved and remembered", async ({ server, open }) => {
  const { attempt } = JSON.parse(execFileSync(ASHLAB, ["puzzle", "10", "--solution", "--json"]));
  const cellOf = (step) => page.locator(`#cell-${attempt.moves[step].split(" ")[1].replace(",", "-")}`);
  const page = await open(`${server.url}#play`, PHONE);
  await tap(link(page, "Learn with puzzles"));
  await link(page, "Start the course").waitFor();
  await assertAccessible(page);
  await tap(link(page, "10. Set up, then strike"));
  await tap(page.locator("#cell-8-0"));
  await press(page, "Play the move");
  await sees(status(page), /No second move is sure to succeed/);
  await press(page, "Try again");
  await sees(status(page), "Your move.");
  await tap(cellOf(0));
  await press(page, "Play the move");
  await sees(status(page), /^Black's best reply .* Your move.$/);
  await assertAccessible(page);
  await tap(cellOf(2));
  await press(page, "Play the move");
  await sees(status(page), "Solved!");
  await tap(link(page, "Next puzzle"));
  await sees(page.locator(".puzzle h2"), /^11/);
  await press(page, "Show an answer");
  await page.locator('.board [aria-selected="true"]').waitFor();
  await button(page, "Play the move").tap();
  await sees(status(page), /^Solved! It gets no tick/);
  await tap(link(page, "All puzzles"));
  await link(page, "10. Set up, then strike, solved").waitFor();
  await sees(page.locator(".lobby"), /You have solved 1 of/);
});
