"""A sweep's Pareto front, and the best design within a budget."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial
from hashlib import sha256
from pathlib import Path

import ipywidgets as widgets
import polars as pl

from labkit.core.errors import LabError, quote
from labkit.core.shipped import shipped
from labkit.core.units import counted, money, parse_money
from labkit.evening.definitions.setup import Setup
from labkit.evening.model import COST, OUTCOME, evening_model
from labkit.evening.report import odds
from labkit.experiments.contest import ties_sentence
from labkit.experiments.sweeps.folder import read_manifest
from labkit.experiments.sweeps.plan import Plan
from labkit.experiments.sweeps.result import MAX_FRESH_RUNS, Swept, read_sweep
from labkit.experiments.sweeps.runner import run_sweep
from labkit.importing.documents import read_document
from labkit.views.evening.allowance import check_work_limit
from labkit.views.evening.player import Player, Step
from labkit.views.experiment_charts import front_chart
from labkit.views.kit.chart import ChartSlot
from labkit.views.kit.controls import (
    box,
    button,
    classed,
    flag,
    headline,
    html,
    offer,
    reveal,
    section,
    tag,
)
from labkit.views.kit.paths import path_row
from labkit.views.kit.progress import Progress

MAX_CHOICES = 200


def best_title(swept: Swept, base: Setup) -> str:
    budget, currency = swept.budget, base.scenario.currency
    within = "" if budget is None else f" within {money(round(budget), currency)}"
    if swept.leader is None:
        return f"No design is{within or ' sound'}."
    leader, *others = swept.could_be_best
    if others:
        return f"Leading{within}: {leader}. {ties_sentence(others)}"
    return f"Best{within}: {leader}"


def best_answer(swept: Swept) -> str:
    """A lost dinner comes first, whatever the sweep was to make best."""
    confirmed = swept.fresh
    if confirmed is None:
        return swept.answer
    changed = confirmed.arms[1]
    assert isinstance(changed, Setup)
    if swept.outcome == OUTCOME:
        return odds.answer(confirmed, changed)
    return f"{odds.hunger(confirmed, changed)} {swept.winner}".lstrip()


def axis_titles(swept: Swept, base: Setup) -> tuple[str, str]:
    if (swept.outcome, swept.cost) == (OUTCOME, COST):
        return "Get their evening", f"Funds committed, {base.scenario.currency}"
    return swept.outcome, swept.cost or ""


def _place(setup: Setup) -> str:
    return f"{setup.scenario.name}, with {counted(len(setup.roster.residents), 'resident')}"


def _choices(swept: Swept) -> list[tuple[str, object]]:
    """The front, and the designs that the answer names. Those with one title are one design."""
    named = [each for each in (swept.leader, swept.harmless_leader) if each is not None]
    is_named = pl.col("design").is_in(named)
    designs = swept.designs.filter(pl.col("fair_front") | is_named)
    chosen: dict[str, tuple[float, int]] = {}
    for row in designs.sort(~is_named, "cost", "design").head(MAX_CHOICES).iter_rows(named=True):
        title = swept.flagged_title(row["design"], row["harmed"])
        chosen.setdefault(title, (row["cost"], row["design"]))
    return [(title, chosen[title][1]) for title in sorted(chosen, key=chosen.__getitem__)]


class DesignsTab(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._player, self._model = player, evening_model(player.game.content)
        self._folder: Path | None = None
        self._swept: Swept | None = None
        self._asked_in: Setup | None = None
        self._progress, self._answer = Progress(player.host), html()
        self._budget = widgets.Text(
            description="Budget", placeholder="no limit", continuous_update=False
        )
        player.bind(self._budget, lambda _text: self._look() if self._folder else None)
        self._chart = ChartSlot(
            player.host, lambda design: player.action(partial(self._load, int(design)))()
        )
        self._choice = widgets.Dropdown(description="Design")
        load = button("Load it", player.action(lambda: self._load(self._choice.value)))
        self._found = box("lab-card", self._answer, self._chart, box("lab-row", self._choice, load))
        start = button("Try every mix of ideas", player.action(self._run_example), "lab-primary")
        hint = "or a folder from labkit sweep"
        opener = path_row(player.host, "Folder of a sweep", hint, "Open", player.action, self._open)
        head = section(
            "What is worth its cost?",
            box("lab-row lab-wrap", start, opener, self._budget),
            self._progress,
        )
        super().__init__([head, self._found])
        classed(self, "lab-stack")

    def refresh(self) -> None:
        if self._asked_in not in (None, self._player.game.neighbourhood):
            self._withdraw()
            self._folder = self._asked_in = None
        reveal(self._found, shown=self._swept is not None)

    def _withdraw(self) -> None:
        self._progress.stop()
        self._swept = None

    def _run_example(self) -> None:
        path = shipped("content") / "evening/plans/example.toml"
        self._withdraw()
        base = self._asked_in = self._player.game.neighbourhood
        plan = Plan.from_data(read_document(path), source=path.name)
        plan = plan.replace(outcome=OUTCOME, cost=COST)
        check_work_limit(base, plan.runs * (len(plan.designs()) + 1))
        inputs = f"{plan.model_dump_json()}{base.model_dump_json()}{self._model.rules_version}"
        name = sha256(inputs.encode()).hexdigest()[:12]
        folder = self._folder = self._player.home.folder / "sweeps" / name
        steps = partial(run_sweep, plan, self._model, base, folder)
        self._progress.start(steps, lambda rows: rows[0] / rows[1], self._player.action(self._look))

    def _open(self, folder: Path) -> None:
        model = read_manifest(folder).plan.model
        if model != "evening":  # and never import what it names
            raise LabError(
                f"That is a sweep of {quote(model)}. This screen shows only the evening."
            )
        self._folder, self._asked_in = folder, self._player.game.neighbourhood
        self._look()

    def _look(self) -> None:
        folder = self._folder
        if folder is None:
            return
        self._withdraw()
        saved = read_manifest(folder)
        base = Setup.from_data(saved.base, source=str(folder))
        check_work_limit(base, 2 * min(saved.plan.runs, MAX_FRESH_RUNS))
        try:
            typed = self._budget.value.strip()
            budget = parse_money(typed, base.scenario.currency) if typed else None
        except ValueError as error:
            raise LabError(f"Budget: {quote(typed)} {error}.") from error

        def steps(executor: Executor | None) -> Generator[Swept, None, None]:
            swept = read_sweep(folder, self._model, base, budget).confirm(executor=executor)
            best_title(swept, base)  # worked out here, off the interface's thread
            yield swept

        self._progress.start(steps, partial(self._show, base))

    def _show(self, base: Setup, swept: Swept) -> float:
        self._swept = swept
        if swept.leader is None or swept.fresh is None:
            self._answer.value = tag("h2", best_title(swept, base))
        else:
            self._answer.value = headline(
                best_title(swept, base),
                best_answer(swept),
                "These figures come from fresh luck, not from the runs that picked it. "
                "Pick any dot to load its design.",
                flag(swept.harm or odds.lost_dinners(swept.fresh)),
            )
        warnings = filter(None, [swept.harm, self._elsewhere(base), *swept.notes])
        self._answer.value += "".join(tag("p", each, "lab-warning") for each in warnings)
        reveal(self._chart, shown=swept.designs.height > 0)
        self._chart.show(partial(front_chart, swept, axis_titles(swept, base)))
        offer(self._choice, _choices(swept), swept.leader)
        self.refresh()
        return 1

    def _elsewhere(self, base: Setup) -> str | None:
        here = self._player.game.setup
        if (base.scenario, base.roster) == (here.scenario, here.roster):
            return None
        return (
            f"This sweep is of another neighbourhood: {_place(base)}. "
            "Loading one of its designs starts a fresh evening there."
        )

    def _load(self, design: int | None) -> None:
        if self._swept is None or design is None:
            return
        player, game = self._player, self._player.game
        setup = self._model.varied(self._swept.base, self._swept.saved.designs[design])
        assert isinstance(setup, Setup)
        if (setup.scenario, setup.roster) != (game.setup.scenario, game.setup.roster):
            notice = (
                f"That design has a neighbourhood of its own, so you are now in {_place(setup)}."
            )
            game.take_up(setup.replace(seed=game.setup.seed), game.prototype, notice)
            player.look_afresh()
            self._asked_in = game.neighbourhood
            self._look()
        else:
            player.try_another()
            game.edit(setup.design)
        player.go_to(Step.BUILD)
