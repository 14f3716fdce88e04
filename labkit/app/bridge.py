"""Serve ipywidgets from Panel with no outside request. All of Panel's private parts are here.

Import this before any widget is made, and never in a notebook: it takes over the kernel.
"""

import json
import os
import struct
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import panel as pn
import panel.io.ipywidget as panel_widgets
from bokeh.document import Document
from ipywidgets_bokeh.kernel import BytesWrap
from tornado.web import RequestHandler

from labkit.core.shipped import shipped
from labkit.views.esm import bundle

_receive_text = panel_widgets.PanelSessionWebsocket.receive


class _WidgetScript(RequestHandler):
    """The scripts that would come from a CDN, from the copies that their packages install."""

    def get(self, package: str) -> None:
        folder = Path(sys.prefix, "share", "jupyter", "nbextensions", package)
        self.set_header("Content-Type", "text/javascript")
        # anywidget gives up for good on a widget that takes two seconds, as on a slow computer.
        script = (folder / "index.js").read_bytes()
        self.write(script.replace(b"AbortSignal.timeout(2e3)", b"AbortSignal.timeout(6e4)"))


ROUTES = [(r"/widgets/(anywidget|ipycanvas)@[^/]+/dist/index", _WidgetScript)]


class WidgetPane(pn.pane.IPyWidget):
    priority = False

    def _get_ipywidget(self, *args: Any, **kwargs: Any) -> Any:
        # A relative address, so that it still works behind a proxy's path prefix.
        return super()._get_ipywidget(*args, cdn="widgets", **kwargs)


class _InOrder(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "bridge.js")


def pane(view: widgets.Widget) -> WidgetPane:
    """Show an ipywidgets tree across the page."""
    whole = widgets.Box([view, _InOrder()], layout={"overflow": "visible"})  # or nothing sticks
    return WidgetPane(whole, sizing_mode="stretch_width", margin=0)


def _receive(socket: Any, data: str | bytes) -> None:
    """Also accept messages with binary buffers, such as uploads, which Panel reads as text."""
    if isinstance(data, str):
        _receive_text(socket, data)
        return
    (count,) = struct.unpack_from("!I", data)
    offsets = [*struct.unpack_from(f"!{count}I", data, 4), len(data)]
    message, *buffers = (bytes(data[start:end]) for start, end in pairwise(offsets))
    parts = [*map(BytesWrap, socket.serialize(json.loads(message))), *buffers]

    async def dispatch() -> None:
        # Only this way in sends "idle", without which the browser holds back its next change.
        await socket.parent.dispatch_shell(parts)

    socket._document.add_next_tick_callback(dispatch)


def free_widgets(document: Document) -> None:
    """Close the widgets of a visitor who has left, which would otherwise stay for ever."""
    for widget in list(panel_widgets._get_ipywidgets().values()):
        if getattr(widget, "_document", None) is document:
            if widget.comm:
                widget.comm._closed = True  # there is nobody left to tell
            widget.close()
    pn.state._ipykernels.pop(document, None)


# Each visitor gets a stand-in kernel, whose unused debugger would print a warning.
os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
panel_widgets.IPyWidget.__css__ = []  # type: ignore[attr-defined]  # an icon font, from a CDN
panel_widgets.PanelSessionWebsocket.receive = _receive
