/** A file picker that refuses what is too large before reading it, and sends the rest in parts. */

/**
 * @typedef {import("./shared/model.d.ts").Model<{
 *   label: string, accept: string, max_bytes: number, multiple: boolean}>} Model
 */

// Servers close a websocket that carries one large message.
const PART_BYTES = 2 ** 20;

/** @param {Model} model @param {File[]} files */
async function send(model, files) {
  const sizes = files.map(({ name, size }) => ({ name, size }));
  model.send({ begin: sizes });
  if (files.reduce((sum, file) => sum + file.size, 0) <= model.get("max_bytes")) {
    for (const [index, file] of files.entries()) {
      for (let start = 0; start < file.size; start += PART_BYTES) {
        const part = await file.slice(start, start + PART_BYTES).arrayBuffer();
        model.send({ part_of: index }, undefined, [part]);
      }
    }
  }
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const input = document.createElement("input");
  Object.assign(input, {
    type: "file",
    hidden: true,
    accept: model.get("accept"),
    multiple: model.get("multiple"),
  });
  const button = document.createElement("button");
  button.className = "jupyter-button";
  button.textContent = model.get("label");
  button.onclick = () => input.click();
  input.onchange = async () => {
    const files = [...(input.files ?? [])];
    if (files.length === 0) return;
    button.disabled = true;
    try {
      await send(model, files);
    } finally {
      model.send({ end: true });
      input.value = ""; // so that the same file, once mended, can be picked again
      button.disabled = false;
    }
  };
  el.append(button, input);
  return () => el.replaceChildren();
}

export default { render };
