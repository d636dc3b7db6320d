// The library, the models, the names of rules and the start options, fetched once.

/** @import { Catalogue } from "../../protocol.js" */

const RETRY_MS = 2000;

/** @type {Promise<Catalogue> | undefined} */
let fetched;

/** @returns {Promise<Catalogue>} */
export function catalogue() {
  return (fetched ??= fetchUntilAnswered());
}

/** A panel that was opened while the server was down fills itself in when that is back. */
async function fetchUntilAnswered() {
  for (;;) {
    const response = await fetch("lab/catalogue.json").catch(() => null);
    if (response) return response.json();
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}
