import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { DESKTOP, PHONE, SIDEWAYS, SMALL_PHONE } from "./harness.js";
import { assertAccessible, assertNoOverflow, assertOnScreen, browserTests, choose, sees } from "./harness.js";
import { touch, type } from "./harness.js";

const test = browserTests();

const buttonOf = (page, name) => page.getByRole("button", { name, exact: true });
const click = (page, name) => buttonOf(page, name).click();
const boardOf = (page) => page.getByRole("application");
const counts = (page) => page.locator(".board-counts p");
const isAt = (page, generation) => sees(counts(page), new RegExp(`^Generation ${generation}( |$)`));
const hasCells = (page, population) => sees(counts(page), new RegExp(`population ${population}$`));
const isTold = (page, outcome, words) => sees(page.locator(`.task[data-outcome=${outcome}] .verdict`), words);
const lessonsOf = (page) => page.evaluate(async () => (await (await fetch("lab/lessons.json")).json()).lessons);

async function go(page, route, generation = 0) {
  await page.goto(`${page.url().split("#")[0]}#learn/${route}`);
  await page.locator(`.step-marks [aria-current][href="#learn/${route}"]`).waitFor();
  await isAt(page, generation);
}

async function start({ server, open }, route, options) {
  const page = await open(`${server.url}#learn/${route}`, options);
  await isAt(page, 0);
  return page;
}

/** The place on the screen of each cell of the board that is shown, while its view is fitted. */
async function placesOf(page, ...cells) {
  const [id, number] = page.url().split("#learn/")[1].split("/");
  const { boards } = (await lessonsOf(page)).find((lesson) => lesson.id === id).steps[number - 1];
  const label = await page.locator(".board-choices [aria-pressed=true]").textContent();
  const [left, top, columns, rows] = boards.find((board) => board.label === label).view;
  await boardOf(page).scrollIntoViewIfNeeded();
  const { x, y, width, height } = await boardOf(page).boundingBox();
  const density = await page.evaluate(() => window.devicePixelRatio);
  const scale = Math.floor(0.98 * density * Math.min(width / columns, height / rows)) / density;
  return cells.map(([column, row]) => [
    x + width / 2 + (column + 0.5 - left - columns / 2) * scale,
    y + height / 2 + (row + 0.5 - top - rows / 2) * scale,
  ]);
}

async function pick(page, ...cells) {
  const hasTouch = await page.evaluate(() => navigator.maxTouchPoints > 0);
  for (const place of await placesOf(page, ...cells))
    await (hasTouch ? page.touchscreen.tap(...place) : page.mouse.click(...place));
}

async function step(page, times) {
  for (let done = 0; done < times; done++) await page.keyboard.press("Space");
}

const CORNER = [
  [0, 0],
  [1, 0],
  [0, 1],
];

test("a lesson is finished after wrong answers, and its steps are marked", async (lab) => {
  const page = await start(lab, "rules/1");
  await pick(page, [0, 0]);
  await isTold(page, "wrong", /very middle/);
  for (const next of ["Survival", "Crowding", "Birth"]) {
    await pick(page, [1, 1]);
    await isTold(page, "partial", new RegExp(`Now choose ${next}`));
    await click(page, next);
    await isAt(page, 0);
  }
  await pick(page, [1, 1]);
  await isTold(page, "right", /all four rules/);
  await sees(page.locator(".lesson-why"), /^It will be born. It has 3 live neighbours/);
  await page.getByRole("link", { name: "Step 1, finished" }).waitFor();
  await assertAccessible(page);

  await page.getByRole("link", { name: "Next", exact: true }).click();
  await sees(page.getByRole("heading"), "All at once");
  await isAt(page, 0);
  for (const [generation, outcome, words] of [
    [1, "wrong", /a column now/],
    [2, "right", /blinker/],
    [3, "wrong", /gone past/],
  ]) {
    await click(page, "Step");
    await isAt(page, generation);
    await click(page, "Check");
    await isTold(page, outcome, words);
  }

  await go(page, "rules/3");
  await click(page, "3");
  await isTold(page, "wrong", /Count the neighbours/);
  await click(page, "4");
  await isTold(page, "right", /the gap has three/);
  await page.reload();
  await page.getByRole("link", { name: "Finished The four rules" }).waitFor();
  await isTold(page, "right", /the gap has three/);
  assert.equal(await buttonOf(page, "4").getAttribute("aria-pressed"), "true");
});

