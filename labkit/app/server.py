"""The web server."""

import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.io import curdoc

from labkit.app import bridge, pages
from labkit.app.host import PanelHost
from labkit.app.login import PASSWORD, login_for
from labkit.app.routes import routes_for
from labkit.app.visitors import Alone, Group, Visitors
from labkit.core.errors import LabError
from labkit.core.home import Home
from labkit.presence.presence import Presence
from labkit.presence.station import Station
from labkit.views.chart import load_chart_library
from labkit.views.controls import html, tag
from labkit.views.jobs import stop_workers

LOOPBACK = "127.0.0.1"
FOR_A_GROUP = "is for a group, whose visitors log in. Add --group password."


@dataclass(frozen=True, slots=True)
class Options:
    """As on the command line."""

    port: int
    content: Path | None
    group: str | None
    address: str
    hosts: list[str]
    allow: list[str]

    def __post_init__(self) -> None:
        if not self.group and (self.hosts or not _is_loopback(self.address)):
            raise LabError(f"{'--host' if self.hosts else '--address'} {FOR_A_GROUP}")
        if self.allow and self.group in (None, PASSWORD):
            raise LabError("--allow is for a group that logs in by OAuth.")
        if self.group not in (None, PASSWORD) and not self.allow:
            raise LabError("Say who may come in, such as --allow '*@school.org', or --allow '*'.")
        if not _is_loopback(self.address) and not self.hosts:
            raise LabError("Add --host with the name or number that visitors will type.")


def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


class _Lab:
    """Opens pages, and closes those that are still open when the server stops."""

    def __init__(self, visitors: Visitors, options: Options) -> None:
        self._visitors, self._options = visitors, options
        self._hosts: set[PanelHost] = set()

    def opener(self, key: str) -> Callable[[], bridge.WidgetPane]:
        return lambda: self._open(key)  # Panel calls only plain functions

    def _admits(self, name: str) -> bool:
        patterns = self._options.allow or ["*"]
        is_allowed = any(fnmatchcase(name.casefold(), each.casefold()) for each in patterns)
        return not self._options.group or (bool(name) and is_allowed)

    def _open(self, key: str) -> bridge.WidgetPane:
        document, name = pn.state.curdoc or curdoc(), (self._options.group and pn.state.user) or ""
        document.on_session_destroyed(lambda _context: bridge.free_widgets(document))
        if not self._admits(name):
            return bridge.pane(html(value=tag("p", f"{name} is not one of this group.")))
        visitor, leave = self._visitors.enter(name)
        host = PanelHost(document, visitor.presence, is_shared=bool(self._options.group))
        self._hosts.add(host)
        host.on_close(leave)
        host.on_close(lambda: self._hosts.discard(host))
        query = {k: v[-1].decode(errors="replace") for k, v in pn.state.session_args.items()}
        return bridge.pane(pages.build(key, host, visitor, query), host.close)

    def close(self) -> None:
        for host in list(self._hosts):
            host.close()


def run_server(
    home: Home, options: Options, *, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Serve until interrupted."""
    with ExitStack() as stack:
        visitors: Visitors
        if options.group:
            folder = home.folder / "groups" / options.group
            login, visitors = login_for(options.group, folder), Group(folder, options.content)
        else:
            login = None
            visitors = Alone(stack.enter_context(Station(Presence(home))), options.content)
        lab = _Lab(visitors, options)
        stack.callback(stop_workers)
        stack.callback(lab.close)
        server = _listen(lab, visitors, options, login.options if login else {})
        address = f"http://{_hosts(options, server.port)[0]}/"
        server.start()
        loop = server.io_loop
        signal.signal(signal.SIGTERM, lambda *_: loop.asyncio_loop.call_soon_threadsafe(loop.stop))
        announce(f"labkit is at {address} (Ctrl+C stops it)")
        if login:
            announce(login.notice)
        loop.run_in_executor(None, load_chart_library)
        if open_browser:
            loop.run_in_executor(None, webbrowser.open, address)
        with suppress(KeyboardInterrupt):
            loop.start()


def _hosts(options: Options, port: int) -> list[str]:
    """Where pages may come from. A host without a port is on ours, or on the web's usual ones."""
    named = (each.rpartition("://")[2].strip("/") for each in options.hosts)
    own = [options.address] if _is_loopback(options.address) and ":" not in options.address else []
    return [
        host
        for each in dict.fromkeys([*named, *own, LOOPBACK, "localhost"])
        for host in ([each] if ":" in each else [f"{each}:{port}"])
        + ([f"{each}:80", f"{each}:443"] if each in options.hosts and ":" not in each else [])
    ]


def _listen(lab: _Lab, visitors: Visitors, options: Options, login: dict[str, Any]) -> Any:  # noqa: ANN401
    try:
        port = options.port or _free_port()
        return pn.serve(
            {f"/{key}": lab.opener(key) for key in pages.PAGES},
            title={f"/{key}": page.title for key, page in pages.PAGES.items()},
            address=options.address,
            port=port,
            websocket_origin=_hosts(options, port),
            extra_patterns=routes_for(visitors),
            use_xheaders=bool(options.group),
            location=False,
            show=False,
            start=False,
            verbose=False,
            **login,
        )
    except (OSError, ValueError) as error:
        raise LabError(
            f"Cannot listen on port {options.port} of {options.address} "
            f"({getattr(error, 'strerror', error)}). Choose another with --port."
        ) from error


def _free_port() -> int:
    """Chosen here because Panel must be told the port that its websockets will come from."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
