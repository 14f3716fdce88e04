"""Text that follows a clock in the browser, with no word from Python."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.views.kit.controls import classed
from labkit.views.kit.esm import bundle

FOR_EVER = 10**6
TO_COME = '<i class="lab-to-come"></i>'  # covers the share of its parent that is still to be played


def during(start: int, end: int, markup: str, name: str = "span", classes: str = "") -> str:
    """An element that is shown from the minute ``start`` until just before ``end``."""
    return f'<{name} data-at="{start} {end}" class="{classes}">{markup}</{name}>'


def changing(texts: Iterable[str], first: int) -> str:
    """Text, given for each minute from ``first`` on."""
    parts = []
    for text, same in groupby(texts):
        start, first = first, first + len(list(same))
        parts.append(f'<span data-at="{start} {first}">{escape(text)}</span>')
    return "".join(parts)


class Timed(anywidget.AnyWidget):
    """Like an HTML widget, for markup that has the parts above."""

    _esm = bundle(shipped("widgets") / "timed.js")
    clock = traitlets.Unicode().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)

    def __init__(self, clock: str, classes: str = "") -> None:
        super().__init__(clock=clock)
        classed(self, f"lab-text lab-timed {classes}")
