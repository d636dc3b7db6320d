// The access token, invitations, and lost connections.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test as plainTest } from "node:test";
import { fileURLToPath } from "node:url";

import { SMALL_PHONE, assertAccessible, assertNoOverflow, browserTests, sees, type } from "./harness.js";
import { button, confirming, move, press, start, status, takeSeat, tap } from "./play-steps.js";

const test = browserTests();

const invitation = (page) => page.getByLabel("The link for your friend");
const lock = (page) => page.getByRole("dialog", { name: "This lab needs its token" });

test.onServer(
  "the token leaves the address, and is remembered through a restart",
  async ({ server, open, restart }) => {
    const page = await open(`${server.url}#play`);
    await start(page, ["Someone at this screen"]);
    const saved = page.url();
    assert.match(saved, /^[^?]*#play\/\w+$/);
    assert.deepEqual(await page.context().cookies(), []);
    await restart();
    const tab = await page.context().newPage();
    await tab.goto(saved.replace("#", `?token=${"0".repeat(32)}#`));
    await move(tab);
    await sees(status(page), /Black's move/);
    assert.equal(tab.url(), saved);
  },
);

test.onServer(
  "without the token the page says what to do, and then opens the link",
  async ({ server, open, restart }) => {
    const page = await open("about:blank", SMALL_PHONE);
    await page.goto(new URL("/#play", server.url).href);
    await sees(lock(page), /Open the first address that ashlab serve printed/);
    await page.keyboard.press("Escape");
    await type(page.getByLabel("The printed address"), server.guestUrl);
    await press(page, "Open the lab");
    await sees(lock(page), /does not have this lab's token/);
    await assertAccessible(page);
    await assertNoOverflow(page);
    await type(page.getByLabel("The printed address"), server.url);
    await press(page, "Open the lab");
    await start(page, ["Someone at this screen"]);

    rmSync(join(server.folder, "access-token"));
    await restart();
    await lock(page).waitFor();
    await (await page.context().newPage()).goto(server.url);
    await lock(page).waitFor({ state: "detached" });
    await page.bringToFront();
    await page.locator(".offline").waitFor({ state: "detached" });
    await move(page);
  },
);

test.onServer("a seat is offered, not given, and the host can free it", async ({ server, open }) => {
  const host = await open(`${server.url}#play`);
  await start(host, ["A friend, by link", "Black squares"], { "Your name": "Al" });
  const link = await invitation(host).inputValue();
  assert.ok(!link.includes(new URL(server.url).searchParams.get("token")));
  const wrong = await host.context().newPage();
  await wrong.goto(link);
  await sees(wrong.getByRole("heading"), "Duel: play white with Al?");
  await sees(host.locator(".player small"), "invited");
  await takeSeat(wrong, "Al again");

  await tap(host.getByText("Spectators and seats"));
  await confirming(host, () => press(host, "Free the other seat"));
  await sees(status(wrong), /^You are watching/);
  const spectator = await open(await host.getByLabel("The link for spectators").inputValue());
  await sees(status(spectator), /^You are watching/);
  for (const page of [wrong, spectator]) assert.equal(await button(page, "Take the seat").count(), 0);
  const friend = await open(await invitation(host).inputValue());
  await takeSeat(friend, "Bo");
  await move(friend);
  await sees(status(spectator), /Al is to move/);
});

test.onServer("the invitation gets its link when the server is shared", async ({ server, open, restart }) => {
  server.share = null;
  await restart();
  const host = await open(`${server.url}#play`);
  await start(host, ["A friend, by link"]);
  await host.getByText("ashlab serve --share").waitFor();
  server.share = "127.0.0.1";
  await restart();
  await host.getByRole("img", { name: "The link as a QR code" }).waitFor();
  assert.ok((await invitation(host).inputValue()).startsWith(server.guestUrl));
});

test.onServer("no message says that there is no connection once it is back", async ({ server, open }) => {
  const [game, lobby] = [await open(`${server.url}#play`), await open(server.guestUrl)];
  const explore = await open(server.url, { reducedMotion: "reduce" });
  await start(game, ["Someone at this screen"]);
  const identify = explore.getByRole("button", { name: /^Identify/ }).first();
  await identify.waitFor();
  await server.kill();
  await press(game, "Pass");
  await press(lobby, "Start the game");
  await identify.click();
  const pages = [game, lobby, explore];
  await Promise.all(pages.map((page) => sees(page.locator(".fault"), "There is no connection to ashlab.")));
  await game.locator(".offline").waitFor();
  await server.start();
  await Promise.all(
    pages.map((page) =>
      page
        .getByText(/no connection|not answering/)
        .first()
        .waitFor({ state: "detached" }),
    ),
  );
  await move(game);
});

test.onServer("a section that is opened while the server is down appears when it is back", async ({ server, open }) => {
  const page = await open(`${server.url}#play`);
  await button(page, "Start the game").waitFor();
  await server.kill();
  await tap(page.getByRole("link", { name: "Learn", exact: true }));
  await page.locator(".offline").waitFor();
  await server.start();
  await page.getByRole("region", { name: "Learn" }).getByRole("heading").first().waitFor();
  assert.equal(await page.locator(".notice").count(), 0);
});

const UNSHARE = ["--user", "--map-root-user", "--net"];
const probe = spawnSync("unshare", [...UNSHARE, "sh", "-c", "ip link add type veth && nsenter --version"]);
const refusal = probe.status !== 0 && String(probe.error?.message ?? probe.stderr).trim();

plainTest(
  "a guest on another network joins and plays by the QR code",
  { skip: refusal !== false && `this system cannot make network namespaces: ${refusal}` },
  () => {
    const script = fileURLToPath(new URL("guest-by-qr-code.js", import.meta.url));
    const { status, stderr } = spawnSync("unshare", [...UNSHARE, process.execPath, script], { encoding: "utf8" });
    assert.equal(status, 0, stderr);
  },
);
