"""The frame of every screen: the stylesheet, and a warning if the server keeps no files."""

from functools import partial

import anywidget
import ipywidgets as widgets
import traitlets

from labkit.core.shipped import shipped
from labkit.importing.files import File, PathLike
from labkit.storage.home import Home
from labkit.views.kit.controls import Box, box, close_tree, html, stylesheet, tag
from labkit.views.kit.esm import bundle
from labkit.views.kit.host import Host
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Action, Download

NO_FILES = "This server keeps no files, and stops when idle. Download your work before you leave."


class ClickGuard(anywidget.AnyWidget):
    """Guards every button of the screen that holds it, but those of the class ``lab-repeats``.

    The browser sends a ticket after each click, and the button waits until the ticket comes back.
    """

    _esm = bundle(shipped("widgets") / "click_guard.js")

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.add_class("lab-click-guard")
        self.on_msg(lambda _widget, ticket, _buffers: host.call(lambda: self.send(ticket)))


def reported_in(host: Host, remarks: Remarks) -> Action:
    return lambda work: partial(host.call, remarks.catching(work))


def download_all(home: Home, content: PathLike | None, action: Action) -> Download:
    def pack() -> File:
        from labkit.views import backup

        return backup.pack(home, content)

    return Download("Download all my work", action, pack)


class Framed(Box):
    """A whole screen. It is freed when its host closes. ``content`` is the folder in use."""

    layout = widgets.trait_types.InstanceDict(widgets.Layout).tag(  # for a notebook's author
        sync=True, **widgets.widget_serialization
    )

    def __init__(
        self, host: Host, home: Home, page: widgets.Box, content: PathLike | None = None
    ) -> None:
        parts = [stylesheet(), ClickGuard(host), page]
        if not host.keeps_files:
            remarks = Remarks()
            download = download_all(home, content, reported_in(host, remarks))
            warning = html(value=tag("p", NO_FILES))
            parts.insert(1, box("lab-card lab-banner lab-fleeting", warning, download, remarks))
        super().__init__("lab lab-framed", *parts)
        host.on_close(partial(close_tree, self))


class Anchor(anywidget.AnyWidget):
    """``selector`` finds the part. Nothing scrolls while the whole screen is out of sight."""

    _esm = bundle(shipped("widgets") / "anchor.js")
    selector = traitlets.Unicode().tag(sync=True)
    calls = traitlets.Int().tag(sync=True)

    def __init__(self, selector: str) -> None:
        super().__init__(selector=selector)
        self.add_class("lab-hidden")

    def point(self) -> None:
        self.calls += 1
