// JSON in the browser's storage. Storage may be full or forbidden, and the page then works without it.

/** @param {() => Storage} storage */
function store(storage) {
  return {
    /** @param {string} key */
    get(key) {
      try {
        return JSON.parse(storage().getItem(`ashlab.${key}`) ?? "null");
      } catch {
        return null;
      }
    },
    /**
     * Returns whether it was stored.
     * @param {string} key
     * @param {unknown} value
     */
    set(key, value) {
      try {
        storage().setItem(`ashlab.${key}`, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

export const browser = store(() => localStorage);
export const tab = store(() => sessionStorage);

/** 128 random bits in hexadecimal. */
export function randomToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
