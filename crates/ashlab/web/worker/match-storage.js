// The matches of a lab that runs in the browser. They are all in memory, and each change is written to IndexedDB.

const STORE = "matches";

/** @typedef {{ id: string, text: string, savedAt: number }} StoredMatch */

/** @type {Map<string, StoredMatch>} */
const matches = new Map();
/** @type {Set<string>} */
const unsaved = new Set();
const otherTabs = new BroadcastChannel("ashlab.matches");
/** @type {IDBDatabase | undefined} */
let database;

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
 * Returns whether the browser lets matches be kept. If not, they last as long as the page.
 * @param {() => void} onChangeElsewhere
 */
export async function openMatches(onChangeElsewhere) {
  otherTabs.onmessage = onChangeElsewhere;
  try {
    const opening = indexedDB.open("ashlab", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
    database = await resultOf(opening);
    const stored = await resultOf(database.transaction(STORE).objectStore(STORE).getAll());
    stored.forEach((match) => matches.set(match.id, match));
    return true;
  } catch {
    database = undefined;
    return false;
  }
}

/** Waits until every change is in the database. */
export async function flushMatches() {
  if (!database || unsaved.size === 0) return;
  const transaction = database.transaction(STORE, "readwrite");
  for (const id of unsaved) {
    const match = matches.get(id);
    if (match) transaction.objectStore(STORE).put(match);
    else transaction.objectStore(STORE).delete(id);
  }
  unsaved.clear();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(new Error(`the browser would not save the match: ${transaction.error?.name}`));
  });
  otherTabs.postMessage(null);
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
  if (text === undefined) matches.delete(id);
  else matches.set(id, { id, text, savedAt: Date.now() });
  unsaved.add(id);
}

export function listMatches() {
  return JSON.stringify([...matches.values()].map(({ id, savedAt }) => [id, savedAt]));
}
