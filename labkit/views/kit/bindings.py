"""Controls that both show a value and change it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from labkit.views.kit.transfer import Action


class Bindings:
    def __init__(self, action: Action) -> None:
        self._action = action
        self._refreshing: threading.Thread | None = None

    def bind(self, control: widgets.Widget, change: Callable[[Any], object]) -> widgets.Widget:
        """Apply a control's new value, unless a refresh has just put it there."""

        def changed(event: Any) -> None:  # noqa: ANN401
            if self._refreshing is not threading.current_thread():
                self._action(lambda: change(event.new))()

        control.observe(changed, "value")
        return control

    def dropdown(self, label: str, change: Callable[[Any], object]) -> widgets.Dropdown:
        return self.bind(widgets.Dropdown(description=label), change)

    def refresh(self, listeners: Iterable[Callable[[], None]]) -> None:
        with self.refreshing():
            for listener in listeners:
                listener()

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        outer, self._refreshing = self._refreshing, threading.current_thread()
        try:
            yield
        finally:
            self._refreshing = outer
