// Drawing on hexagons and triangles.

import assert from "node:assert/strict";

import { CALM, board, copied, counts, keys, paste } from "./explore-actions.js";
import { browserTests } from "./harness.js";

const test = browserTests();

/** Clicks at so many cell widths from the middle of the board, where the cell (0, 0) has its middle. */
async function clickAt(page, across, down) {
  const { x, y, width, height } = await board(page).boundingBox();
  await page.mouse.click(x + width / 2 + across * 22, y + height / 2 + down * 22);
}

const cells = async (page) => (await copied(page)).trim().split("\n").at(-1);

test(
  "the six hexagons that are drawn around one are its neighbours",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await counts(page, "0", "1");
    for (let side = 0; side < 6; side++) {
      await clickAt(page, 0.6 * Math.cos((side * Math.PI) / 3), 0.6 * Math.sin((side * Math.PI) / 3));
      await counts(page, "0", String(side + 2));
    }
    await keys(page, "Control+a");
    assert.equal(await cells(page), "2o$3o$b2o!");
    // A sixth of a turn takes a gap on the right to the lower right.
    await keys(page, "Escape");
    await clickAt(page, 1, 0);
    await counts(page, "0", "6");
    await keys(page, "Control+a", ">");
    assert.equal(await cells(page), "2o$3o$bo!");
  },
  "xs1_1",
  "--rule",
  "B2/S34H",
);

test(
  "a click finds the triangle under it, and a pasted one points the way that it did",
  async ({ server, open }) => {
    const page = await open(server.url, CALM);
    await counts(page, "0", "1");
    // The first is in the triangle to the right, though it is nearer to the middle of this one.
    await clickAt(page, 0.25, 0.5);
    await counts(page, "0", "2");
    await clickAt(page, 0.5, -0.55);
    await counts(page, "0", "1");
    for (const [count, across] of [3, 8.25].entries()) {
      await paste(page, "#CXRLE Pos=0,0\nx = 1, y = 1, rule = B1/S0LE\no!");
      await page.getByRole("button", { name: "Let go" }).waitFor();
      await clickAt(page, across, 0);
      await counts(page, "0", String(count + 2));
    }
    await keys(page, "Control+a");
    assert.equal(await cells(page), "o2bo7bo!");
  },
  "xs1_1",
  "--rule",
  "B1/S0LE",
);
