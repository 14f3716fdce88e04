/** An address within the app, made whole where the browser knows it, and a button that copies it. */

/** @typedef {import("./shared/model.d.ts").Model<{target: string}>} Model */

/** From a notebook, the app is the one in JupyterLab's launcher. */
function appAddress() {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  return new URL(config ? `${JSON.parse(config).baseUrl}labkit/` : ".", location.href);
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const field = Object.assign(document.createElement("input"), { readOnly: true });
  const button = Object.assign(document.createElement("button"), { className: "jupyter-button" });
  field.ariaLabel = "Link to this design";
  field.onfocus = () => field.select();
  button.onclick = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Now press Ctrl+C"; // there is no clipboard without https
    }
  };
  const show = () => {
    field.value = new URL(model.get("target"), appAddress()).href;
    button.textContent = "Copy the link";
  };
  show();
  model.on("change:target", show);
  el.append(field, button);
  return () => {
    model.off("change:target", show);
    el.replaceChildren();
  };
}

export default { render };
