// The matches of a lab that runs in the browser. They are all in memory, and each change is written to IndexedDB.

const STORE = "matches";

/** @typedef {{ id: string, text: string, savedAt: number }} StoredMatch */

/** @type {Map<string, StoredMatch>} */
const matches = new Map();
/** Each changed match, with the text that the database had for it. @type {Map<string, string | undefined>} */
const unsaved = new Map();
const otherTabs = new BroadcastChannel("ashlab.matches");
/** @type {IDBDatabase | undefined} */
let database;
let hasNewChange = false;

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBDatabase} from
 * @param {string} [id] Without it, all are read.
 */
async function read(from, id) {
  const stored = await resultOf(from.transaction(STORE).objectStore(STORE).getAll(id));
  if (id) matches.delete(id);
  stored.forEach((match) => matches.set(match.id, match));
}

/**
 * Without a database, matches last as long as the page.
 * @param {(id: string) => void} onChangeElsewhere
 */
export async function openMatches(onChangeElsewhere) {
  try {
    const opening = indexedDB.open("ashlab", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
    const opened = await resultOf(opening);
    otherTabs.onmessage = ({ data: id }) => read(opened, id).then(() => onChangeElsewhere(id));
    await read(opened);
    database = opened;
  } catch {
    database = undefined;
  }
}

/**
 * Writes every change. After a failure they stay in memory, and are tried again with the next.
 * @returns {Promise<"saved" | "failed" | "outdated">} The last means that another tab changed a match first.
 */
export async function flushMatches() {
  if (!hasNewChange) return "saved";
  hasNewChange = false;
  if (!database) return "failed";
  const transaction = database.transaction(STORE, "readwrite");
  const store = transaction.objectStore(STORE);
  let isOutdated = false;
  for (const [id, expected] of unsaved) {
    const [request, match] = [store.get(id), matches.get(id)];
    request.onsuccess = () => {
      if (request.result?.text !== expected) isOutdated = true;
      else if (match) store.put(match);
      else store.delete(id);
    };
  }
  /** @type {Event} */
  const { type } = await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
  if (type === "abort") return "failed";
  unsaved.forEach((_, id) => otherTabs.postMessage(id));
  unsaved.clear();
  return isOutdated ? "outdated" : "saved";
}

/** @param {string} id */
export function loadMatch(id) {
  return matches.get(id)?.text;
}

/**
 * @param {string} id
 * @param {string | undefined} text Without it, the match is removed.
 */
export function saveMatch(id, text) {
  if (!unsaved.has(id)) unsaved.set(id, matches.get(id)?.text);
  if (text === undefined) matches.delete(id);
  else matches.set(id, { id, text, savedAt: Date.now() });
  hasNewChange = true;
}

export function listMatches() {
  return JSON.stringify([...matches.values()].map(({ id, savedAt }) => [id, savedAt]));
}
