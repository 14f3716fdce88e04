/** A person's switches, kept in the browser and shared by all their pets. */

/** @typedef {"focus" | "aloud" | "notify" | "float"} Switch */

/** @typedef {"browser" | "tab"} Scope */

/** @type {Map<string, string>} For a page that may store nothing. */
const unstored = new Map();

/** @param {Scope} scope */
const storage = (scope) => (scope === "tab" ? sessionStorage : localStorage);

/** @param {string} key @param {Scope} scope */
export function recall(key, scope = "browser") {
  try {
    return storage(scope).getItem(`labkit.pet.${key}`);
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
    storage(scope).setItem(`labkit.pet.${key}`, value);
  } catch {
    unstored.set(key, value);
  }
}

/** @param {Switch} name */
export const isOn = (name) => recall(name) === "true";
