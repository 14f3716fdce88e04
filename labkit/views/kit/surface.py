"""What only the browser knows about a part of the page: its size, and what is done to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.views.kit.esm import bundle


@dataclass(frozen=True, slots=True)
class Viewport:
    width: int
    height: int
    pixel_ratio: float
    reduced_motion: bool


@dataclass(frozen=True, slots=True)
class Gesture:
    """A ``tap``, ``drag``, ``zoom`` or ``key``. Positions are fractions of the surface."""

    kind: str
    x: float = 0
    y: float = 0
    factor: float = 1
    key: str = ""
    target: int = -1  # the number of what was tapped, on a surface that the browser draws


class Surface(anywidget.AnyWidget):
    """An invisible sheet over its parent. Given ``keys``, it also takes focus and gestures."""

    _esm = bundle(shipped("widgets") / "surface.js")
    shortcuts = traitlets.List(traitlets.Unicode()).tag(sync=True)
    description = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        on_viewport: Callable[[], None],
        on_gesture: Callable[[Gesture], None] | None = None,
        keys: tuple[str, ...] = (),
        **traits: object,
    ) -> None:
        super().__init__(shortcuts=list(keys), **traits)
        self.add_class("lab-surface" if keys else "lab-gauge")
        self._visible: dict[str, Viewport] = {}
        self._on_viewport, self._on_gesture = on_viewport, on_gesture
        self.on_msg(self._receive)

    @property
    def viewport(self) -> Viewport | None:
        """The copy on screen that reported last, or None while none can be seen."""
        return next(reversed(list(self._visible.values())), None)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "gesture" in message:
            if self._on_gesture:
                self._on_gesture(Gesture(**message["gesture"]))
            return
        self._visible.pop(message["view"], None)
        if message["viewport"]:
            self._visible[message["view"]] = Viewport(**message["viewport"])
        self._on_viewport()
