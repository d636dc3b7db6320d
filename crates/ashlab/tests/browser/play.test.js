// Whole games, and what the page says about them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { open as openFile } from "node:fs/promises";
import { join } from "node:path";

import { ASHLAB, DESKTOP, PHONE, assertAccessible, assertOnScreen, browserTests, sees, type } from "./harness.js";
import {
  button,
  confirming,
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
  tokens,
} from "./play-steps.js";

const test = browserTests();
const rulesOf = (page) => page.locator("details", { hasText: "Rules" }).textContent();
const MARKUP = "<b id=x>&amp;</b>";

test.onServer(
  "two browsers play a whole match, through a reload and a restart of the server",
  async ({ server, open, restart }) => {
    const host = await open(`${server.url}#play`);
    await propose(host, [/^Duel/, "A friend, by link"], { Turns: 2, "Your name": MARKUP });
    await assertAccessible(host);
    await press(host, "Start the game");
    await host.getByRole("img", { name: "The link as a QR code" }).waitFor();
    await assertAccessible(host);
    const link = await host.getByLabel("The link for your friend").inputValue();
    assert.ok(link.startsWith(server.guestUrl));
    const guest = await open(link, PHONE);
    await sees(guest.locator(".player .name"), MARKUP);
    assert.equal(await guest.locator("#x").count(), 0);
    await assertAccessible(guest);
    await takeSeat(guest, "Bo");
    await sees(host.locator(".player .name"), "Bo");
    await sees(host.locator(".player small"), "here");
    await sees(host.locator(".coach"), /Yours are the white discs/);

    await tap(host.locator('.board [data-token="X"]').first());
    await sees(host.locator(".fault"), /you may remove only your own/);
    await move(host);
    await guest.reload();
    await move(guest);
    await restart();
    await Promise.all([host, guest].map((page) => page.reload()));
    await move(host);
    await move(guest);
    await move(host);
    await Promise.all([host, guest].map((page) => sees(status(page), /(wins|draw), .* after 2 turns/)));
    assert.equal(await tokens(host), await tokens(guest));

    await press(guest, "Review");
    await sees(guest.locator(".review"), /white's expected lead/);
    await assertAccessible(guest);
    const [record] = await Promise.all([host.waitForEvent("download"), press(host, "Record")]);
    const replayed = String(execFileSync(ASHLAB, ["replay", await record.path(), "--json"]));
    assert.ok(replayed.includes(MARKUP));
    await press(host, "Rematch");
    await press(guest, "Accept the rematch");
    await sees(status(guest), /^Turn 1 of 2. Your move/);
  },
);

test("a bot answers, a hint is a legal move, and undo takes both moves back", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, { ...DESKTOP, colorScheme: "light" });
  await start(page, [/^Life and Death/, "Medium bot"], { Turns: 9 });
  await sees(status(page), /^Turn 1 of 9. Your move/);
  const first = await tokens(page);
  await press(page, "Hint");
  await page.locator('.board [aria-selected="true"]').first().waitFor();
  await assertAccessible(page);
  await page.getByRole("grid").press("Enter");
  await sees(status(page), /^Turn 2 of 9. Your move/);
  await press(page, "Undo");
  await sees(status(page), /^Turn 1 of 9. Your move/);
  assert.equal(await tokens(page), first);
});

test("each ending has its reason", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, { ...DESKTOP, reducedMotion: "reduce" });
  const starts = { blocks: "2A3.2B$2A3.2B!", lone: "A5.B!", uneven: "2A4.B$2A!" };
  for (const [name, cells] of Object.entries(starts))
    writeFileSync(join(server.folder, `${name}.rle`), `x = 7, y = 2, rule = p2life\n${cells}`);
  for (const [mode, start, ending] of [
    ["duel", "blocks", "A draw, with 4 tokens each after 2 turns."],
    ["duel", "lone", "A draw, as both colours have died out."],
    ["golad", "blocks", "A draw, with both colours still alive after 2 turns."],
    ["coexist", "blocks", "Both score 16, with both colours still alive after 2 turns."],
    ["coexist", "uneven", "Both score 0, as black has died out."],
  ]) {
    await openRecord(page, recordOf(server, `--game ${mode} --start ${start}.rle --turns 2 --white pass --black pass`));
    await sees(status(page), ending);
    await toLobby(page);
  }
});

test.onServer("a watched game runs to its end, and giving up says what it costs", async ({ server, open }) => {
  const page = await open(`${server.guestUrl}guest.html`, PHONE);
  await start(page, [/^Coexist/, "Someone at this screen"]);
  await move(page);
  assert.match(await confirming(page, () => press(page, "Give up")), /You both score 0, instead of \d+ so far/);
  await sees(status(page), "Both score 0, as black gave up.");
  await tap(page.getByRole("link", { name: "New game" }));
  await start(page, [/^Watch/, "A quick game"], { Turns: 2 });
  await sees(status(page), /(wins|draw), .* after 6 generations/);
  assert.match(await rulesOf(page), /wins after 6 generations/);
});

