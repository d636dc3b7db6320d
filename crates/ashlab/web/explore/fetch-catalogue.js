// The library, the models, the names of rules and the start options, fetched once.

/** @import { Catalogue } from "../protocol.js" */

/** @type {Promise<Catalogue> | undefined} */
let fetched;

/** @returns {Promise<Catalogue>} */
export function catalogue() {
  return (fetched ??= fetch("/lab/catalogue.json").then((response) => response.json()));
}
