/** A person's switches, kept in the browser and shared by all their pets. */

/** @typedef {"focus" | "aloud" | "notify" | "float"} Switch */

/** @type {Map<string, string>} For a page that may store nothing. */
const unstored = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return localStorage.getItem(`labkit.pet.${key}`);
  } catch {
    return unstored.get(key) ?? null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`labkit.pet.${key}`, value);
  } catch {
    unstored.set(key, value);
  }
}

/** @param {Switch} name */
export const isOn = (name) => recall(name) === "true";
