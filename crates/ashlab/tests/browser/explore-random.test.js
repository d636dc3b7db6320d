// Random edits, rule changes, runs, undos, reloads and restarts, against a simple model of the document.
// SEED and ACTIONS choose another sequence.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";

import {
  CALM,
  cellAt,
  click,
  copied,
  drag,
  emptyBoard,
  enter,
  goTo,
  isStored,
  keys,
  panel,
  restartFor,
} from "./explore-actions.js";
import { browserTests } from "./harness.js";

const test = browserTests();
const RULES = ["B3/S23", "B36/S23", "B3/S1234", "B25/S4"];

/** A board is a rule and a sorted list of "x,y". */
const boardOf = (rule, cells) => ({ rule, cells: [...new Set(cells.map(String))].sort() });
const placesOf = ({ cells }) => cells.map((cell) => cell.split(",").map(Number));

function next(board) {
  const [birth, survival] = board.rule.split("/");
  const around = placesOf(board).flatMap(([x, y]) =>
    [-1, 0, 1].flatMap((dx) => [-1, 0, 1].filter((dy) => dx || dy).map((dy) => `${x + dx},${y + dy}`)),
  );
  const counts = new Map();
  around.forEach((cell) => counts.set(cell, (counts.get(cell) ?? 0) + 1));
  const living = [...counts].filter(([cell, count]) => (board.cells.includes(cell) ? survival : birth).includes(count));
  return boardOf(
    board.rule,
    living.map(([cell]) => cell),
  );
}

/** A state has the boards that the user made, by generation. All others follow from them. */
class Model {
  state = { made: [boardOf("B3/S23", [])], generation: 0, selection: null };
  earlier = [];
  later = [];
  isMoving = false;

  get board() {
    let board;
    for (let generation = 0; generation <= this.state.generation; generation++)
      board = this.state.made[generation] ?? next(board);
    return board;
  }

  /** A move that came back to where it began is no step. */
  endMove() {
    if (this.isMoving && this.earlier.at(-1).generation === this.state.generation) this.earlier.pop();
    this.isMoving = false;
  }

  get canUndo() {
    return this.earlier.length > Number(this.isMoving && this.earlier.at(-1).generation === this.state.generation);
  }

  change(parts) {
    this.endMove();
    this.earlier.push(this.state);
    [this.state, this.later] = [{ ...this.state, ...parts }, []];
  }

  make(board, selection = this.state.selection) {
    const made = this.state.made.slice(0, this.state.generation);
    made[this.state.generation] = board;
    this.change({ made, selection });
  }

  edit(cells, selection) {
    this.make(boardOf(this.board.rule, cells), selection);
  }

  goTo(generation) {
    if (generation === this.state.generation) return;
    if (!this.isMoving) this.change({});
    [this.state, this.isMoving] = [{ ...this.state, generation }, true];
  }

  rewind() {
    if (this.state.made.length === 1) this.goTo(0);
    else this.change({ made: [{ ...this.state.made[0], rule: this.board.rule }], generation: 0 });
  }

  travel(from, to) {
    this.endMove();
    to.push(this.state);
    this.state = from.pop();
  }

  /** The cells inside the selection, and those outside. */
  split() {
    const [left, top, width, height] = this.state.selection;
    const isInside = ([x, y]) => x >= left && y >= top && x < left + width && y < top + height;
    return [true, false].map((wanted) => placesOf(this.board).filter((cell) => isInside(cell) === wanted));
  }
}

function readRle(text) {
  const [, left = 0, top = 0] = (/Pos=(-?\d+),(-?\d+)/.exec(text) ?? []).map(Number);
  const [, rule, body] = /rule = (\S+)\n([^]*)/.exec(text);
  const cells = [];
  let [x, y] = [left, top];
  for (const [, digits, letter] of body.replaceAll("\n", "").matchAll(/(\d*)([bo$])/g)) {
    for (let count = Number(digits || 1); count > 0; count--) {
      if (letter === "o") cells.push([x, y]);
      [x, y] = letter === "$" ? [left, y + 1] : [x + 1, y];
    }
  }
  return { ...boardOf(rule, cells), generation: Number(/Gen=(\d+)/.exec(text)?.[1] ?? 0) };
}