test("a run stops at its goal, and is praised only for the lesson's own pattern", async (lab) => {
  const page = await start(lab, "guns/2");
  await click(page, "Draw");
  await pick(page, [31, 17]);
  await hasCells(page, 42);
  await step(page, 120);
  await isTold(page, "wrong", /Your drawing has changed/);
  await click(page, "Reset");
  await hasCells(page, 43);
  await click(page, "Undo");
  await isAt(page, 120);

  await go(page, "history/1");
  await page.keyboard.press("Enter");
  await isTold(page, "right", /traffic light/);
  await sees(counts(page), "Generation 9 · population 12");
  await buttonOf(page, "Run").waitFor();
  await page.keyboard.press("d");
  await pick(page, [-3, -3]);
  await hasCells(page, 13);
  assert.equal(await page.locator(".verdict").textContent(), "");

  await go(page, "applications/1");
  await step(page, 150);
  await isTold(page, "partial", /Now choose 65% trees/);
  await click(page, "65% trees");
  await isAt(page, 0);
  await step(page, 70);
  await isAt(page, 70);
  await click(page, "55% trees");
  await isAt(page, 150);
  await click(page, "65% trees");
  await isAt(page, 70);
  await step(page, 80);
  await isTold(page, "right", /the other crossed/);
});

