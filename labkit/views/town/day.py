"""Choose a day, and hand its trips to the map to play."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets

from labkit.core.units import counted
from labkit.experiments.workers.chunks import run_once
from labkit.planning.runs import trips_in
from labkit.town import Proposal, Town
from labkit.town.definitions.hours import DAYS
from labkit.town.report.trips import one_in
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Box, button, reveal
from labkit.views.kit.progress import Progress
from labkit.views.town.desk import Desk
from labkit.views.town.geometry import Buffers
from labkit.views.town.town_map import TownMap, trip_buffers


def _trips(
    town: Town, proposal: Proposal, weekday: int, executor: Executor | None
) -> Generator[Buffers, None, None]:
    trips = run_once(partial(trips_in, town, proposal, weekday), executor)
    share = one_in(town.households.height)
    sample = f", of one household in {share}" * (share > 1)
    yield trip_buffers(town, trips) | {"title": counted(len(trips), "trip") + sample}


class DayPlayer(Box):
    def __init__(self, desk: Desk, town_map: TownMap) -> None:
        self._desk, self._map, self._is_on = desk, town_map, False
        self._shown: object = None
        self._day = widgets.Dropdown(
            description="Day", options=[(d, n) for n, d in enumerate(DAYS)]
        )
        Bindings(desk.action).bind(self._day, lambda _day: None)
        self._switch, self._progress = button("", desk.action(self._toggle)), Progress(desk.host)
        super().__init__("lab-row lab-town-day", self._switch, self._day, self._progress)

    def _toggle(self) -> None:
        self._is_on = not self._is_on

    def refresh(self, proposal: Proposal | None) -> None:
        """``None`` hides the player. The empty proposal plays a day of the town as it is."""
        reveal(self, shown=proposal is not None)
        self._is_on &= proposal is not None
        self._switch.description = "Stop the day" if self._is_on else "Play a day"
        wanted = (self._desk.town, proposal, self._day.value) if self._is_on and proposal else None
        if wanted == self._shown:
            return
        self._shown, self._map.trips = wanted, {}
        self._progress.stop()
        if wanted:
            self._progress.start(partial(_trips, *wanted), self._play)

    def _play(self, trips: Buffers) -> float:
        self._map.trips = trips
        return 1
