/** What the browser remembers, for all of its tabs or for one. */

/** @typedef {"browser" | "tab"} Scope */

/** @type {Map<string, string>} For a page that may store nothing. */
const unstored = new Map();

/** @param {Scope} scope */
const storage = (scope) => (scope === "tab" ? sessionStorage : localStorage);

/** @param {string} key @param {Scope} scope */
export function recall(key, scope = "browser") {
  try {
    return storage(scope).getItem(`labkit.${key}`);
  } catch {
    return unstored.get(key) ?? null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 * @param {Scope} scope
 */
export function remember(key, value, scope = "browser") {
  try {
    storage(scope).setItem(`labkit.${key}`, value);
  } catch {
    unstored.set(key, value);
  }
}