test("the document always matches a simple model of it", async (context) => {
  const [page, model] = [await emptyBoard(context, CALM), new Model()];
  let seed = Number(process.env.SEED ?? 1);
  const below = (count) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count);
  const cell = () => [below(7) - 3, below(7) - 3];
  const withSelection = (act) => () => model.state.selection && act(...model.split(), model.state.selection);
  const actions = {
    async draw() {
      const at = cell();
      await keys(page, "d");
      await page.mouse.click(...(await cellAt(page, ...at)));
      const others = model.board.cells.filter((own) => own !== String(at));
      model.edit(others.length < model.board.cells.length ? others : [...others, at]);
    },
    async select() {
      const [[x, y], [width, height]] = [cell(), [2 + below(4), 2 + below(4)]];
      await keys(page, "Escape", "s");
      await drag(page, [x - 2, y - 2], [x + width - 3, y + height - 3]);
      model.state = { ...model.state, selection: [x - 2, y - 2, width, height] };
    },
    turn: withSelection(async (inside, outside, [left, top, width, height]) => {
      await keys(page, ">");
      const shift = (width >> 1) - (height >> 1);
      const turned = inside.map(([x, y]) => [left + shift + height - 1 - (y - top), top - shift + (x - left)]);
      model.edit([...outside, ...turned], [left + shift, top - shift, height, width]);
    }),
    clear: withSelection(async (_, outside) => {
      await keys(page, "Delete");
      model.edit(outside);
    }),
    async rule() {
      const others = RULES.filter((rule) => rule !== model.board.rule);
      const rule = others[below(others.length)];
      await panel(page, "Rule");
      await enter(page.getByLabel("Rule, by notation or name"), rule);
      model.make({ ...model.board, rule });
    },
    async step() {
      await keys(page, "Space");
      model.goTo(model.state.generation + 1);
    },
    async run() {
      await keys(page, "Enter");
      const count = page.locator("[data-count=generation]");
      await count.filter({ hasNotText: new RegExp(`^${model.state.generation}$`) }).waitFor();
      await keys(page, "Enter");
      await page.getByRole("button", { name: "Run", exact: true }).waitFor();
      model.goTo(Number(await count.textContent()));
    },
    async jump() {
      const goal = below(12);
      await goTo(page, String(goal));
      model.goTo(goal);
    },
    async back() {
      await keys(page, "b");
      model.goTo(Math.max(0, model.state.generation - 1));
    },
    async rewind() {
      await keys(page, "Home");
      model.rewind();
    },
    async undo() {
      if (!model.canUndo) return;
      await keys(page, "Control+z");
      model.travel(model.earlier, model.later);
    },
    async redo() {
      if (model.later.length === 0) return;
      await keys(page, "Control+Shift+z");
      model.travel(model.later, model.earlier);
    },
    reload: () => page.reload(),
    async restart() {
      // Moving the view marks the copy that has all that came before.
      await keys(page, "ArrowLeft");
      await isStored(page, ({ presentation }) => presentation.view.centre[0] < -1);
      await restartFor(page, context.restart);
      await keys(page, "ArrowRight");
      await isStored(page, ({ presentation }) => presentation.view.centre[0] > -1);
    },
  };
  const weights = {
    draw: 9,
    select: 2,
    turn: 3,
    clear: 2,
    rule: 2,
    step: 3,
    run: 2,
    jump: 2,
    back: 2,
    rewind: 1,
    undo: 4,
    redo: 3,
    reload: 2,
    restart: 1,
  };
  const urn = Object.entries(weights).flatMap(([name, weight]) => Array.from({ length: weight }, () => name));
  const shown = async () => ({
    generation: Number(await page.locator("[data-count=generation]").textContent()),
    population: await page.locator("[data-count=population]").textContent(),
    selection: (await page.locator(".selected").isVisible()) && (await page.locator(".selected span").textContent()),
    canRedo: await page.getByRole("button", { name: "Redo" }).isEnabled(),
  });
  const done = [];
  while (done.length < Number(process.env.ACTIONS ?? 100)) {
    done.push(urn[below(urn.length)]);
    await actions[done.at(-1)]();
    const [{ generation, selection }, { board }] = [model.state, model];
    const [population, canRedo] = [String(board.cells.length), model.later.length > 0];
    const expected = { generation, population, selection: selection?.slice(2).join(" × ") ?? false, canRedo };
    for (let tries = 0; tries < 500 && !isDeepStrictEqual(await shown(), expected); tries++)
      await page.waitForTimeout(20);
    assert.deepEqual([await shown(), done.length], [expected, done.length], done.join(" "));
    await panel(page, "File");
    assert.deepEqual(
      readRle(await copied(page, () => click(page, "Copy RLE"))),
      { ...board, generation },
      done.join(" "),
    );
  }
  assert.deepEqual(new Set(done), new Set(urn));
});
