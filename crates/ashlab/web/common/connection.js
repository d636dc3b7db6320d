// A socket to the server or to a worker, which reconnects by itself. Each request returns a promise.

import { checkAccess, isServerAnswering, withToken } from "./access.js";
import { NO_CONNECTION, showError, showOffline, showOnline } from "./notifications.js";
import { WorkerSocket, runsInBrowser } from "./transport.js";

const FIRST_RETRY_MS = 150;
const LAST_RETRY_MS = 2000;

/** An error that the server returned for a request. */
export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number | null} line The line of the user's text that has the error.
   */
  constructor(message, line) {
    super(message);
    this.line = line;
  }
}

/**
 * Reports that a part of the page could not be loaded. If the server is down, the page is reloaded when it is back,
 * since a browser never tries a failed module again.
 * @param {unknown} error
 */
export async function showLoadFailure(error) {
  if (await isServerAnswering()) return showError(error);
  showOffline(showLoadFailure);
  while (!(await isServerAnswering())) await new Promise((wake) => setTimeout(wake, LAST_RETRY_MS));
  location.reload();
}

/**
 * @typedef {object} Listener
 * @property {import("./transport.js").Kind} kind
 * @property {() => string} path On the server.
 * @property {() => void} [opened]
 * @property {(message: any) => void} onMessage For each message that is not a reply.
 * @property {(event: CloseEvent) => void} [closed]
 */

export class Connection {
  /** The id of the latest request. */
  asked = 0;
  /** @type {Map<number, { resolve(value: any): void, reject(error: Error): void }>} */
  #waiting = new Map();
  /** @type {WebSocket | WorkerSocket | undefined} */
  #socket;
  #retry = FIRST_RETRY_MS;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** Waits while a worker's code is being downloaded, which on a first visit may take seconds. */
  async loaded() {
    while (this.#socket instanceof WorkerSocket && this.#socket.readyState === WebSocket.CONNECTING)
      await new Promise((wake) => setTimeout(wake, FIRST_RETRY_MS));
  }

  #connect() {
    const { kind, path } = this.#listener;
    const socket = (this.#socket = runsInBrowser(kind)
      ? new WorkerSocket(kind)
      : new WebSocket(`ws://${location.host}${withToken(path())}`));
    socket.binaryType = "arraybuffer";
    let hasAnswered = false;
    socket.onopen = () => this.#listener.opened?.();
    socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
      if (!hasAnswered) showOnline(this);
      hasAnswered = true;
      this.#retry = FIRST_RETRY_MS;
      this.#receive(typeof data === "string" ? JSON.parse(data) : data);
    };
    socket.onclose = (/** @type {CloseEvent} */ event) => this.#drop(event);
  }

  /** @param {CloseEvent} event */
  #drop(event) {
    this.#waiting.forEach(({ reject }) => reject(new Error(NO_CONNECTION)));
    this.#waiting.clear();
    this.#listener.closed?.(event);
    const hasFailedBefore = this.#retry > FIRST_RETRY_MS;
    if (hasFailedBefore) showOffline(this, event.reason);
    setTimeout(async () => {
      // A refused token looks to a socket like a server that is down.
      if (hasFailedBefore && !runsInBrowser(this.#listener.kind)) await checkAccess();
      this.#connect();
    }, this.#retry);
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY_MS);
  }

  /** Replaces a socket that seems open and is not, as after a phone has slept. */
  reconnect() {
    if (!(this.#socket instanceof WebSocket) || !this.isOpen) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#drop(new CloseEvent("close"));
  }

  /** @param {any} message */
  #receive(message) {
    const waiter = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if (!waiter) this.#listener.onMessage(message);
    else if ("error" in message) waiter.reject(new ServerError(message.error, message.line));
    else waiter.resolve(message.ok);
  }

  /**
   * @param {string} name
   * @param {unknown} [body]
   * @returns {Promise<any>}
   */
  ask(name, body = null) {
    if (!this.isOpen) return Promise.reject(new Error(NO_CONNECTION));
    const id = ++this.asked;
    this.#socket?.send(JSON.stringify({ id, do: { [name]: body } }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /**
   * @param {string} name
   * @param {unknown} [body]
   */
  send(name, body = null) {
    if (this.isOpen) this.#socket?.send(JSON.stringify({ do: { [name]: body } }));
  }
}
