// What the compiled lab imports: a clock, random numbers, the way to the page, and workers for long jobs.

/** @typedef {(number: number, reply: string | undefined, failure: string) => void} FinishJob */

/** @type {{ module?: WebAssembly.Module, finishJob?: FinishJob, outbox: (string | ArrayBuffer)[], panic: string }} */
export const host = { outbox: [], panic: "" };

/** @type {Map<number, Worker>} */
const jobWorkers = new Map();

export function milliseconds() {
  return performance.now();
}

export function randomWord() {
  return crypto.getRandomValues(new Uint32Array(1))[0];
}

/** @param {string} text */
export function sendText(text) {
  host.outbox.push(text);
}

/** @param {Uint8Array<ArrayBuffer>} bytes They are in the module's memory, and so are copied. */
export function sendBytes(bytes) {
  host.outbox.push(bytes.slice().buffer);
}

/** @param {string} message */
export function reportPanic(message) {
  host.panic = message;
}

/**
 * @param {number} number
 * @param {string} opening
 * @param {string} task
 */
export function startJob(number, opening, task) {
  const worker = new Worker(new URL("main.js", import.meta.url), { type: "module" });
  const finish = (/** @type {string | { failure: string }} */ result) => {
    cancelJob(number);
    if (typeof result === "string") host.finishJob?.(number, result, "");
    else host.finishJob?.(number, undefined, result.failure);
  };
  worker.onmessage = ({ data }) => finish(data);
  worker.onerror = () => finish({ failure: "this browser could not start the task" });
  worker.postMessage({ kind: "job", module: host.module, opening, task });
  jobWorkers.set(number, worker);
}

/** @param {number} number */
export function cancelJob(number) {
  jobWorkers.get(number)?.terminate();
  jobWorkers.delete(number);
}
