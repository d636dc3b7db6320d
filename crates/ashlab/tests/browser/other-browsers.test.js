// The main paths of Explore, Play and Learn in Firefox and WebKit. With ON_SITE set, they run on the static site.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { PNG } from "pngjs";

import { ASHLAB, PATIENCE_MS, Server } from "./harness.js";
import { launchFirefox, launchWebKit } from "./other-browsers.js";
import { StaticHost, writeSite } from "./static-host.js";

const BOARD = "[role=application]";
/** A command to a driver has no time limit of its own. */
const LIMIT = { timeout: 180_000 };
const COMMAND = process.platform === "darwin" ? "Meta" : "Control";

/** Repeats `attempt` until it does not throw. */
async function eventually(attempt) {
  for (const end = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** Runs in the page. Scrolls to the first shown element that fits, and returns its box if nothing covers its middle. */
function locate(selector, name) {
  const element = [...document.querySelectorAll(selector)].find(
    (own) => own.checkVisibility() && (!name || [own.ariaLabel, own.textContent.trim()].includes(name)),
  );
  if (!element || element.disabled) throw new Error(`there is no usable ${selector} ${name}`);
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  if (!element.contains(document.elementFromPoint(...middle))) throw new Error(`${selector} ${name} is covered`);
  return { middle, width, height };
}

const boxOf = (page, selector, name = "") => eventually(() => page.evaluate(locate, selector, name));
const click = async (page, selector, name) => page.drag((await boxOf(page, selector, name)).middle);
const press = (page, name) => click(page, "button", name);

/** The values or texts of the shown elements that fit, one to a line. */
const read = (page, selector) =>
  page.evaluate(
    (own) =>
      [...document.querySelectorAll(own)]
        .filter((element) => element.checkVisibility())
        .map((element) => (element.matches("input, textarea") ? element.value : element.textContent))
        .join("\n"),
    selector,
  );

const sees = (page, selector, text) =>
  eventually(async () => assert[typeof text === "string" ? "equal" : "match"](await read(page, selector), text));

async function counts(page, generation, population) {
  await sees(page, "[data-count=generation]", generation);
  await sees(page, "[data-count=population]", population);
}

async function panel(page, name) {
  if ((await read(page, "[role=tab][aria-selected=true]")) !== name) await click(page, "[role=tab]", name);
}

/** Pastes into an empty text field, which is how a user can see what the clipboard has. */
async function pasteInto(page, selector) {
  await click(page, selector);
  await page.press(COMMAND, "v");
  await sees(page, selector, /./);
  return read(page, selector);
}

async function editAGlider(page, server) {
  await page.goto(server.url);
  await sees(page, "[data-count=generation]", /^[1-9]/);
  await panel(page, "File");
  await press(page, "Empty board of Life");
  await counts(page, "0", "0");
  const [x, y] = (await boxOf(page, BOARD)).middle;
  const at = (column, row) => [x + (column + 0.5) * 22, y + (row + 0.5) * 22];
  await page.drag(at(1, 0));
  await page.drag(at(2, 1));
  await page.drag(at(0, 2), at(1, 2), at(2, 2));
  await counts(page, "0", "5");

  await press(page, "Run");
  await counts(page, /^[1-9]\d/, "5");
  await press(page, "Stop");
  await boxOf(page, "button", "Run");
  const reached = Number(await read(page, "[data-count=generation]"));
  await page.press("b");
  await counts(page, String(reached - 1), "5");
  await press(page, "Back to the start");
  await counts(page, "0", "5");
  await page.drag(at(-3, -3));
  await counts(page, "0", "6");
  await page.press(COMMAND, "z");
  await counts(page, "0", "5");

  await page.press("s");
  await page.drag(at(-1, 0), at(1, 1), at(3, 2));
  await sees(page, ".selected span", "5 × 3");
  await page.type(">");
  await sees(page, ".selected span", "3 × 5");
  await page.press(COMMAND, "x");
  await counts(page, "0", "0");
  await page.press(COMMAND, "v");
  await sees(page, ".selected span", /^Click to paste/);
  await page.drag(at(-5, -5));
  await counts(page, "0", "5");
  await page.reload();
  await counts(page, "0", "5");
  await panel(page, "Library");
  assert.match(await pasteInto(page, "[aria-label='Search the library']"), /o\$obo\$2o!/);
}

async function changeAModel(page, server) {
  await page.goto(server.url);
  await sees(page, "[data-count=generation]", /^[1-9]/);
  await panel(page, "Models");
  await click(page, ".models b", "sir");
  await sees(page, "#panel-Models h2", "sir");
  await press(page, "Stop");
  await click(page, "summary", "Edit the model");
  await click(page, "#panel-Models textarea");
  await page.press(COMMAND, "Home");
  await page.type("# my own\n");
  await sees(page, ".draft-status", /^Not run yet/);
  await press(page, "Run this file");
  await sees(page, ".draft-status", /text that runs/);

  const { middle, width } = await boxOf(page, "[aria-label='infection slider']");
  await page.drag(middle, [middle[0] + width / 4, middle[1]], [middle[0] + width / 2, middle[1]]);
  await sees(page, "#parameter-infection", "1");
  await click(page, "#goal");
  await page.type("20\n");
  await boxOf(page, "button", "Run");
  assert.ok((await boxOf(page, ".counts span", "Generation")).height < 25, "the editor leaves a word no room");
  await sees(page, "[data-count=generation]", "20");
  const population = await read(page, "[data-count=population]");
  const isWhole = async () => {
    await counts(page, "20", population);
    await panel(page, "Models");
    await sees(page, "#parameter-infection", "1");
    await click(page, "summary", "Edit the model");
    await sees(page, "#panel-Models textarea", /^# my own\nversion/);
  };

  await panel(page, "File");
  await press(page, "Copy a link");
  await sees(page, ".notice", /is copied/);
  await panel(page, "Library");
  const link = await pasteInto(page, "[aria-label='Search the library']");
  await panel(page, "File");
  await press(page, "Empty board of Life");
  await counts(page, "0", "0");
  await page.goto("about:blank");
  await page.goto(link);
  await isWhole();
  // The static site has only the browser's copy, which is made a moment after a change.
  const hasCopy = () => Object.values(sessionStorage).some((text) => JSON.parse(text)?.packed);
  await eventually(async () => assert.ok(await page.evaluate(hasCopy)));
  await page.reload();
  await isWhole();
}

/** Firefox draws no shadow that is thinner than a pixel. */
async function assertCellsHaveEdges(page) {
  const { middle, height } = await boxOf(
    page,
    ".board > :nth-child(n+3):nth-last-child(n+3) [data-token='.']:not([data-next=O], [data-next=X])",
  );
  const [x, y] = middle;
  const clip = { x, y: y - height / 2, width: 1, height: height + 1 };
  const { data } = PNG.sync.read(await page.screenshot(clip));
  assert.ok(new Set(data.filter((_, index) => index % 4 === 1)).size > 1, "the board has no lines");
}

async function playABot(page, server) {
  const tokens = () =>
    page.evaluate(() => [...document.querySelectorAll(".board [data-token]")].map((cell) => cell.dataset.token).join());
  await page.goto(`${server.url}#play`);
  await click(page, ".choice", "Easy bot");
  await press(page, "Start the game");
  await sees(page, ".status", /^Turn 1 .*Your move/);
  if (page.screenshot) await assertCellsHaveEdges(page);
  await click(page, ".board [data-token='.']");
  await boxOf(page, ".board [aria-selected=true]");
  await press(page, "Play the move");
  await sees(page, ".status", /^Turn 2 .*Your move/);
  const position = await tokens();
  await page.reload();
  await sees(page, ".status", /^Turn 2 .*Your move/);
  await eventually(async () => assert.equal(await tokens(), position));
  await page.confirming(() => press(page, "Give up"));
  await sees(page, ".status", "Black (easy) wins, as white gave up.");
  await boxOf(page, "button", "Rematch");
}

async function answerALesson(page, server) {
  await page.goto(`${server.url}#learn/rules/3`);
  await sees(page, ".board-counts p", /^Generation 0/);
  const [run, draw] = [await boxOf(page, "button", "Run"), await boxOf(page, "button", "Draw")];
  assert.equal(draw.middle[1], run.middle[1], "the board's buttons are not in one row");
  await press(page, "3");
  await sees(page, ".task[data-outcome=wrong] .verdict", /Count the neighbours/);
  await press(page, "4");
  await sees(page, ".task[data-outcome=right] .verdict", /the gap has three/);
  await press(page, "Why?");
  await click(page, BOARD);
  await sees(page, ".lesson-why", /It will .*live neighbour/);
  await page.reload();
  await sees(page, ".task[data-outcome=right] .verdict", /the gap has three/);
  await boxOf(page, ".step-marks a", "Step 3, finished");
}

async function playAPage(page, server) {
  const file = join(server.site, "glider.html");
  execFileSync(ASHLAB, ["run", "glider", "-g", "4", "-o", file]);
  await page.goto(`${server.url}glider.html`);
  const status = () => document.querySelector("ashlab-viewer").shadowRoot.querySelector(".status").textContent;
  await eventually(async () => assert.equal(await page.evaluate(status), "Generation 4, population 5"));
}

const site = process.env.ON_SITE && writeSite(ASHLAB);

const PATHS = {
  ...(site && { "a single page plays its run": playAPage }),
  "a glider is drawn, run, turned, cut and pasted": editAGlider,
  "a model is edited, and outlasts a link and a reload": changeAModel,
  "a game against a bot outlasts a reload, and is given up": playABot,
  "a lesson judges answers, says why, and keeps its progress": answerALesson,
};

for (const [name, launch, skip] of [
  ["Firefox", launchFirefox, false],
  ["WebKit", launchWebKit, process.platform !== "linux" && "WebKitGTK and its driver run only on Linux"],
]) {
  describe(name, { skip }, () => {
    let page;
    before(async () => {
      page = await launch();
      await page.resize({ width: 1280, height: 800 });
    }, LIMIT);
    after(() => page?.close());

    for (const [title, path] of Object.entries(PATHS)) {
      test(title, LIMIT, async (context) => {
        // Each server has its own port, so the browser has stored nothing for it.
        const server = await (site ? new StaticHost(site) : new Server()).start();
        context.after(() => server.close());
        try {
          await path(page, server);
        } finally {
          await page.goto("about:blank");
          // Firefox logs this for a download that is under way when the page is left.
          const isAborted = (error) => String(error).includes("A ServiceWorker intercepted the request");
          assert.deepEqual(
            page.errors.splice(0).filter((error) => !isAborted(error)),
            [],
          );
        }
      });
    }

    test("the driver reports each kind of page error", { ...LIMIT, skip: Boolean(site) }, async () => {
      const script = "console.error('logged'); Promise.reject(new Error('rejected')); throw new Error('thrown')";
      const html = `<!doctype html><head><script>${script}</script>`;
      const server = createServer((_, answer) => answer.setHeader("content-type", "text/html").end(html));
      await once(server.listen(0, "127.0.0.1").unref(), "listening");
      await page.goto(`http://127.0.0.1:${server.address().port}/`);
      await eventually(() => assert.equal(page.errors.length, 3, page.errors.join("\n")));
      page.errors.length = 0;
      server.close();
    });
  });
}
