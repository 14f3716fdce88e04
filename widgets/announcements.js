/**
 * A plain script for labkit/app/bridge.py, which runs before any widget loads.
 *
 * A served page announces each of its hundreds of widgets to the server that made them, and the
 * server acknowledges each. Nothing needs those messages, so they are not sent.
 */
{
  const { prototype } = Reflect.get(window, "Bokeh").require("document").Document;
  const send = prototype._trigger_on_change;

  /** @param {{msg_type?: string, msg_data?: unknown}} event */
  prototype._trigger_on_change = function (event) {
    const text = event.msg_type === "ipywidgets_bokeh" && event.msg_data;
    if (typeof text === "string" && JSON.parse(text).header.msg_type === "comm_open") return;
    send.call(this, event);
  };
}
