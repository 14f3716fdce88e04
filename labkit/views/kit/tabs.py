"""A row of tabs, and tabs whose pages are built when they are first opened."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as widgets

from labkit.views.kit.controls import Box, button, reveal, set_class
from labkit.views.kit.transfer import Action


class Tabs(Box):
    """A click calls ``pick`` with the key of that tab's label."""

    def __init__(
        self,
        labels: Mapping[Any, str],
        pick: Callable[[Any], object],
        action: Action,
        classes: str = "",
    ) -> None:
        self.buttons = {key: button(labels[key], action(partial(pick, key))) for key in labels}
        super().__init__(f"lab-tabs {classes}", *self.buttons.values())

    def mark(self, current: object) -> None:
        for key, each in self.buttons.items():
            set_class(each, "lab-current", on=key == current)


class PageTabs(Tabs):
    """A page is a widget with a ``refresh`` method, which is called only while it is open."""

    def __init__(
        self, makers: Mapping[str, Callable[[], widgets.Widget]], action: Action, classes: str = ""
    ) -> None:
        self._makers, self.current = makers, next(iter(makers))
        self._pages: dict[str, widgets.Widget] = {}
        pick = partial(setattr, self, "current")
        super().__init__({name: name for name in makers}, pick, action, f"lab-subtabs {classes}")

    def refreshed_pages(self) -> list[widgets.Widget]:
        """Every page that has been built, with only the open one shown."""
        if self.current not in self._pages:
            self._pages[self.current] = self._makers[self.current]()
        self._pages[self.current].refresh()
        self.mark(self.current)
        for name, page in self._pages.items():
            reveal(page, shown=name == self.current)
        return list(self._pages.values())
