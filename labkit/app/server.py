"""The web server."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import panel as pn
from bokeh.io import curdoc

from labkit.app import bridge  # before the views: ipycanvas makes a widget as it is imported
from labkit.app.host import PanelHost
from labkit.core.errors import LabError
from labkit.core.home import Home
from labkit.views.chart import load_chart_library
from labkit.views.controls import html, wrap
from labkit.views.evening.view import EveningView
from labkit.views.workshop.view import RoomView
from labkit.views.yard.view import YardView

LOOPBACK = "127.0.0.1"
PAGES = {"evening": "An evening back", "tinkerer": "The tinkerer", "yard": "The yard"}


def _page(name: str, home: Home, content: Path | None) -> bridge.WidgetPane:
    """Build one visitor's views."""
    host = PanelHost(pn.state.curdoc or curdoc())
    if name == "evening":
        view = EveningView(host, home)
    else:
        view = (RoomView if name == "tinkerer" else YardView)(host, home, content)
    links = (
        f'<a href="{key}"{" aria-current=page" * (key == name)}>{title}</a>'
        for key, title in PAGES.items()
    )
    bar = html("lab-nav", wrap("nav", links))
    view.children = [bar, *view.children]
    return bridge.pane(view.add_class("lab-served"))


def _free_port() -> int:
    """Chosen here because Panel must be told the port that its websockets will come from."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def run_server(
    home: Home,
    *,
    content: Path | None,
    port: int,
    open_browser: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve on loopback until interrupted."""

    def opener(name: str) -> Callable[[], bridge.WidgetPane]:
        return lambda: _page(name, home, content)  # Panel calls only plain functions

    port = port or _free_port()
    try:
        server = pn.serve(
            {"/": opener("evening")} | {f"/{name}": opener(name) for name in PAGES},
            title="labkit",
            address=LOOPBACK,
            port=port,
            websocket_origin=[f"{LOOPBACK}:{port}", f"localhost:{port}"],
            extra_patterns=bridge.ROUTES,
            show=False,
            start=False,
            verbose=False,
        )
    except OSError as error:
        raise LabError(
            f"Cannot listen on port {port} ({error.strerror}). Choose another with --port."
        ) from error
    address = f"http://{LOOPBACK}:{server.port}/"
    server.start()
    announce(address)
    server.io_loop.run_in_executor(None, load_chart_library)
    if open_browser:
        server.io_loop.run_in_executor(None, webbrowser.open, address)
    with suppress(KeyboardInterrupt):
        server.io_loop.start()
