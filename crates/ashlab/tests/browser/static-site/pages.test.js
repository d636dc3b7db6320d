// Single pages, opened from the disk, and viewers that are embedded in another site.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { CALM, click, counts, saved } from "../explore-actions.js";
import { ASHLAB, DESKTOP, SMALL_PHONE, assertAccessible, browserTests, choose, sees, type } from "../harness.js";
import { recordOf } from "../play-steps.js";

const test = browserTests({ onSite: true });
const ashlab = (server, line) => String(execFileSync(ASHLAB, line.split(" "), { cwd: server.folder }));
const status = (within) => within.locator(".status");

async function pageOf({ server, open }, line, options = CALM) {
  const printed = ashlab(server, `${line} -o page.html`);
  const page = await open(pathToFileURL(join(server.folder, "page.html")).href, { ...options, offline: true });
  return { page, printed, bytes: statSync(join(server.folder, "page.html")).size };
}

test("a pattern's page is under 1 MB, and plays its run up to the last generation", async (context) => {
  const { page, bytes } = await pageOf(context, "run r-pentomino -g 1103 --fps 50", DESKTOP);
  assert.ok(bytes <= 1_000_000, `${bytes} bytes`);
  await sees(status(page), "Generation 1,103, population 116");
  await click(page, "Step");
  await sees(status(page), "Generation 1,104, population 116");
  await click(page, "Back to the start");
  await sees(status(page), "Generation 0, population 5");
  await assertAccessible(page);
});

test("a page holds its rule file, a giant pattern, or what it was identified as", async (context) => {
  const { folder } = context.server;
  const table = "@RULE Grow\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n";
  writeFileSync(join(folder, "Grow.rule"), table);
  writeFileSync(join(folder, "dot.rle"), "#N </script><b>&dot\nx = 1, y = 1, rule = Grow\no!");
  let { page } = await pageOf(context, "convert dot.rle");
  await sees(page.locator("h1"), "</script><b>&dot");
  await sees(status(page), /population 1$/);
  await click(page, "Step");
  await sees(status(page), "Generation 1, population 5");
  ashlab(context.server, "run gosper-gun -g 1e12 -o far.mc");
  ({ page } = await pageOf(context, "convert far.mc"));
  await sees(status(page), "Generation 1,000,000,000,000, population 166,666,666,713");
  ({ page } = await pageOf(context, "identify copperhead"));
  await sees(page.locator("body > p"), /c\/10 orthogonal spaceship/);
  await sees(status(page), "Generation 0, population 28");
});

test("a model's page has sliders, and gives the program's counts", async (context) => {
  const run = "run --rule sir --seed 5 -g 12";
  const { page } = await pageOf(context, run, { ...SMALL_PHONE, reducedMotion: "reduce" });
  const endsWith = async (options) => {
    await page.getByRole("button", { name: "Play" }).tap();
    await sees(status(page), "Generation 12");
    const { states } = JSON.parse(ashlab(context.server, `${run}${options} --json`));
    await sees(page.locator(".legend span"), `infected: ${states.infected.toLocaleString("en")}`);
    return states.infected;
  };
  await sees(status(page), "Generation 0");
  const usual = await endsWith("");
  const slider = page.getByRole("slider", { name: "infection", exact: true });
  await slider.press("PageUp");
  await sees(status(page), "Generation 0");
  assert.notEqual(await endsWith(` --set infection=${await slider.inputValue()}`), usual);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
});

test("a game's page goes to its end and back", async (context) => {
  const record = recordOf(context.server, "--white easy --black easy --turns 3 --seed 1");
  const { page, printed } = await pageOf(context, `replay ${record} --json`);
  await sees(status(page), "The start");
  await click(page, "Step");
  await sees(status(page), /^Move 1, white: /);
  await page.getByRole("slider", { name: "Position in the game" }).press("End");
  await sees(status(page), /^The end: /);
  await sees(page.locator(".legend span"), `black (easy): ${JSON.parse(printed).states.black}`);
  await click(page, "Step back");
  await sees(status(page), "Generation 7");
});

test("the figures of a census and of collisions can be played", async (context) => {
  for (const [line, population] of [
    ["census --soups 20 --seed 1", "[34]"],
    ["collide glider glider --makes beehive", "10"],
  ]) {
    const { page } = await pageOf(context, line);
    const figure = page.locator("figure").first();
    await figure.getByText("Play", { exact: true }).click();
    await sees(status(figure), new RegExp(`, population ${population}$`));
  }
});

test("one script serves many viewers, and a bad one says why", async ({ server, open }) => {
  const viewers = [
    "<ashlab-viewer autoplay pause-after=4>\n      x = 3, y = 3\n      bo$2bo$3o!\n    </ashlab-viewer>",
    '<ashlab-viewer rule="B2/S" theme="light">#N Domino<br>x = 2, y = 1<br>2o!</ashlab-viewer>',
    "<ashlab-viewer>x = 1, y = 1, rule = Unheard\no!</ashlab-viewer>",
    '<ashlab-viewer src="block.cells"></ashlab-viewer>',
    "<ashlab-viewer>xp2_7</ashlab-viewer>".repeat(200),
  ];
  const head = '<!doctype html><link rel="icon" href="data:,"><script src="ashlab-viewer.js"></script>';
  server.replaced.set("post.html", `${head}${viewers.join("\n")}`).set("block.cells", "!Name: block\nOO\nOO\n");
  const page = await open(`${server.url}post.html`);
  const viewer = (index) => page.locator("ashlab-viewer").nth(index);
  await sees(status(viewer(0)), "Generation 4, population 5");
  await sees(status(viewer(1)), /population 2$/);
  await click(viewer(1), "Step");
  await sees(status(viewer(1)), "Generation 1, population 4");
  for (const [index, part, text] of [
    [2, ".error", /line 1: .*Unheard/],
    [3, ".status", /population 4$/],
    [203, ".status", /population 3$/],
  ]) {
    await viewer(index).scrollIntoViewIfNeeded();
    await sees(viewer(index).locator(part), text);
  }
});

test("a viewer works in a frame with no address, as a notebook has it", async ({ server, open }) => {
  ashlab(server, "convert glider page.html");
  const html = readFileSync(join(server.folder, "page.html"), "utf8")
    .replaceAll("&", "&amp;")
    .replaceAll('"', "&quot;");
  server.replaced.set(
    "notebook.html",
    `<link rel="icon" href="data:,"><iframe height="600" srcdoc="${html}"></iframe>`,
  );
  const page = await open(`${server.url}notebook.html`);
  await sees(status(page.frameLocator("iframe")), /population 5$/);
});

test("the lab exports a page and a loop", async ({ server, open }) => {
  const lab = await open(server.url, CALM);
  await counts(lab, "0", "36");
  ashlab(server, "convert gosper-gun gun.gif");
  assert.deepEqual(await saved(lab, "loop.gif"), readFileSync(join(server.folder, "gun.gif")));
  await choose(lab.getByLabel("Picture's colours"), "light");
  await type(lab.getByLabel("Frames a second"), "25");
  ashlab(server, "convert gosper-gun gun.gif --theme light --fps 25");
  assert.deepEqual(await saved(lab, "loop.gif"), readFileSync(join(server.folder, "gun.gif")));
  writeFileSync(join(server.folder, "page.html"), await saved(lab, "html"));
  const page = await open(pathToFileURL(join(server.folder, "page.html")).href, CALM);
  await sees(status(page), "Generation 0, population 36");
});
