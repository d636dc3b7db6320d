// What a user does in Explore, and what the page then shows.

import { readFileSync } from "node:fs";

import { DESKTOP, choose, sees, type } from "./harness.js";

/** Nothing runs by itself. */
export const CALM = { ...DESKTOP, reducedMotion: "reduce" };

export const generation = (page, text) => sees(page.locator("[data-count=generation]"), text);
export const counts = async (page, now, population) => {
  await generation(page, now);
  await sees(page.locator("[data-count=population]"), population);
};
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const board = (page) => page.getByRole("application");

export async function panel(page, name) {
  const tab = page.getByRole("tab", { name });
  if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
}

export async function keys(page, ...names) {
  await board(page).focus();
  for (const name of names) await page.keyboard.press(name);
}

/** Types a value and presses Enter. */
export async function enter(control, text) {
  await type(control, text);
  await control.page().keyboard.press("Enter");
}

export const goTo = (page, goal) => enter(page.getByLabel("Go to generation"), goal);

export async function slide(page, label, key) {
  await page.getByLabel(label).focus();
  await page.keyboard.press(key);
}

export async function openModel(page, name) {
  await panel(page, "Models");
  await page.locator(".models b").getByText(name, { exact: true }).click();
  await sees(page.locator("#panel-Models h2"), name);
}

export async function upload(page, name, content) {
  await panel(page, "File");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click(page, "Open a file…")]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}

export async function saved(page, format) {
  await panel(page, "File");
  await choose(page.getByLabel("Save as"), format);
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save")]);
  return readFileSync(await download.path());
}

/** What `act` puts on the clipboard. */
export async function copied(page, act = () => keys(page, "Control+c")) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await act();
  for (let tries = 0; tries < 3000; tries++) {
    const text = await page.evaluate(() => navigator.clipboard.readText());
    if (text) return text;
    await page.waitForTimeout(10);
  }
  throw new Error("nothing was copied");
}

export async function link(page) {
  await panel(page, "File");
  return copied(page, () => click(page, "Copy a link"));
}

export async function paste(page, text) {
  await page.evaluate((own) => navigator.clipboard.writeText(own), text);
  await keys(page, "Control+v");
}

export async function emptyBoard({ server, open }, options) {
  const page = await open(server.url, options);
  await (options?.reducedMotion ? counts(page, "0", "36") : generation(page, /^[1-9]/));
  await panel(page, "File");
  await click(page, "Empty board of Life");
  await counts(page, "0", "0");
  return page;
}

/** The middle of a cell on the screen, with the camera that an empty board has. */
export async function cellAt(page, column, row) {
  const { x, y, width, height } = await board(page).boundingBox();
  return [x + width / 2 + (column + 0.5) * 22, y + height / 2 + (row + 0.5) * 22];
}

export async function drag(page, from, to) {
  await page.mouse.move(...(await cellAt(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await cellAt(page, ...to)), { steps: 2 });
  await page.mouse.up();
}

/** Waits until the browser's copy of the document passes a test. */
export async function isStored(page, test) {
  for (let tries = 0; tries < 1000; tries++) {
    const work = await page.evaluate(() => JSON.parse(sessionStorage.getItem("ashlab.work")));
    if (work && test(work)) return;
    await page.waitForTimeout(30);
  }
  throw new Error("the document was not stored");
}

/** Restarts the server, and waits until the page has a session in the new one. */
export async function restartFor(page, restart) {
  const before = await page.evaluate(() => sessionStorage.getItem("ashlab.server"));
  await restart();
  await page.waitForFunction((old) => sessionStorage.getItem("ashlab.server") !== old, before);
}
