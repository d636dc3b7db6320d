// A worker that stands in for the server, for one session or one job. Its first message says which, and has the
// compiled module. The deferred module comes later. It answers with text and frames as a socket would, or with an object when it has to end.

// @ts-ignore `scripts/build-web` writes this file.
import initialise, { Explore, Play } from "../wasm/ashlab_web.js";
import { host } from "./host.js";
import { flushMatches, openMatches } from "./match-storage.js";

/** @typedef {{ handle(text: string): void, tick(): void, idleTime(): number | undefined }} Session */

const NOT_KEPT = "this browser is not keeping your matches, so they end when you close the page";

/** @type {Session} */
let session;
let [queue, timer, isTickPosted, hasEnded, hasWarned] = [Promise.resolve(), 0, false, false, false];

/** A timer of 0 ms would wait for 4. */
const wakeUp = new MessageChannel();
wakeUp.port1.onmessage = () => {
  isTickPosted = false;
  enqueue(() => session.tick());
};

/** @param {string} failure Empty if the page only has to connect again. */
function end(failure) {
  hasEnded = true;
  postMessage({ failure });
}

/**
 * Does one thing at a time, and then sends its messages and plans the next tick.
 * @param {() => unknown} act
 */
function enqueue(act) {
  const run = async () => {
    if (hasEnded) return;
    await act();
    const result = await flushMatches();
    if (result === "outdated") return end("");
    if (result === "failed" && !hasWarned) host.outbox.push(JSON.stringify({ error: NOT_KEPT }));
    hasWarned ||= result === "failed";
    for (const message of host.outbox.splice(0))
      postMessage(message, { transfer: typeof message === "string" ? [] : [message] });
    const wait = session.idleTime();
    clearTimeout(timer);
    if (wait === undefined || isTickPosted) return;
    if (wait > 0) timer = setTimeout(() => enqueue(() => session.tick()), Math.ceil(wait));
    else wakeUp.port2.postMessage((isTickPosted = true));
  };
  // A trap without a panic is a failed allocation.
  const describe = (/** @type {Error} */ error) =>
    host.panic || (error instanceof WebAssembly.RuntimeError ? "the browser has no more memory for it" : error.message);
  queue = queue.then(run).catch((error) => end(describe(error)));
}

/**
 * @param {object} start
 * @param {"explore" | "play" | "job"} start.kind
 * @param {WebAssembly.Module} start.module
 * @param {WebAssembly.Module} [start.deferred]
 * @param {string} start.opening
 * @param {string} start.task
 */
async function begin({ kind, module, deferred, opening, task }) {
  Object.assign(host, { module, deferred, exports: await initialise({ module_or_path: module }) });
  if (kind === "play") {
    const play = (session = new Play());
    // The session has the match in memory, so after a change in another tab the page gets a new one.
    await openMatches((id) => enqueue(() => (play.joinedId() ?? id) === id && end("")));
    return;
  }
  const explore = (session = new Explore(String(Math.random())));
  host.finishJob = (...result) => enqueue(() => explore.finishJob(...result));
  if (kind === "job") explore.runJob(opening, task);
  else explore.connect();
}

onmessage = ({ data }) => {
  if (data instanceof WebAssembly.Module) host.deferred ??= data;
  else enqueue(() => (typeof data === "string" ? session.handle(data) : begin(data)));
};
