/** A design link in the address, and its safe-keeping while the tab is at an OAuth provider. */

const KEY = "labkit-link";

/** @returns {string} Such as "#design=eNp…", or nothing. */
export function linkInAddress() {
  return location.hash.startsWith("#design=") ? location.hash : "";
}

/**
 * Keeps one link for this tab, and returns the one that it replaces.
 *
 * @param {string} link
 */
export function swapKeptLink(link) {
  try {
    const kept = sessionStorage.getItem(KEY) ?? "";
    sessionStorage.setItem(KEY, link);
    return kept;
  } catch {
    return ""; // storage is turned off
  }
}
