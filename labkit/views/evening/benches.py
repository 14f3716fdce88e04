"""A screen with tabs of its own. Each bench is built when it is first opened."""

from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets as widgets

from labkit.views.controls import box, button, classed, reveal, set_class
from labkit.views.evening.player import Player, Step


class Benches(widgets.Box):  # type: ignore[misc]
    """A bench is a widget with a ``refresh`` method, which is called while it is open."""

    def __init__(
        self, player: Player, step: Step, makers: Mapping[str, Callable[[Player], widgets.Box]]
    ) -> None:
        self._player, self._step, self._makers = player, step, makers
        self._current = next(iter(makers))
        self._benches: dict[str, widgets.Box] = {}
        self._tabs = {
            name: button(name, player.action(partial(setattr, self, "_current", name)))
            for name in makers
        }
        self._tab_row = box("lab-tabs lab-subtabs", *self._tabs.values())
        super().__init__([self._tab_row])
        classed(self, "lab-stack")
        player.on_change.append(self._refresh)

    def _refresh(self) -> None:
        reveal(self, shown=self._player.step is self._step)
        if self._player.step is not self._step:
            return
        if self._current not in self._benches:
            self._benches[self._current] = self._makers[self._current](self._player)
        self._benches[self._current].refresh()
        self.children = [self._tab_row, *self._benches.values()]
        for name, tab in self._tabs.items():
            set_class(tab, "lab-current", on=name == self._current)
        for name, bench in self._benches.items():
            reveal(bench, shown=name == self._current)
