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

/**
 * A page that is served over a network has no `navigator.clipboard`, so `execCommand` is the fallback.
 * @param {string} text
 * @param {string} what
 */
export async function copyText(text, what) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const put = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    if (!isCopied) return notify("The browser would not let this be copied.", { isError: true });
  }
  notify(`${what} is copied.`);
}