test("the rules have every setting, and the rematch of a record keeps them", async ({ server, open }) => {
  const page = await open(`${server.url}#play`);
  const settings = { Start: "placed", Board: "torus:18x16", "Cells in a move": 1, Handicap: "white:10", Turns: 12 };
  await start(page, ["A quick game"], settings);
  const rules = await rulesOf(page);
  for (const words of [
    "18 × 16 cells, and opposite edges are joined",
    "place up to 20 tokens each",
    "up to 1 cell:",
    "3 generations follow",
    "White moves first.",
    "white may change one more cell in its first 10 turns",
    "after 12 turns",
  ])
    assert.ok(rules.includes(words), `${words}: ${rules}`);

  await confirming(page, () => press(page, "Give up"));
  await sees(status(page), "Black (level:1) wins, as white gave up.");
  const [record] = await Promise.all([page.waitForEvent("download"), press(page, "Record")]);
  await toLobby(page);
  await openRecord(page, await record.path());
  await press(page, "Rematch");
  await sees(status(page), /^Placing the start. Your move/);
  assert.doesNotMatch(await tokens(page), /X/);
  assert.match(await rulesOf(page), /black may change one more cell/);
});

test("a preview that stops at a coin toss says so", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, PHONE);
  await start(page, ["Someone at this screen", "A quick game"], { Start: "placed", Board: "box:12x12" });
  // Cell 5,5 gets three neighbours of each colour.
  for (const [name, y] of [
    ["White", 4],
    ["Black", 6],
  ]) {
    await sees(status(page), new RegExp(`${name}'s move`));
    for (const x of [4, 5, 6]) await tap(page.locator(`#cell-${x}-${y}`));
    await sees(status(page), /2 more cells/);
    await press(page, "Play the move");
  }
  await page.locator('#cell-5-5[data-next="?"]').waitFor();
  await assertOnScreen(page.getByText("The preview stops at a coin toss (?), in generation 1 of 3."));
});

test("a setting that is out of range is named, even if it is folded away", async ({ server, open }) => {
  const page = await open(`${server.url}#play`, PHONE);
  await propose(page, [], { Turns: 0 });
  await tap(page.getByText("More settings"));
  await press(page, "Start the game");
  const turns = page.getByLabel("Turns", { exact: true });
  await assertOnScreen(page.getByText("“Turns” must be a whole number from 1 to 500"), turns);
  await type(turns, "3");
  await turns.press("Enter");
  await sees(status(page), /^Turn 1 of 3/);
});

test.onServer("a bot tries again when its move could not be saved", async ({ server, open }) => {
  const stored = JSON.parse(readFileSync(new URL("../fixtures/match-v1.json", import.meta.url)));
  const [id, elsewhere] = ["1".repeat(32), `${server.folder}-away`];
  // The match is read from a pipe, so that the folder can go between the load and the bot's save.
  execFileSync("mkfifo", [join(server.folder, `${id}.json`)]);
  const page = await open(`${server.url}#play/${id}`);
  const pipe = await openFile(join(server.folder, `${id}.json`), "w");
  renameSync(server.folder, elsewhere);
  try {
    await pipe.writeFile(JSON.stringify({ ...stored, seats: [stored.seats[0], { bot: "medium" }] }));
    await pipe.close();
    await sees(page.locator(".note"), /The bot cannot move, since the server cannot save the match/);
  } finally {
    renameSync(elsewhere, server.folder);
  }
  await sees(status(page), /Turn 2 of 25|wins/);
  assert.equal(await page.locator(".note").textContent(), "");
});

test.onServer("all matches are listed with their true state, and can be deleted", async ({ server, open }) => {
  const page = await open(`${server.url}#play`);
  await start(page, ["A friend, by link"], { "Your name": "Al" });
  const guest = await open(await page.getByLabel("The link for your friend").inputValue());
  await takeSeat(guest, "Bo");
  await move(page);
  const record = recordOf(server, "--white easy --black easy --grid box:8x6 --turns 1");
  for (let count = 0; count < 9; count++) {
    await toLobby(page);
    await openRecord(page, record);
  }
  await move(guest);
  await toLobby(page);
  const rows = page.locator(".matches li");
  await sees(rows.first(), new RegExp(`^Duel: Al and BoTurn 2 of 25. Your move.*${new Date().getFullYear()}`));
  assert.equal(await rows.count(), 10);
  await assertAccessible(page);

  await confirming(page, () => tap(button(page, "Delete Duel: easy and easy").last()));
  await rows.nth(9).waitFor({ state: "detached" });
  assert.match(await confirming(page, () => press(page, "Delete Duel: Al and Bo")), /gives the game up/);
  await sees(status(guest), "You win! Black (Bo) wins, as white gave up.");
  await page.reload();
  await sees(rows.first(), /easy and easy/);
  assert.equal(await rows.count(), 8);
});
