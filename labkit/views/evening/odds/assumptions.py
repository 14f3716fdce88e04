"""Which assumptions decide the answer."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets
import polars as pl

from labkit.evening.definitions.setup import Setup
from labkit.evening.model import OUTCOME, assumption_ranges, evening_model
from labkit.experiments.sobol import analyse
from labkit.views.evening.allowance import check_work_limit
from labkit.views.evening.player import Player
from labkit.views.experiment_charts import ranking_chart
from labkit.views.kit.chart import ChartSlot
from labkit.views.kit.controls import classed, headline, html, reveal
from labkit.views.kit.progress import Progress

SAMPLES = 256
NOTE = (
    "Each assumption is varied over a plausible range, with and without the design. A long bar "
    "means that the number who gain their evening depends on it, so check that one first. "
    "Lines are 95% intervals."
)


class AssumptionsTab(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._player = player
        self._asked: Setup | None = None
        self._answer, self._progress = html(), Progress(player.host)
        self._chart = ChartSlot(player.host)
        super().__init__([self._answer, self._progress, self._chart])
        classed(self, "lab-card")

    def refresh(self) -> None:
        setup = self._player.game.setup.replace(run=None)
        if self._asked == setup:
            return
        self._asked = setup
        reveal(self._chart, shown=False)
        if setup == setup.original():
            self._progress.stop()
            self._say("Build something first: with no change, there is no answer to decide.")
            return
        model, (ranges, labels) = evening_model(self._player.game.content), assumption_ranges(setup)

        def steps(executor: Executor | None) -> Generator[float | pl.DataFrame, None, None]:
            check_work_limit(setup, 2 * SAMPLES * (len(ranges) + 3))
            yield from analyse(
                model, (setup.original(), setup), ranges, OUTCOME, SAMPLES, setup.seed, executor
            )

        self._say("Trying other assumptions…")
        self._progress.start(steps, partial(self._show, labels))

    def _say(self, answer: str) -> None:
        self._answer.value = headline(self._asked.title if self._asked else "", answer, NOTE)

    def _show(self, labels: dict[str, str], step: float | pl.DataFrame) -> float:
        if not isinstance(step, pl.DataFrame):
            return step
        first, share = step.select("assumption", "total").row(0)
        self._say(
            f"What matters most: {labels[first]}." if share else "No assumption changed the answer."
        )
        reveal(self._chart, shown=True)
        self._chart.show(partial(ranking_chart, step, labels))
        return 1
