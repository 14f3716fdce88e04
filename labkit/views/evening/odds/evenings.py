"""Change the design, and watch the answer over many evenings refine."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets

from labkit.evening.definitions.design import Design
from labkit.evening.definitions.roster import Roster
from labkit.evening.definitions.setup import Setup
from labkit.evening.model import evening_model
from labkit.evening.report import odds
from labkit.experiments.auditing import Audit
from labkit.experiments.matching import refine
from labkit.experiments.model import Model
from labkit.experiments.paired import Matched
from labkit.views import experiment_charts
from labkit.views.evening import charts
from labkit.views.evening.allowance import check_work_limit, chunk_runs
from labkit.views.evening.builder import DesignForm
from labkit.views.evening.player import Player
from labkit.views.kit.chart import REDRAW_SECONDS, ChartSlot
from labkit.views.kit.controls import box, button, classed, flag, headline, html, reveal, section
from labkit.views.kit.jobs import Job
from labkit.views.kit.progress import Progress

RUNS = (50, 200, 1_000, 5_000, 25_000)


class EveningsTab(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._player, self._runs = player, RUNS[1]
        self._asked: tuple[Setup, int] | None = None
        self._result: Matched | None = None
        self._drawn: Setup | None = None
        self._drawn_at, self._is_warm = 0.0, False
        self._form, self._progress = DesignForm(player), Progress(player.host)
        self._answer, self._table = html(), html("lab-table")
        self._people = ChartSlot(player.host)
        self._spread = ChartSlot(
            player.host, lambda run: player.action(partial(self._replay_dot, int(run)))()
        )
        runs = widgets.Dropdown(
            options=[(f"{n:,}", n) for n in RUNS], value=self._runs, description="Evenings"
        )
        player.bind(runs, partial(setattr, self, "_runs"))
        which = widgets.BoundedIntText(max=RUNS[-1] - 1, description="Run")
        replay = box(
            "lab-row", which, button("Replay it", player.action(lambda: player.replay(which.value)))
        )
        people = section(
            "How often each gains or loses",
            self._people,
            note="With their mean change in courtyard time.",
        )
        spread = section(
            "The spread of outcomes",
            self._spread,
            replay,
            note="Each dot is one evening. Pick one to replay it.",
        )
        self._charts = box(
            "lab-stack", box("lab-columns", people, spread), box("lab-card", self._table)
        )
        head = box(
            "lab-card", self._answer, box("lab-row", runs, classed(self._progress, "lab-grow"))
        )
        super().__init__([box("lab-stack", head, self._charts), self._form])
        classed(self, "lab-aside")

    def refresh(self) -> None:
        self._form.refresh()
        setup = self._player.game.setup.replace(run=None)
        if self._asked == (setup, self._runs):
            return
        self._asked, self._result = (setup, self._runs), None
        model, runs = evening_model(self._player.game.content), self._runs

        def steps(executor: Executor | None) -> Generator[Matched, None, None]:
            check_work_limit(setup, 2 * runs)
            arms = (setup.original(), setup)
            yield from refine(
                model, arms, runs, setup.seed, executor, None, Audit(chunk_runs=chunk_runs(setup))
            )

        is_changed = setup.design != Design()
        reveal(self._charts, shown=is_changed)
        if not is_changed:
            self._progress.stop()
            self._say(setup, "Choose an idea, and see how it fares over many evenings.")
            self._warm_up(model, setup)
            return
        self._say(setup, "Running the first evenings…")
        self._charts.add_class("lab-stale")
        self._progress.start(steps, partial(self._show, setup), partial(self._finish, setup))

    def _replay_dot(self, run: int) -> None:
        """Of the design whose dots are drawn, which the form may have moved on from."""
        if self._drawn and self._drawn == self._player.game.setup.replace(run=None):
            self._player.replay(run)

    def _warm_up(self, model: Model, setup: Setup) -> None:
        """Start the workers and load SciPy while an idea is chosen, which takes over a second."""

        def steps(executor: Executor | None) -> Generator[object, None, None]:
            tiny = setup.replace(roster=Roster(residents=setup.roster.residents[:1]))
            yield from (each.summary for each in refine(model, (tiny, tiny), 30, 0, executor))

        if not self._is_warm:
            self._is_warm = True
            self._player.host.run(Job(steps, lambda _step: None, lambda _error: None))

    def _say(self, setup: Setup, answer: str, classes: str = "") -> None:
        self._answer.value = headline(setup.title, answer, odds.CAVEAT, classes)

    def _show(self, setup: Setup, result: Matched) -> float:
        is_first, self._result = self._result is None, result
        self._say(setup, odds.answer(result, setup), flag(odds.lost_dinners(result)))
        self._table.value = odds.table(result, setup.scenario.currency).as_html()
        if is_first:
            self._drawn_at = self._player.host.now()
        elif self._player.host.now() - self._drawn_at > REDRAW_SECONDS:
            self._draw(setup, result)
        return result.count / self._runs

    def _finish(self, setup: Setup) -> None:
        if self._result:
            self._draw(setup, self._result)
        else:
            self._say(setup, "No evenings were run.")

    def _draw(self, setup: Setup, result: Matched) -> None:
        self._drawn = setup
        self._charts.remove_class("lab-stale")
        self._people.show(
            partial(experiment_charts.individuals_chart, result, setup.roster.labels, "min")
        )
        self._spread.show(partial(charts.spread_chart, result))
        self._drawn_at = self._player.host.now()
