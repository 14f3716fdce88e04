"""Today: who is far from food, who has no time to shop, and who misses dinners."""

from concurrent.futures import Executor
from functools import partial

import polars as pl

from labkit.experiments.workers.chunks import run_once
from labkit.planning.runs import mean_missed
from labkit.town import Access, Town
from labkit.town.model import group_columns, known_copy
from labkit.town.report.access import (
    access_frame,
)
from labkit.town.report.provenance import doubts
from labkit.town.report.wording import group_title
from labkit.town.rules.measures import MISSED
from labkit.views.explorer.card import Step as Progress
from labkit.views.explorer.card import Steps
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, html, offer, tag
from labkit.views.town.desk import Desk, MapAnswer, Step, result_of
from labkit.views.town.downloads import Downloads
from labkit.views.town.forms import group_choices
from labkit.views.town.household import Household
from labkit.views.town.layers import LAYERS, sentence_about, table_of
from labkit.views.town.scene import Scene

HINT = "Click a home to read its week."
DOWNLOADS = (
    "The report is about distances and usable hours. The tables have those for every household, "
    "and its missed dinners while the map shows them."
)
SIMULATED = "These are simulated, by a model that is not calibrated to any real place."


class TodayStep(Step):
    TITLE = "Today"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._known: tuple[object, dict[str, pl.Series]] = None, {}
        self._card, self._home, self._bindings = (
            desk.main_card(),
            Household(desk),
            Bindings(desk.action),
        )
        self._layer = self._bindings.dropdown("Colour by", lambda _layer: None)
        self._group = self._bindings.dropdown("Group", lambda _group: None)
        self._downloads = Downloads(desk.host, partial(result_of, self._card, Access))
        self._downloads.children += (html("lab-note", tag("p", DOWNLOADS)),)
        controls = box("lab-row lab-wrap", self._layer, self._group)
        self._card.lead.children += (controls, html("lab-note", tag("p", HINT)))
        self.children = [self._card.lead, self._home, self._card.details, self._downloads]

    def rest(self) -> None:
        self._card.rest()
        self._home.rest()

    def refresh(self) -> None:
        town, runs = self.desk.town, self.desk.planner.work.runs
        with self._bindings.refreshing():
            offer(self._layer, [(title, n) for n, (title, _) in LAYERS.items()], self._layer.value)
            offer(self._group, list(group_choices(town).items()), self._group.value)
        if self._known[0] != (town, runs):
            self._known = (town, runs), {}
        layer, group = self._layer.value, self._group.value
        work = partial(self._work, town, runs, layer, group, self._known[1])
        inputs, title = (town, runs, layer, group), f"{group_title(group)}, today"
        self._card.ask(inputs, title, work, "Working it out…", self.desk.refresh)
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
        frame = pl.DataFrame(
            [each for name, each in list(known.items()) if name != MISSED or name == layer]
        )
        access = Access(town, group_columns(town, [column] * (column != group)), frame)
        members, (title, shade) = town.residents.members(group), LAYERS[layer]
        yield Progress(
            1,
            MapAnswer(
                title=f"{group_title(group)}, today",
                answer=sentence_about(known[layer].filter(members), runs),
                caveat=SIMULATED * (layer == MISSED),
                warnings=list(doubts(town)),
                table=table_of(known[layer], town, access.summary["group"], access.notes),
                result=access,
                shading=shade(title, known[layer]).only(members),
            ),
        )

    def scene(self) -> Scene:
        return Scene(self.desk.shading_of(self._card), super().scene().marks)
