// Serves the static site from a cache, so that it works offline. `ashlab site` puts it at the top of the site, and fills
// in the list of files.
//
// A version is cached whole or not at all, and takes over only when no page of the old one is open.

/** @type {{ version: string, files: [path: string, integrity: string][] }} */
const SITE = { version: "", files: [] };

const worker = /** @type {any} */ (self);
const PREFIX = `ashlab ${worker.registration.scope} `;
const CACHE = `${PREFIX}${SITE.version}`;

/** The hashes keep a site that is only half uploaded out of the cache. */
async function install() {
  // Some hosts add to a page, so only its version is checked. Many redirect its name to the folder's.
  const page = await fetch("./", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(SITE.version)) throw new Error("The page is of another version.");
  const requests = SITE.files.map(([path, integrity]) => new Request(path, { integrity, cache: "no-cache" }));
  const cache = await caches.open(CACHE);
  await cache.addAll(requests);
  await cache.put("./", page);
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  // One of them may belong to a version that is being installed.
  if (!worker.registration.installing) await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function respond(request) {
  const address = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
  return (await caches.match(address, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

/**
 * A page asks for this when its user wants the new version now. The answer says whether it was the only page.
 * @param {MessagePort} page
 */
async function takeOver(page) {
  const pages = await worker.clients.matchAll({ includeUncontrolled: true });
  const isAlone =
    pages.filter((/** @type {{ url: string }} */ { url }) => url.startsWith(worker.registration.scope)).length <= 1;
  if (isAlone) await worker.skipWaiting();
  page.postMessage(isAlone);
}

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(install());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(activate());
worker.onfetch = (/** @type {any} */ event) => {
  if (event.request.method === "GET") event.respondWith(respond(event.request));
};
worker.onmessage = (/** @type {any} */ event) => event.waitUntil(takeOver(event.ports[0]));
