"""Serve ipywidgets from Panel with no external requests, using Panel's private APIs.

Import this before any widget is made, and never in a notebook: it takes over the kernel.
"""

import json
import logging
import os
import struct
import sys
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import panel as pn
import panel.io.ipywidget as panel_widgets
from bokeh.document import Document
from bokeh.models import CustomJS
from comm import get_comm_manager
from ipywidgets_bokeh.kernel import BytesWrap
from jupyter_core.paths import jupyter_path
from panel.io.resources import LOCAL_DIST

from labkit.app.scripts import address_of, stand_in_for
from labkit.core.shipped import shipped
from labkit.views.kit.esm import bundle

SHARE = Path(sys.prefix, "share", "jupyter")
LOGGED_OUT_ROUTE = "logged-out"

_receive_text = panel_widgets.PanelSessionWebsocket.receive


@cache
def widget_script(package: str) -> bytes:
    """Read a widget's script from its installed package, so that no CDN is needed."""
    folders = (Path(each, "nbextensions", package) for each in [str(SHARE), *jupyter_path()])
    script = next(path for each in folders if (path := each / "index.js").exists()).read_bytes()
    # anywidget gives up on a widget that takes 2 s to load, so allow slow computers 60 s.
    return script.replace(b"AbortSignal.timeout(2e3)", b"AbortSignal.timeout(6e4)")


def is_connected(document: Document) -> bool:
    context: Any = document.session_context
    return bool(context and context.session and context.session.connection_count)


def keep_styles_local(document: Document) -> None:
    """Panel does this only as it renders a page's HTML, and otherwise uses its CDN.

    A page that loads slowly, or across a restart, gets a new document from its websocket alone.
    """
    document.template_variables["dist_url"] = LOCAL_DIST


class WidgetPane(pn.pane.IPyWidget):
    priority = False

    def _get_ipywidget(self, obj: Any, doc: Document, *args: Any, **kwargs: Any) -> Any:
        # A relative address, so that it still works behind a proxy's path prefix.
        model = super()._get_ipywidget(obj, doc, *args, cdn="widgets", **kwargs)
        # The model holds the widgets' whole state, so a thousand messages about it can go unsent.
        panel_widgets._get_kernel(doc=doc).session._queue.clear()
        model.js_on_change("visible", CustomJS(code=f"location.replace('{LOGGED_OUT_ROUTE}')"))
        return model


def show_logged_out(document: Document) -> None:
    """Hide the widgets through Bokeh, since a page that is loading would drop their messages."""

    def hide() -> None:
        for model in document.select({"type": panel_widgets.IPyWidget}):  # type: ignore[attr-defined]
            model.update(visible=False)

    document.add_next_tick_callback(hide)


class _BridgeScript(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "bridge.js")


def pane(view: widgets.Widget, **listeners: Callable[[], None]) -> WidgetPane:
    """Show an ipywidgets tree. ``listeners`` handle the page's ``ready`` and ``left`` events."""
    other_half = _BridgeScript()
    other_half.on_msg(lambda _widget, said, _buffers: listeners.get(said["page"], lambda: None)())
    whole = widgets.Box([view, other_half], layout={"overflow": "visible"})  # for sticky positions
    return WidgetPane(whole, sizing_mode="stretch_width", margin=0)


def _receive(socket: Any, data: str | bytes) -> None:
    """Also accept messages with binary buffers, such as uploads, which Panel reads as text."""
    if isinstance(data, str):
        # Only the server makes widgets. Its own pages do not even send this (announcements.js).
        if json.loads(data)["header"]["msg_type"] != "comm_open":
            _receive_text(socket, data)
        return
    (count,) = struct.unpack_from("!I", data)
    offsets = [*struct.unpack_from(f"!{count}I", data, 4), len(data)]
    message, *buffers = (bytes(data[start:end]) for start, end in pairwise(offsets))
    parts = [*map(BytesWrap, socket.serialize(json.loads(message))), *buffers]

    async def dispatch() -> None:
        # Only this entry point sends "idle", which the browser awaits before its next change.
        await socket.parent.dispatch_shell(parts)

    socket._document.add_next_tick_callback(dispatch)


def _state_without_module(widget: anywidget.AnyWidget, *args: Any, **kwargs: Any) -> Any:
    state = widgets.Widget.get_state(widget, *args, **kwargs)
    return state | {"_esm": stand_in_for(state["_esm"])} if "_esm" in state else state


def free_widgets(document: Document) -> None:
    """Close the widgets of a visitor who has left, which would otherwise stay for ever."""
    for widget in list(panel_widgets._get_ipywidgets().values()):
        if getattr(widget, "_document", None) is document:
            if widget.comm:
                widget.comm._closed = True  # there is nobody left to tell
                get_comm_manager().comms.pop(widget.comm.comm_id, None)  # the process's own list
            widget.close()
    if kernel := pn.state._ipykernels.pop(document, None):
        kernel.comm_manager.comms.clear()  # a class attribute keeps the latest kernel alive


# Do not log a warning when a visitor leaves during playback.
logging.getLogger("bokeh.server.views.ws").addFilter(
    lambda record: "connection was closed" not in record.getMessage()
)
# Each visitor gets a stand-in kernel, whose unused debugger would print a warning.
os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
panel_widgets.IPyWidget.__css__ = []  # type: ignore[attr-defined]  # an icon font, from a CDN
pn.config.js_files["announcements"] = address_of(
    (shipped("widgets") / "announcements.js").read_text(encoding="utf-8")
)
panel_widgets.PanelSessionWebsocket.receive = _receive
anywidget.AnyWidget.get_state = _state_without_module
