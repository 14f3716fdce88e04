/**
 * The browser's half of labkit/app/bridge.py.
 *
 * When served, a message that closely follows a widget's creation is dropped, because nothing
 * listens until the widget's model is ready. This holds such messages back until it is.
 *
 * @typedef {{on_msg(listener: (message: object) => Promise<void>): void}} Comm
 * @typedef {{_handle_comm_msg(message: object): Promise<void>}} WidgetModel
 * @typedef {{handle_comm_open(comm: Comm, message: object): Promise<WidgetModel>}} Manager
 */

/** @param {{model: {widget_manager: Manager, send(message: object): void}}} context */
function initialize({ model }) {
  const manager = model.widget_manager;

  // The server would otherwise take half a minute to notice.
  addEventListener("pagehide", () => model.send({ left: true }));
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  // Panel's bare page has no such tag, so a phone would lay it out as a shrunken desktop.
  const viewport = { name: "viewport", content: "width=device-width, initial-scale=1" };
  document.head.append(Object.assign(document.createElement("meta"), viewport));

  // A link has been followed by now. A reload should go on from the save, not from the link.
  if (location.search) history.replaceState(null, "", location.pathname);

  const open = manager.handle_comm_open;
  manager.handle_comm_open = (comm, opening) => {
    const ready = open.call(manager, comm, opening);
    comm.on_msg(async (message) => (await ready)._handle_comm_msg(message));
    return ready;
  };
  return () => {
    manager.handle_comm_open = open;
  };
}

export default { initialize, render() {} };