test("a picked cell and a drawing are checked", async (lab) => {
  const page = await start(lab, "self-replication/3");
  await pick(page, [2, 2]);
  await isTold(page, "wrong", /At generation 1/);
  await step(page, 1);
  await isAt(page, 1);
  await pick(page, [2, 2]);
  await isTold(page, "right", /six neighbours/);

  await go(page, "self-replication/1");
  await click(page, "Check");
  await isTold(page, "wrong", /still the lesson's letter/);
  await pick(page, [2, 1]);
  await hasCells(page, 19);
  await step(page, 8);
  await isAt(page, 8);
  await click(page, "Check");
  await isTold(page, "right", /your own drawing/);

  await go(page, "still-lifes/3");
  const draw = async (population, ...keys) => {
    for (const key of keys) await page.keyboard.press(key === "." ? key : `Shift+Arrow${key}`);
    await hasCells(page, population);
    await buttonOf(page, "Check").press("Enter");
  };
  await page.mouse.move(0, 0);
  await draw(2, "Left", ".", "Right", ".");
  await isTold(page, "wrong", /1 live neighbour, so it will die of loneliness/);
  await draw(6, "Right", "Down", ".", "Down", "Left", ".", "Left", ".", "Left", "Up", ".");
  await isTold(page, "right", /two or three neighbours/);
});

test("a drawing outlasts leaving, a reload, a restart and a run", async (lab) => {
  const page = await start(lab, "still-lifes/3");
  await pick(page, ...CORNER);
  await go(page, "still-lifes/1");
  await click(page, "Loaf");
  await hasCells(page, 7);
  await go(page, "still-lifes/3");
  await hasCells(page, 3);
  await pick(page, [5, 2]);
  // The site has only its stored copy, which takes a moment.
  if (process.env.ON_SITE) await hasCells(page, 4).then(() => page.waitForTimeout(500));
  await page.reload();
  await hasCells(page, 4);
  await pick(page, [-5, 2]);
  await go(page, "still-lifes/1");
  await hasCells(page, 7);
  await lab.restart();
  await go(page, "still-lifes/3");
  await hasCells(page, 5);
  await step(page, 1);
  await hasCells(page, 4);
  await page.keyboard.press("Home");
  await sees(counts(page), "Generation 0 · population 5");
  await click(page, "Open in Explore");
  await page.waitForURL(/#explore/);
  await page.getByRole("link", { name: "Learn", exact: true }).click();
  await hasCells(page, 5);
});

test("two tabs add to each other's progress, and keep their own boards", async (lab) => {
  const first = await start(lab, "rules/3");
  // As an earlier release stored it.
  await first.evaluate(() => localStorage.setItem("ashlab.learnt", '["rules/1"]'));
  const second = await first.context().newPage();
  await second.goto(first.url());
  await go(second, "history/3");
  await click(first, "4");
  await sees(second.getByRole("link", { name: /The four rules/ }), /2 of 3$/);
  await click(second, "Its population has no limit");
  await isTold(second, "right", /never stops/);
  await click(first, "Step");
  await isAt(first, 1);
  await go(first, "rules/2");
  await go(second, "rules/3", 1);
  await step(second, 2);
  await isAt(second, 3);
  await go(second, "rules/2");
  await first.reload();
  await go(first, "rules/3", 1);
  await sees(first.getByRole("link", { name: /The four rules/ }), /2 of 3$/);
  await sees(first.getByRole("link", { name: /Where Life came from/ }), /1 of 3$/);
});

test("with reduced motion, small patterns show every generation and long runs still end", async (lab) => {
  const page = await start(lab, "rules/1", { ...DESKTOP, reducedMotion: "reduce" });
  const run = async (route, frames) => {
    await go(page, route);
    await counts(page).evaluate((element) => {
      const shown = (window.shown = []);
      const note = () => shown.push(Number(element.textContent.split(" ")[1]));
      new window.MutationObserver(note).observe(element, { childList: true });
    });
    await click(page, "Run");
    while ((await page.evaluate(() => window.shown.length)) < frames) await page.waitForTimeout(100);
    return page.evaluate((frames) => window.shown.slice(0, frames), frames);
  };
  assert.deepEqual(await run("oscillators/2", 3), [1, 2, 3]);
  assert.deepEqual(await run("spaceships/1", 4), [1, 2, 3, 4]);
  assert.deepEqual(await run("history/2", 2), [29, 58]);
});

test("a swipe and the wheel scroll the lesson, a pinch draws nothing, and a tap draws", async (lab) => {
  const page = await start(lab, "still-lifes/3", SMALL_PHONE);
  const scrolled = (page) => page.locator(".page").evaluate((element) => element.scrollTop);
  await click(page, "Go to the board");
  const [before, [[x, y]]] = [await scrolled(page), await placesOf(page, [0, 0])];
  await touch(page, ...[0, 20, 40, 60, 80].map((down) => [[x, y + down]]), 200);
  assert.ok((await scrolled(page)) < before - 30);
  await pick(page, ...CORNER);
  await hasCells(page, 3);
  // These erase, which they do only if the view has not moved.
  await pick(page, ...CORNER);
  await hasCells(page, 0);
  const [[left, middle]] = await placesOf(page, [0, 0]);
  const spread = (gap) => [-gap, gap].map((along) => [left + along, middle]);
  await touch(page, spread(20).slice(0, 1), spread(20), spread(40), spread(60));
  await click(page, "Check");
  await isTold(page, "wrong", /The board is empty/);

  const wide = await start(lab, "still-lifes/3", { viewport: { width: 420, height: 560 } });
  await pick(wide, [6, 3]);
  await hasCells(wide, 1);
  const top = await scrolled(wide);
  await wide.mouse.wheel(0, 60);
  for (let frames = 0; (await scrolled(wide)) !== top + 60; frames++) {
    assert.ok(frames < 300, "the wheel did not scroll the page");
    await wide.evaluate(() => new Promise(window.requestAnimationFrame));
  }
  await pick(wide, [6, 3]);
  await hasCells(wide, 0);
});

test("on a phone the task is in sight at once, and an action is seen with its result", async (lab) => {
  for (const size of [SMALL_PHONE, PHONE, SIDEWAYS]) {
    const page = await start(lab, "p2life/1", size);
    const [prompt, verdict, legend] = [".task-prompt", ".verdict", ".lesson-board .legend"].map((part) =>
      page.locator(part),
    );
    const reachBoard = () => size === SIDEWAYS || buttonOf(page, "Go to the board").tap();
    await assertOnScreen(prompt);
    await reachBoard();
    await assertOnScreen(prompt, boardOf(page), buttonOf(page, "Removal"), buttonOf(page, "Draw"), legend);
    await pick(page, [1, 1]);
    await isTold(page, "partial", /A coin toss/);
    await assertOnScreen(boardOf(page), page.locator(".lesson-why"), verdict, buttonOf(page, "A coin toss"));
    await assertNoOverflow(page);

    await go(page, "computation/3");
    await assertOnScreen(prompt);
    await reachBoard();
    await buttonOf(page, "3").tap();
    await isTold(page, "wrong", /count the squares/);
    await assertOnScreen(boardOf(page), buttonOf(page, "Run"), buttonOf(page, "6"), verdict);
    const [cells, key] = [await boardOf(page).boundingBox(), await legend.boundingBox()];
    assert.ok(key.y >= cells.y + cells.height && cells.height >= 150);
    await assertNoOverflow(page);

    await buttonOf(page, "Lessons").tap();
    await page.getByRole("link", { name: "Reading list" }).tap();
    await assertOnScreen(page.getByLabel("Search the reading list"), buttonOf(page, "Save as BibTeX"));
    await assertNoOverflow(page);
    await page.close();
  }
});

test("every board opens, and each button that a task names is there", async (lab) => {
  const page = await start(lab, "history/1");
  await sees(page.locator(".board-keys"), /Enter Run.*Space Step/);
  for (const { id, steps } of await lessonsOf(page)) {
    for (const [index, { boards }] of steps.entries()) {
      await go(page, `${id}/${index + 1}`);
      const labels = await page.locator(".step button:visible").allTextContents();
      for (const name of await page.locator(".task-prompt p b").allTextContents())
        assert.ok(labels.includes(name), name);
      for (const { label } of boards.slice(1)) {
        await buttonOf(page, label).press("Enter");
        await isAt(page, 0);
      }
    }
  }
  assert.equal(await page.locator(".notice").count(), 0);
});

test("a model is explained in sentences, and its legend in words", async (lab) => {
  const page = await start(lab, "computation/3");
  await pick(page, [-2, 0]);
  const sentences = "In mood A, the head marks a blank square, moves right and changes to mood B.";
  await sees(page.locator(".lesson-why"), `It will change to “mark”. ${sentences}`);
  await sees(page.locator(".lesson-board .legend span"), "A on blank");
  await go(page, "applications/2");
  const states = await page.locator(".lesson-board .legend span:visible").allTextContents();
  assert.ok(states.includes("infected") && !states.includes("uninhabited"), String(states));
});

test("the reading list is searched, remembers its search, and is exported", async ({ server, open }) => {
  const page = await open(`${server.url}#learn/reading`);
  const [search, count] = [page.getByLabel("Search the reading list"), page.locator(".reading [role=status]")];
  for (const [words, found] of [
    ["“omniperiodic” Conway’s", 1],
    ["Gardner, Martin", 2],
    ["tania TOME.", 1],
    ["2003 roussos", 1],
  ]) {
    await type(search, words);
    await sees(count, new RegExp(`^${found} of`));
  }
  await choose(page.getByLabel("Topic"), "Two players");
  await page.getByRole("link", { name: "Guns" }).click();
  await page.getByRole("link", { name: "Reading list" }).click();
  await page.reload();
  await sees(count, /^1 of/);
  assert.deepEqual(
    [await search.inputValue(), await page.getByLabel("Topic").inputValue()],
    ["2003 roussos", "Two players"],
  );
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save as BibTeX")]);
  assert.match(readFileSync(await download.path(), "utf8"), /^@preamble\{[^@]*@article\{[^@]*Levene[^@]*\}\n$/);
  await assertAccessible(page);
});
