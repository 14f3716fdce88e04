/** A button that asks Python for a file when it is pressed, and hands it to the browser. */

/** @typedef {import("./shared/model.d.ts").Model<{label: string}>} Model */

const KEEP_MS = 60_000;

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  // A view that is shown twice must still download once.
  const view = Math.random().toString(36).slice(2);
  const button = document.createElement("button");
  button.className = "jupyter-button";
  button.textContent = model.get("label");
  button.onclick = () => model.send({ view });

  /** @type {DataView<ArrayBuffer>[]} */
  const parts = [];

  /**
   * @param {{view: string, name: string, is_last: boolean}} message
   * @param {DataView<ArrayBuffer>[]} buffers
   */
  function receive(message, buffers) {
    if (message.view !== view) return;
    parts.push(...buffers);
    if (!message.is_last) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(parts.splice(0)));
    link.download = message.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), KEEP_MS);
  }

  model.on("msg:custom", receive);
  el.append(button);
  return () => {
    model.off("msg:custom", receive);
    el.replaceChildren();
  };
}

export default { render };
