"""Which of several proposals is best, and which assumptions decide the answer."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import ipywidgets as widgets

from labkit.core.table import Table
from labkit.core.units import counted
from labkit.experiments.ranking import Ranking, rankings
from labkit.experiments.sobol import Sensitivity, analyse
from labkit.planning import edits
from labkit.planning.titles import titled
from labkit.town import Proposal, Town
from labkit.town.model import setup_of, town_model
from labkit.town.report.effects import effects_against
from labkit.town.report.provenance import sources_of
from labkit.town.report.wording import change_in, shows
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED, SUBSIDY
from labkit.views.explorer.answers.assumptions import present_sensitivity
from labkit.views.explorer.answers.designs import present_ranking
from labkit.views.explorer.card import AnswerCard, Steps, finishing, refining
from labkit.views.explorer.charts.intervals import intervals_chart
from labkit.views.explorer.presentation import Presentation
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Box, box, button, offer, reveal, section
from labkit.views.kit.remarks import Remarks
from labkit.views.town.answers import described, estimate_of
from labkit.views.town.desk import Desk

TODAY = "Today"
HOW = "Pin this proposal, make another, and they are ranked on the same luck."
COST = "The ranking leaves out what each one costs, which is in the table."
SAMPLES, CHARTED = 32, 8


def _distinct(town: Town, proposals: list[Proposal]) -> dict[str, Proposal]:
    """By a title that no other has. Today comes first."""
    found = {TODAY: Proposal()}
    for each in proposals:
        if not any(edits.are_alike(each, other) for other in found.values()):
            name = titled(town, each).name
            found[f"{name} ({len(found)})" if name in found else name] = each
    return found


class Choosing(Box):
    def __init__(self, desk: Desk) -> None:
        self._desk, self._planner, remarks = desk, desk.planner, Remarks()
        action, self._bindings = remarks.within(desk.action), Bindings(desk.action)
        self._analysed: object = None  # what the sensitivity was asked about
        self._measure = widgets.Dropdown(
            description="Judge by",
            options=[(MEASURES[each].label, each) for each in (MISSED, BURDEN)],
        )
        self._bindings.bind(self._measure, lambda _measure: None)
        self._pinned = widgets.Dropdown(description="Pinned")
        unpin = button("Unpin it", action(lambda: desk.planner.unpin(self._pinned.value)))
        self._ranking = AnswerCard(desk.host, desk.action, self._pinned, unpin)
        self._sensitivity = AnswerCard(desk.host, desk.action)
        controls = box(
            "lab-row lab-wrap",
            self._measure,
            button("Pin this proposal", action(desk.planner.pin)),
            button("Which assumptions decide it?", action(self._analyse)),
        )
        card = section("Other proposals, and other assumptions", controls, remarks, note=HOW)
        super().__init__("lab-stack", card, self._ranking, self._sensitivity)

    def rest(self) -> None:
        self._ranking.rest()
        if self._sensitivity.is_working:
            self._withdraw_analysis()

    def refresh(self) -> None:
        if self._analysed != self._subject:
            self._withdraw_analysis()
        reveal(self._sensitivity, shown=self._analysed is not None)
        reveal(self._ranking, shown=bool(self._planner.work.pins))
        if self._planner.work.pins:
            self._rank()
        else:
            self._ranking.rest()

    # The ranking

    def _rank(self) -> None:
        town, work, measure = self._desk.town, self._planner.work, self._measure.value
        designs = _distinct(town, [*work.pins, work.proposal])
        pins = [(title, each) for title, each in designs.items() if each in work.pins]
        offer(self._pinned, pins, self._pinned.value)
        for title, proposal in designs.items():
            if fault := self._planner.fault_of(proposal):
                self._ranking.say(
                    "The ranking", f"“{title}” does not fit this town any more.", fault
                )
                return
        values = {title: {"proposal": each} for title, each in designs.items()}

        def steps(executor: Executor | None) -> Steps:
            ranked = rankings(
                town_model(town), values, measure, MEASURES[measure], work.runs, 0, executor
            )
            return refining(ranked, work.runs, partial(self._present_ranking, town, designs))

        self._ranking.ask((town, designs, measure, work.runs), "The ranking", steps)

    def _present_ranking(
        self, town: Town, designs: dict[str, Proposal], ranking: Ranking
    ) -> Presentation:
        """The explorer's ranking, with each proposal's difference from today and its cost."""
        order, currency, measure = list(ranking.levels), town.settings.currency, ranking.measure
        shown = present_ranking(
            ranking, lambda at: self._planner.update(proposal=designs[order[at]])
        )
        effects = {
            name: dict(zip(designs, effects_against(values[:, 0], values, name), strict=True))
            for name in (MISSED, BURDEN, SUBSIDY)
            for values in [ranking.values_of(name)]
        }
        kinds = {
            title: "Could be best" if title in ranking.could_be_best else "Clearly beaten"
            for title in order
        }
        estimates = [
            estimate_of(title, measure, effects[measure][title], currency, kinds[title])._replace(
                id=str(at)
            )
            for at, title in enumerate(order)
        ]
        rows = [
            (
                title,
                *(change_in(effects[n][title], shows(currency, n)[1]) for n in (MISSED, BURDEN)),
                shows(currency, SUBSIDY)[0](effects[SUBSIDY][title].changed.mean),
            )
            for title in order
        ]
        axis = f"{MEASURES[measure].label} a week, against today" + f", {currency}" * (
            measure == BURDEN
        )
        draw = partial(intervals_chart, estimates, title=axis, marks=[0])
        header = (
            f"A week, over {counted(ranking.count, 'run')}",
            "Missed dinners",
            "Burden",
            "Subsidy",
        )
        figures = [replace(shown.figures[0], draw=draw)]
        terms = [
            f"“{title}” is: {' '.join(described(town, designs[title]))}"
            for title in order
            if title != TODAY
        ]
        table = Table(header, rows, terms)
        return replace(shown, caveat=COST, figures=figures, table=table, data=None)

    # The assumptions

    @property
    def _subject(self) -> object:
        return self._desk.town, self._planner.work.proposal, self._measure.value

    def _withdraw_analysis(self) -> None:
        self._analysed = None
        self._sensitivity.say("", "")

    def _analyse(self) -> None:
        town, measure = self._desk.town, self._measure.value
        model, arms = (
            town_model(town),
            (setup_of(town), setup_of(town, self._planner.work.proposal)),
        )
        sources = {f"assumptions.{name}": each for name, each in sources_of(town).items()}

        def present(result: Sensitivity) -> Presentation:
            result.spans = {name: each.range for name, each in sources.items()}
            return present_sensitivity(
                result, {n: f"“{e.title}”" for n, e in sources.items()}, CHARTED
            )

        def steps(executor: Executor | None) -> Steps:
            return finishing(
                analyse(model, arms, model.assumptions, measure, SAMPLES, 0, executor), present
            )

        self._analysed, runs = self._subject, 2 * SAMPLES * (len(model.assumptions) + 3)
        waiting = f"Playing {runs:,} weeks, with the assumptions drawn from their ranges…"
        self._sensitivity.ask(self._analysed, "Which assumptions decide the answer", steps, waiting)
