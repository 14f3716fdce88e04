/** Reading what Python sends. */

/** @typedef {ArrayBuffer | DataView} Bytes */

/**
 * Call back whenever a trait changes, until the signal ends that.
 *
 * @param {import("./model.d.ts").Model<{}>} model
 * @param {string} trait @param {() => void} listener @param {AbortSignal} signal
 */
export function listen(model, trait, listener, signal) {
  model.on(`change:${trait}`, listener);
  signal.addEventListener("abort", () => model.off(`change:${trait}`, listener));
}

/** A copy that begins at its first byte, as a typed array needs. @param {Bytes} sent */
export function aligned(sent) {
  if (!ArrayBuffer.isView(sent)) return sent;
  return sent.buffer.slice(sent.byteOffset, sent.byteOffset + sent.byteLength);
}

/**
 * An empty dictionary stands for nothing.
 *
 * @template {object} Sent
 * @param {Sent | Record<string, never>} sent
 */
export const orNull = (sent) => (Object.keys(sent).length ? /** @type {Sent} */ (sent) : null);
