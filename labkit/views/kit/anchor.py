"""Bring a part of a screen into view."""

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.views.kit.esm import bundle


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
