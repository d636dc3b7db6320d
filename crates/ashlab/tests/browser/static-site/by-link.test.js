// Two phones that play through links and QR codes, with no server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import jsQR from "jsqr";
import { PNG } from "pngjs";

import {
  ASHLAB,
  PHONE,
  assertAccessible,
  assertNoOverflow,
  assertOnScreen,
  browserTests,
  sees,
  type,
} from "../harness.js";
import { button, chooseCell, confirming, press, start, status, tokens } from "../play-steps.js";

const test = browserTests({ onSite: true });
const CALM_PHONE = { ...PHONE, reducedMotion: "reduce" };

/** The link that a camera would read from the page. */
async function scan(page) {
  await press(page, "QR code");
  const { data, width, height } = PNG.sync.read(await page.locator(".by-link .qr").screenshot());
  const link = jsQR(new Uint8ClampedArray(data), width, height).data;
  assert.equal(link, await page.locator(".by-link input[readonly]").inputValue());
  await press(page, "Close");
  return link;
}

async function join({ server, open }, side, settings) {
  const host = await open(`${server.url}#play`, CALM_PHONE);
  await start(host, ["A friend, by link", side], settings);
  const guest = await open(await scan(host), CALM_PHONE);
  await type(guest.getByLabel("Your name"), "Guest");
  await press(guest, "Take the seat");
  await status(guest).waitFor();
  return [host, guest];
}

test("a whole game goes through QR codes, and both players have one record", async (context) => {
  const players = await join(context, "White discs", { Turns: 2, "Generations after a move": 3 });
  await assertAccessible(players[1]);
  await assertNoOverflow(players[1]);
  for (let move = 0; move < 5; move++) {
    const [mover, other] = [players[move % 2], players[1 - (move % 2)]];
    await mover.goto(await scan(other));
    await chooseCell(mover);
    await press(mover, "Play the move");
    await button(mover, "Play the move").waitFor({ state: "hidden" });
    await assertOnScreen(mover.locator(".board"), button(mover, "Copy the link"));
    if (move === 2) await mover.reload();
  }
  await players[1].goto(await scan(players[0]));
  await sees(status(players[1]), /wins|draw/);
  if ((await tokens(players[0])).includes("?")) await players[0].goto(await scan(players[1]));
  const ends = [];
  for (const page of players) {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Record")]);
    ends.push(JSON.parse(execFileSync(ASHLAB, ["replay", await download.path(), "--json"])));
    assert.equal(await tokens(page), ends.at(-1).board.join(""));
  }
  assert.deepEqual(ends[0], ends[1]);
});

test("a link can be pasted, and an altered one or a stranger's browser is told so", async (context) => {
  const [host, guest] = await join(context, "Black squares");
  await press(guest, "Pass");
  const link = await scan(guest);
  const paste = async (text) => {
    await type(host.getByLabel("Paste your friend's link"), "");
    await host.evaluate((copied) => navigator.clipboard.writeText(copied), `Your turn! ${text}`);
    await host.keyboard.press("Control+v");
    await press(host, "Open");
  };
  await paste(`${link.slice(0, -100)}${link.at(-100) === "A" ? "B" : "A"}${link.slice(-99)}`);
  await sees(host.locator(".by-link .fault"), /altered/);
  await sees((await context.open(link, CALM_PHONE)).locator(".lobby p"), /no seat in that game/);
  await paste(link);
  await sees(status(host), /Your move/);
  await host.goto(link);
  await sees(host.locator(".notice"), /have had already/);
  await confirming(host, () => press(host, "Give up"));
  await sees(host.locator(".by-link h3"), "Send the end");
  await guest.goto(await scan(host));
  await sees(status(guest), /You win!.*black gave up/);
});
