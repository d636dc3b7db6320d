// Measures `ashlab serve` in headless Chromium, and prints the figures as JSON for `browser.py`.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { Server } from "../crates/ashlab/tests/browser/harness.js";
import { Chromium } from "./chromium.js";

const SOUP = ["--soup", "--grid", "torus:4096x4096", "--seed", "1"];
const MATCHES = 200;
const MOVES = 20;
const MEAN_THINKING_MS = 500;
const OVER = "the game is over";

/**
 * @param {number[]} values
 * @param {number} share
 */
function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}

/** Runs in the page. Notes when cells are drawn, and when the frame that has a stroke is. */
function instrument() {
  const log = (window.log = { drawn: [], strokes: [], frames: [] });
  const { drawImage, fillRect } = CanvasRenderingContext2D.prototype;
  const { send } = WebSocket.prototype;
  const afterPainting = (note) => setTimeout(() => note(performance.now()));
  let heard = 0;
  CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
    afterPainting((now) => log.drawn.push(now));
    return drawImage.apply(this, parts);
  };
  CanvasRenderingContext2D.prototype.fillRect = function (...parts) {
    const stroke = log.strokes.at(-1);
    if (stroke && this.fillStyle === "#ffd68c") afterPainting((now) => (stroke.shown ??= now));
    return fillRect.apply(this, parts);
  };
  addEventListener("pointerdown", (event) => log.strokes.push({ began: event.timeStamp }), true);
  WebSocket.prototype.send = function (text) {
    const [{ id, do: request }, stroke] = [JSON.parse(text), log.strokes.at(-1)];
    if (request.edit) stroke.id = id;
    if ("seen" in request) {
      log.frames.push(performance.now());
      if (heard >= stroke?.id) afterPainting((now) => (stroke.run ??= now));
    }
    this.listener ??=
      this.addEventListener("message", ({ data }) => {
        if (typeof data !== "string")
          heard = JSON.parse(
            new TextDecoder().decode(data.slice(4, 4 + new DataView(data).getUint32(0, true))),
          ).lastRequest;
      }) ?? true;
    return send.call(this, text);
  };
}

/**
 * @param {Chromium} browser
 * @param {string} url
 */
async function opened(browser, url) {
  const page = await browser.page(1920, 1080, instrument);
  return { page, load: () => page.load(url, "window.log?.drawn.length > 0") };
}

/** @param {Chromium} browser */
async function firstPicture(browser) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const server = await new Server().start();
    const { page, load } = await opened(browser, server.url);
    await sleep(500);
    await load();
    times.push(await page.evaluate("log.drawn[0]"));
    await page.close();
    await server.close();
  }
  return { first_picture: quantile(times, 0.5) };
}

/** @param {Chromium} browser */
async function soup(browser) {
  const server = await new Server().start(...SOUP);
  const { page, load } = await opened(browser, server.url);
  const countTicks = async () => {
    const tick = () => new Promise(requestAnimationFrame);
    const start = await tick();
    for (let count = 1; count < 120; count++) await tick();
    return 120_000 / ((await tick()) - start);
  };
  const ceiling = await page.evaluate(`(${countTicks})()`);
  await load();
  await page.press("+");
  const rate = async () => {
    await sleep(1000);
    await page.evaluate("log.frames = []");
    await sleep(5000);
    return page.evaluate("(1000 * (log.frames.length - 1)) / (log.frames.at(-1) - log.frames[0])");
  };
  const fitted = await rate();
  await page.press("d");
  await sleep(500);
  await page.press("Enter");
  for (let stroke = 0; stroke < 40; stroke++) {
    await page.click(500 + 10 * stroke, 400);
    await sleep(150);
  }
  const strokes = await page.evaluate("log.strokes");
  for (const key of "]]") await page.press(key);
  const close = await rate();
  await page.close();
  await server.close();
  const delay = (/** @type {string} */ end) =>
    quantile(
      strokes.map((stroke) => (stroke.shown && end === "shown" ? stroke.shown : stroke.run) - stroke.began),
      0.95,
    );
  return { ceiling, fitted, close, stroke_shown: delay("shown"), stroke_run: delay("run") };
}

/** @param {string} url */
async function client(url) {
  const [socket, waiting, seen] = [new WebSocket(url), [], {}];
  socket.on("message", (data, isBinary) => {
    const reply = isBinary ? {} : JSON.parse(data);
    if (reply.error && reply.error !== OVER) throw new Error(reply.error);
    if (reply.match) seen.seatLink = reply.match.seatLink;
    if (reply.id) waiting.shift()(reply.error ?? reply.ok);
  });
  await new Promise((resolve) => socket.on("open", resolve));
  const ask = (/** @type {unknown} */ request) =>
    new Promise((resolve) => waiting.push(resolve) && socket.send(JSON.stringify({ id: 1, do: request })));
  return { socket, ask, seen };
}

async function matches() {
  const [server, times] = [await new Server().start(), []];
  const tables = [];
  for (let number = 0; number < MATCHES; number++) {
    const players = await Promise.all([0, 1].map(() => client(server.withToken("/play/socket"))));
    await Promise.all(
      players.map(({ ask }, side) => ask({ hello: { token: String(2 * number + side).padStart(32, "0"), name: "" } })),
    );
    const id = await players[0].ask({
      create: { mode: "golad", opponent: "friend", side: "white", settings: { grid: "torus:18x16" } },
    });
    await players[0].ask({ join: id });
    await players[1].ask({ join: players[0].seen.seatLink.split("#play/")[1] });
    await players[1].ask("sit");
    tables.push(players);
  }
  const play = async (players) => {
    for (let number = 0; number < MOVES; number++) {
      await sleep(2 * MEAN_THINKING_MS * Math.random());
      const start = performance.now();
      if ((await players[number % 2].ask({ move: { cells: [], number } })) === OVER) return;
      times.push(performance.now() - start);
    }
  };
  await Promise.all(tables.map(play));
  tables.flat().forEach(({ socket }) => socket.terminate());
  await server.close();
  return { move: quantile(times, 0.99) };
}

/** A client that stops reading, but keeps acknowledging frames. */
async function stalledClient() {
  const server = await new Server().start(...SOUP);
  const { socket, ask } = await client(server.withToken("/lab/socket?session=stalled&own=true"));
  const megabytes = () =>
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.process.pid}/status`, "utf8"))[1]) / 1000;
  await ask({ view: { zoom: 2, samples: [1920, 1080] } });
  await ask({ run: { stride: "1", pause: 0 } });
  socket.pause();
  const acknowledging = setInterval(() => socket.send('{"do":"seen"}'), 5);
  await sleep(3000);
  const early = megabytes();
  await sleep(15_000);
  const growth = megabytes() - early;
  clearInterval(acknowledging);
  socket.terminate();
  await server.close();
  return { growth };
}

const browser = new Chromium();
const figures = { ...(await firstPicture(browser)), ...(await soup(browser)) };
await browser.close();
console.log(JSON.stringify({ ...figures, ...(await matches()), ...(await stalledClient()) }));
