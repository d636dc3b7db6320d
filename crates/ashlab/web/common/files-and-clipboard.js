// Files, the clipboard, and bytes as text.

import { el } from "./dom.js";
import { notify } from "./notifications.js";

/** @param {string} text */
export function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}

/**
 * The source of a start that is given as text.
 * @param {string} text
 */
export function textSource(text) {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return { content: btoa(bytes.join("")) };
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("The file cannot be read."));
    reader.readAsDataURL(blob);
  });
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} name
 * @param {import("../protocol.js").Download | null | undefined} file
 */
export function saveFile(name, file) {
  if (!file) return;
  download(name, fromBase64(file.data));
  file.warnings.forEach((warning) => notify(warning));
}

/**
 * @param {(file: File) => unknown} take
 * @param {string} [accept]
 */
export function chooseFile(take, accept) {
  const input = el("input", { type: "file", accept });
  input.onchange = () => input.files?.[0] && take(input.files[0]);
  input.click();
}

/** @param {string} text */
function copyByCommand(text) {
  const put = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return isCopied;
}

/**
 * Returns whether the clipboard took the text. Safari allows that only during a click or a key press, so call this at
 * once, with a promise if need be. A page that is served over a network has no `navigator.clipboard`.
 * @param {string | Promise<string>} text
 * @param {string} what
 */
export async function copyText(text, what) {
  const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const [written] = await Promise.allSettled([write(), blob]);
  const ready = await text;
  const isCopied = written.status === "fulfilled" || copyByCommand(ready);
  if (isCopied) notify(`${what} is copied.`);
  else
    notify("The browser would not let this be copied.", {
      isError: true,
      action: ["Try again", () => copyText(ready, what)],
    });
  return isCopied;
}
