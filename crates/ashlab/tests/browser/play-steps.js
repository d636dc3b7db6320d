// What the tests of Play do on its pages.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { ASHLAB, choose, sees, type } from "./harness.js";

/** A little more than the page takes for a double tap. */
const SEPARATE_TAPS = { ms: 550, pixels: 30 };

const lastTaps = new WeakMap();

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const status = (page) => page.locator(".status");
export const tokens = (page) =>
  page.locator(".board [data-token]").evaluateAll((cells) => cells.map((cell) => cell.dataset.token).join(""));

async function middleOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Taps or clicks, and not so soon after the last time in that place that it is a double tap. */
export async function tap(locator) {
  const [page, place] = [locator.page(), await middleOf(locator)];
  const last = lastTaps.get(page);
  if (last && Math.hypot(place.x - last.x, place.y - last.y) < SEPARATE_TAPS.pixels)
    await page.waitForTimeout(Math.max(0, last.time + SEPARATE_TAPS.ms - Date.now()));
  await locator[(await page.evaluate(() => navigator.maxTouchPoints)) ? "tap" : "click"]();
  lastTaps.set(page, { ...place, time: Date.now() });
}

export const press = (page, name) => tap(button(page, name));

/** Taps twice. The second tap is sent after `between`, but is dated 150 ms after the first, however slow that is. */
export async function doubleTap(locator, between) {
  const page = locator.page();
  await locator.tap({ trial: true });
  await page.waitForTimeout(SEPARATE_TAPS.ms);
  const [input, place, first] = [await page.context().newCDPSession(page), await middleOf(locator), Date.now() / 1000];
  for (const timestamp of [first, first + 0.15]) {
    await input.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [place], timestamp });
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp: timestamp + 0.03 });
    if (timestamp === first) await between?.();
  }
  await input.detach();
}

/** Answers the next question with OK, and returns its text. */
export async function confirming(page, action) {
  const question = page.waitForEvent("dialog").then(async (dialog) => (await dialog.accept(), dialog.message()));
  await action();
  return question;
}

/** Fills in the lobby. `settings` has the text or the option for each label. */
export async function propose(page, choices, settings = {}) {
  for (const name of choices) await tap(page.getByRole(/quick/.test(name) ? "checkbox" : "radio", { name }));
  await tap(page.getByText("More settings"));
  for (const [name, value] of Object.entries(settings)) {
    const control = page.locator(".field", { has: page.getByText(name, { exact: true }) }).locator("input, select");
    const isList = await control.evaluate((element) => element.matches("select"));
    await (isList ? choose : type)(control, String(value));
  }
}

export async function start(page, choices, settings) {
  await propose(page, choices, settings);
  await press(page, "Start the game");
  await status(page).waitFor();
}

export async function chooseCell(page) {
  await sees(status(page), /(Your|'s) move/);
  await tap(page.locator('.board [data-token="."]').nth(20));
  await page.locator('.board [aria-selected="true"]').waitFor();
}

export async function move(page) {
  await chooseCell(page);
  const before = await status(page).textContent();
  await press(page, "Play the move");
  await status(page)
    .filter({ hasNotText: before.split(":")[0] })
    .waitFor();
}

export async function takeSeat(page, name) {
  await type(page.getByLabel("Your name"), name);
  await press(page, "Take the seat");
  await sees(page.locator(".player small"), "you");
}

/** Returns the record of a game that `ashlab play` has played by itself with these options. */
export function recordOf(server, options) {
  const file = join(server.folder, `${options.replace(/\W/g, "")}.game`);
  execFileSync(ASHLAB, ["play", ...options.split(" "), "-o", file], { cwd: server.folder, stdio: "ignore" });
  return file;
}

export async function openRecord(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open a record…")]);
  await chooser.setFiles(file);
  await status(page).waitFor();
}

export async function toLobby(page) {
  await tap(page.getByRole("navigation").getByRole("link", { name: "Play" }));
  await button(page, "Start the game").waitFor();
}
