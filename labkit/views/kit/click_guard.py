"""Keeps a double click, or an impatient second one, from acting twice."""

import anywidget

from labkit.core.shipped import shipped
from labkit.views.kit.esm import bundle
from labkit.views.kit.host import Host


class ClickGuard(anywidget.AnyWidget):
    """Guards every button of the screen that holds it, but those of the class ``lab-repeats``.

    The browser sends a ticket after each click, and the button waits until the ticket comes back.
    """

    _esm = bundle(shipped("widgets") / "click_guard.js")

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.add_class("lab-click-guard")
        self.on_msg(lambda _widget, ticket, _buffers: host.call(lambda: self.send(ticket)))
