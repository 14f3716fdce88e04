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
from labkit.views.evening.allowance import check_work_limit, chunk_runs
from labkit.views.evening.answers import present_evenings
from labkit.views.evening.builder import DesignForm
from labkit.views.evening.player import Player
from labkit.views.explorer.card import AnswerCard, Steps, refining
from labkit.views.kit.controls import Box
from labkit.views.kit.jobs import Job

RUNS = (50, 200, 1_000, 5_000, 25_000)


class EveningsTab(Box):
    def __init__(self, player: Player) -> None:
        self._player, self._runs, self._is_warm = player, RUNS[1], False
        runs = widgets.Dropdown(
            options=[(f"{n:,}", n) for n in RUNS], value=self._runs, description="Evenings"
        )
        player.bind(runs, partial(setattr, self, "_runs"))
        self._form, self._card = DesignForm(player), AnswerCard(player.host, player.action, runs)
        super().__init__("lab-aside", self._card, self._form)

    def refresh(self) -> None:
        self._form.refresh()
        player, runs = self._player, self._runs
        setup, model = player.game.setup.replace(run=None), evening_model(player.game.content)

        def work(executor: Executor | None) -> Steps:
            check_work_limit(setup, 2 * runs)
            arms, pace = (setup.original(), setup), Audit(chunk_runs=chunk_runs(setup))
            results = refine(model, arms, runs, setup.seed, executor, None, pace)
            yield from refining(results, runs, lambda e: present_evenings(e, setup, player.replay))

        if setup.design == Design():
            invitation = "Choose an idea, and see how it fares over many evenings."
            self._card.say(setup.title, invitation, odds.CAVEAT)
            self._warm_up(model, setup)
        else:
            self._card.ask((setup, runs), setup.title, work, "Running the first evenings…")

    def _warm_up(self, model: Model, setup: Setup) -> None:
        """Start the workers and load SciPy while an idea is chosen, which takes over a second."""

        def steps(executor: Executor | None) -> Generator[object, None, None]:
            tiny = setup.replace(roster=Roster(residents=setup.roster.residents[:1]))
            yield from (each.summary for each in refine(model, (tiny, tiny), 30, 0, executor))

        if not self._is_warm:
            self._is_warm = True
            self._player.host.run(Job(steps, lambda _step: None, lambda _error: None))
