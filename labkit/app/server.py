"""The web server."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.io import curdoc

from labkit.app import bridge  # before the views: ipycanvas makes a widget as it is imported
from labkit.app.host import PanelHost
from labkit.core.errors import LabError
from labkit.core.home import Home
from labkit.presence.operator import Operator
from labkit.presence.presence import Presence
from labkit.presence.route import OperatorRoute
from labkit.presence.sheets import load_sheet
from labkit.presence.station import Station
from labkit.views.balance.view import BenchView
from labkit.views.chart import load_chart_library
from labkit.views.controls import box, html, wrap
from labkit.views.evening.view import EveningView
from labkit.views.pet.figure import Figure
from labkit.views.workshop.view import RoomView
from labkit.views.yard.view import YardView

LOOPBACK, PET_ROUTE = "127.0.0.1", "pet/operator"
PAGES = {
    "evening": "An evening back",
    "tinkerer": "The tinkerer",
    "yard": "The yard",
    "balance": "The bench",
}


def _page(name: str, station: Station, content: Path | None) -> bridge.WidgetPane:
    """Build one visitor's views."""
    host, home = PanelHost(pn.state.curdoc or curdoc(), station.presence), station.presence.home
    view: Any
    if name == "evening":
        view = EveningView(host, home)
    else:
        view = {"tinkerer": RoomView, "yard": YardView, "balance": BenchView}[name](
            host, home, content
        )
    links = (
        f'<a href="{key}"{" aria-current=page" * (key == name)}>{title}</a>'
        for key, title in PAGES.items()
    )
    pet = Figure(station, load_sheet(), PET_ROUTE)
    bar = box("lab-nav", html(value=wrap("nav", links)), pet)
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
    with Station(Presence(home)) as station:
        server = _listen(station, content, port or _free_port())
        address = f"http://{LOOPBACK}:{server.port}/"
        server.start()
        announce(address)
        server.io_loop.run_in_executor(None, load_chart_library)
        if open_browser:
            server.io_loop.run_in_executor(None, webbrowser.open, address)
        with suppress(KeyboardInterrupt):
            server.io_loop.start()


def _listen(station: Station, content: Path | None, port: int) -> Any:  # noqa: ANN401
    def opener(name: str) -> Callable[[], bridge.WidgetPane]:
        return lambda: _page(name, station, content)  # Panel calls only plain functions

    operator = Operator(station.presence, station.everywhere)
    for_pets = {"operator": operator, "token": station.address.token}
    try:
        return pn.serve(
            {"/": opener("evening")} | {f"/{name}": opener(name) for name in PAGES},
            title="labkit",
            address=LOOPBACK,
            port=port,
            websocket_origin=[f"{LOOPBACK}:{port}", f"localhost:{port}"],
            extra_patterns=[*bridge.ROUTES, (f"/{PET_ROUTE}", OperatorRoute, for_pets)],
            show=False,
            start=False,
            verbose=False,
        )
    except OSError as error:
        raise LabError(
            f"Cannot listen on port {port} ({error.strerror}). Choose another with --port."
        ) from error
