"""The room's canvas. The browser animates a plan, and reports visibility and user actions."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.views.kit.esm import bundle


class Stage(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "room.js")
    plan = traitlets.Dict().tag(sync=True)

    def __init__(
        self, on_seen: Callable[[bool], None], on_deed: Callable[[dict[str, Any]], None]
    ) -> None:
        super().__init__()
        self._watchers: set[str] = set()
        self._on_seen, self._on_deed = on_seen, on_deed
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "deed" in message:
            self._on_deed(message)
            return
        (self._watchers.add if message["seen"] else self._watchers.discard)(message["view"])
        self._on_seen(bool(self._watchers))
