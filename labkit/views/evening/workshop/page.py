"""The Workshop's benches. Each is built when it is first opened."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from labkit.views.controls import box, button, classed, reveal, set_class
from labkit.views.evening.player import Player, Step
from labkit.views.evening.workshop.neighbourhood import NeighbourhoodBench
from labkit.views.evening.workshop.packs import PacksBench
from labkit.views.evening.workshop.prototype import PrototypeBench

_BENCHES: dict[str, Callable[[Player], PrototypeBench | PacksBench | NeighbourhoodBench]] = {
    "Service": PrototypeBench,
    "Packs": PacksBench,
    "Neighbourhood": NeighbourhoodBench,
}


class WorkshopPage(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._player = player
        self._current = next(iter(_BENCHES))
        self._benches: dict[str, PrototypeBench | PacksBench | NeighbourhoodBench] = {}
        self._tabs = {
            name: button(name, player.action(partial(setattr, self, "_current", name)))
            for name in _BENCHES
        }
        self._tab_row = box("lab-tabs lab-subtabs", *self._tabs.values())
        super().__init__([self._tab_row])
        classed(self, "lab-stack")
        player.on_change.append(self._refresh)

    def _refresh(self) -> None:
        reveal(self, shown=self._player.step is Step.WORKSHOP)
        if self._player.step is not Step.WORKSHOP:
            return
        if self._current not in self._benches:
            self._benches[self._current] = _BENCHES[self._current](self._player)
        self._benches[self._current].refresh()
        self.children = [self._tab_row, *self._benches.values()]
        for name, tab in self._tabs.items():
            set_class(tab, "lab-current", on=name == self._current)
        for name, bench in self._benches.items():
            reveal(bench, shown=name == self._current)
