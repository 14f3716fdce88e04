"""Today: who is far from food, who has no time to shop, and who misses dinners."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial

import numpy as np
import polars as pl

from labkit.core.table import Table
from labkit.core.units import counted
from labkit.experiments.workers.chunks import run_once
from labkit.town import Access, Town
from labkit.town.data import TownData
from labkit.town.map.geometry import Floats
from labkit.town.map.zones import ZONE
from labkit.town.model import group_columns, known_copy
from labkit.town.results.distances import (
    A_MILE_METRES,
    HALF_A_MILE_METRES,
    NEARBY_MINUTES,
    access_frame,
)
from labkit.town.results.provenance import doubts
from labkit.town.results.wording import group_title
from labkit.town.rules.measures import MISSED
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, html, offer, tag
from labkit.views.results.card import Step as Progress
from labkit.views.results.card import Steps
from labkit.views.town import shading
from labkit.views.town.downloads import Downloads
from labkit.views.town.forms import group_choices
from labkit.views.town.household import Household
from labkit.views.town.scene import Scene
from labkit.views.town.state.runs import mean_missed
from labkit.views.town.step import ACTIONS, MapAnswer, ScreenState, Step, result_of

HINT = "Click a home to read its week."
DOWNLOADS = (
    "The report is about distances and usable hours. The tables have those for every household, "
    "and its missed dinners while the map shows them."
)
SIMULATED = "These are simulated, and each is a mean over the worlds."

LAYERS = {
    "grocery_metres": ("The walk to a grocery", shading.by_walk),
    "supermarket_metres": ("The walk to a supermarket", shading.by_walk),
    "usable_hours": ("Usable shopping hours", shading.by_usable_hours),
    MISSED: ("Missed dinners a week", shading.by_missed),
}


class TodayStep(Step):
    TITLE = "Today"

    def __init__(self, state: ScreenState) -> None:
        super().__init__(state)
        self._known: tuple[object, dict[str, pl.Series]] = None, {}
        self._card, self._home, self._bindings = (
            state.main_card(),
            Household(state),
            Bindings(state.action),
        )
        self._layer = self._bindings.dropdown("Colour by", lambda _layer: None)
        self._group = self._bindings.dropdown("Group", lambda _group: None)
        self._downloads = Downloads(state, partial(result_of, self._card, Access))
        self._downloads.children += (html("lab-note", tag("p", DOWNLOADS)),)
        controls = box(ACTIONS, box("lab-row lab-wrap", self._layer, self._group))
        self._card.lead.children += (html("lab-note", tag("p", HINT)),)
        self.children = [self._card.lead, controls, self._home, self._card.details, self._downloads]

    def rest(self) -> None:
        self._card.rest()
        self._home.rest()

    def refresh(self) -> None:
        town = self.state.town
        runs = self.state.planner.runs_in(town)
        with self._bindings.refreshing():
            offer(self._layer, [(title, n) for n, (title, _) in LAYERS.items()], self._layer.value)
            offer(self._group, list(group_choices(town).items()), self._group.value)
        if self._known[0] != (town, runs):
            self._known = (town, runs), {}
        layer, group = self._layer.value, self._group.value
        work = partial(self._work, town, runs, layer, group, self._known[1])
        inputs, title = (town, runs, layer, group), f"{group_title(group, town)}, today"
        self._card.ask(inputs, title, work, "Working it out…", self.state.refresh)
        self._home.tell_today()
        self._downloads.refresh()

    @staticmethod
    def _work(
        town: Town,
        runs: int,
        layer: str,
        group: str,
        known: dict[str, pl.Series],
        executor: Executor | None,
    ) -> Steps:
        """``known`` has the columns that have been worked out for this town."""
        if not known:
            known |= run_once(lambda: access_frame(known_copy(town)), executor).to_dict()
        if layer not in known:
            for done in mean_missed(town, runs, executor):
                if isinstance(done, float):
                    yield Progress(done)
                else:
                    known[layer] = pl.Series(layer, done)
        column = group.partition("=")[0]
        by = [*([] if column == group else [column]), *([ZONE] if town.zones else [])]
        frame = pl.DataFrame(
            [each for name, each in list(known.items()) if name != MISSED or name == layer]
        )
        access = Access(town, group_columns(town, by), frame)
        members, (title, shade) = town.residents.members(group), LAYERS[layer]
        yield Progress(
            1,
            MapAnswer(
                title=f"{group_title(group, town)}, today",
                answer=sentence_about(known[layer].filter(members), town.weights[members], runs),
                caveat=SIMULATED if layer == MISSED else "",
                warnings=list(doubts(town)),
                table=table_of(known[layer], town, access.groups_shown, access.notes),
                result=access,
                shading=shading.with_zones(town, shade, title, known[layer]).only(members),
            ),
        )

    def scene(self) -> Scene:
        return Scene(self.state.shading_of(self._card), super().scene().marks)


def sentence_about(values: pl.Series, weights: Floats, runs: int) -> str:
    """About the households of one group."""

    def count(are_so: pl.Series) -> str:
        return f"{weights[are_so.to_numpy()].sum():,.0f}"

    these = f"Of {counted(round(weights.sum()), 'household')}"
    if values.name == MISSED:
        return (
            f"{these}, {count(values >= 0.5)} miss a dinner at least every other week. Together "
            f"they all miss {values.to_numpy() @ weights:,.1f} a week, on average over "
            f"{runs:,} runs."
        )
    if values.name == "usable_hours":
        return (
            f"{these}, {count(values == 0)} have no grocery within {NEARBY_MINUTES} minutes "
            "that is open while an adult is free."
        )
    to, metres = values.name.removesuffix("_metres"), values.fill_null(np.inf)
    if values.null_count() == len(values):
        return f"{these}, none can walk to a {to}."
    return (
        f"{these}, {count(metres > HALF_A_MILE_METRES)} are over half a mile's walk from a "
        f"{to}, and {count(metres > A_MILE_METRES)} over a mile."
    )


def _cells(values: pl.Series, weights: Floats) -> dict[str, str]:
    numbers, share = values.fill_null(np.inf).to_numpy(), partial(np.average, weights=weights)
    cells, median = {"Households": f"{weights.sum():,.0f}"}, np.median(numbers)
    if values.name == MISSED:
        return cells | {"In all": f"{numbers @ weights:,.1f}", "For each": f"{share(numbers):.2f}"}
    if values.name == "usable_hours":
        return cells | {"With none": f"{share(numbers == 0):.0%}", "Median": f"{median:.0f} h"}
    return cells | {
        "Over ½ mile": f"{share(numbers > HALF_A_MILE_METRES):.0%}",
        "Over 1 mile": f"{share(numbers > A_MILE_METRES):.0%}",
        "Median": f"{median:,.0f} m" if np.isfinite(median) else "none",
    }


def table_of(values: pl.Series, place: TownData, groups: Iterable[str], notes: list[str]) -> Table:
    rows = [
        (
            group_title(group, place),
            *_cells(values.filter(members), place.weights[members]).values(),
        )
        for group in groups
        for members in [place.residents.members(group)]
    ]
    return Table((LAYERS[values.name][0], *_cells(values, place.weights)), rows, notes)
