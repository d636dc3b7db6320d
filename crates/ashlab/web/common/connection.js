// A WebSocket that reconnects by itself. Each request returns a promise.

import { showOffline } from "./notifications.js";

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
 * @typedef {object} Listener
 * @property {() => string} path
 * @property {() => void} [opened]
 * @property {(message: any) => void} onMessage For each message that is not a reply.
 * @property {(event: CloseEvent) => void} [closed]
 */

export class Connection {
  /** The id of the latest request. */
  asked = 0;
  /** @type {Map<number, { resolve(value: any): void, reject(error: Error): void }>} */
  #waiting = new Map();
  /** @type {WebSocket | undefined} */
  #socket;
  #retry = FIRST_RETRY_MS;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    queueMicrotask(() => this.#connect());
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}${this.#listener.path()}`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#listener.opened?.();
    socket.onmessage = ({ data }) => {
      if (this.#retry > FIRST_RETRY_MS) showOffline(this, null);
      this.#retry = FIRST_RETRY_MS;
      this.#receive(typeof data === "string" ? JSON.parse(data) : data);
    };
    socket.onclose = (event) => this.#drop(event);
  }

  /** @param {CloseEvent} event */
  #drop(event) {
    this.#waiting.forEach(({ reject }) => reject(new Error("The connection was lost.")));
    this.#waiting.clear();
    this.#listener.closed?.(event);
    if (this.#retry > FIRST_RETRY_MS) showOffline(this, event.reason || "ashlab is not answering. Trying again…");
    setTimeout(() => this.#connect(), this.#retry);
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY_MS);
  }

  /** Replaces a socket that seems open and is not, as after a phone has slept. */
  reconnect() {
    if (!this.#socket || !this.isOpen) return;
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
    if (!this.isOpen) return Promise.reject(new Error("There is no connection to ashlab."));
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
