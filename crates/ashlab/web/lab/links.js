// Links that hold a whole document.

import { fromBase64, toBase64 } from "../common/files-and-clipboard.js";

const MAX_LINK_LETTERS = 1_000_000;
const MAX_UNPACKED_BYTES = 32 << 20;

/** @param {import("../protocol.js").SavedDocument} saved */
export async function linkTo(saved) {
  const packed = new Blob([JSON.stringify(saved)]).stream().pipeThrough(new CompressionStream("deflate"));
  const base64 = await toBase64(await new Response(packed).blob());
  const letters = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (letters.length > MAX_LINK_LETTERS) throw new Error("The pattern is too large for a link, so export it.");
  return `${location.origin}${location.pathname}#explore/open/${letters}`;
}

/** @param {string} letters */
export async function savedInLink(letters) {
  try {
    let bytes = 0;
    const limit = new TransformStream({
      transform(chunk, next) {
        if ((bytes += chunk.length) > MAX_UNPACKED_BYTES) next.error(new RangeError());
        else next.enqueue(chunk);
      },
    });
    const packed = new Blob([fromBase64(letters.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    return await new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
  } catch {
    throw new Error("This link is damaged or cut short.");
  }
}
