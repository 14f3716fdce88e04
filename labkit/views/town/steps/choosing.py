"""Which of several proposals is best, and which assumptions decide the answer."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import ipywidgets as widgets

from labkit.experiments.analyses.sensitivity import Sensitivity, analyse
from labkit.town import Proposal
from labkit.town.definitions.ranges import parameter_name
from labkit.town.model import setup_of, town_model
from labkit.town.results.appraisal import appraisals
from labkit.town.results.comparison import unused_parts
from labkit.town.results.provenance import doubts, sources_of
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Box, box, button, offer, reveal, section
from labkit.views.kit.remarks import Remarks
from labkit.views.results.answers.assumptions import present_sensitivity
from labkit.views.results.card import AnswerCard, Steps, finishing, refining
from labkit.views.results.presentation import Presentation
from labkit.views.town.appraisals import present_appraisal
from labkit.views.town.state.titles import by_title, titled
from labkit.views.town.step import ScreenState

HOW = "Pin this proposal, make another, and they are ranked on the same luck."
SAMPLES, CHARTED = 32, 8


class Choosing(Box):
    def __init__(self, state: ScreenState) -> None:
        self._state, self._planner, remarks = state, state.planner, Remarks()
        action, self._bindings = remarks.within(state.action), Bindings(state.action)
        self._analysed: object = None  # what the sensitivity was asked about
        self._measure = widgets.Dropdown(
            description="Judge by",
            options=[(MEASURES[each].label, each) for each in (MISSED, BURDEN)],
        )
        self._bindings.bind(self._measure, lambda _measure: None)
        self._pinned = widgets.Dropdown(description="Pinned")
        unpin = button("Unpin it", action(lambda: state.planner.unpin(self._pinned.value)))
        self._ranking = AnswerCard(
            state.host,
            state.action,
            self._pinned,
            unpin,
            in_context=lambda shown: shown.titled(state.planner.work.report_title),
        )
        self._sensitivity = AnswerCard(state.host, state.action)
        controls = box(
            "lab-row lab-wrap",
            self._measure,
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
        town, work, measure = self._state.town, self._planner.work, self._measure.value
        designs = by_title(town, [*work.pins, work.proposal])
        pins = [(title, each) for title, each in designs.items() if each in work.pins]
        offer(self._pinned, pins, self._pinned.value)
        for title, proposal in designs.items():
            if fault := self._planner.fault_of(proposal):
                self._ranking.say(
                    "The ranking", f"“{title}” does not fit this town any more.", fault
                )
                return
        named = [titled(town, each) for each in designs.values()]
        runs = self._planner.runs_in(town)

        def load(proposal: Proposal) -> None:
            self._planner.update(proposal=list(designs.values())[named.index(proposal)])

        def steps(executor: Executor | None) -> Steps:
            results = appraisals(town, named, runs, (), executor, measure=measure)
            return refining(results, runs, partial(present_appraisal, load=load))

        self._ranking.ask((town, designs, measure, runs), "The ranking", steps)

    # The assumptions

    @property
    def _subject(self) -> object:
        return self._state.town, self._planner.work.proposal, self._measure.value

    def _withdraw_analysis(self) -> None:
        self._analysed = None
        self._sensitivity.say("", "")

    def _analyse(self) -> None:
        town, proposal, measure = self._state.town, self._planner.work.proposal, self._measure.value
        model, arms = town_model(town), (setup_of(town), setup_of(town, proposal))
        sources = {parameter_name(name): each for name, each in sources_of(town).items()}

        def present(result: Sensitivity) -> Presentation:
            result.spans = {name: each.range for name, each in sources.items()}
            labels = {name: f"“{each.title}”" for name, each in sources.items()}
            shown = present_sensitivity(result, labels, CHARTED)
            warnings = [*shown.warnings, *unused_parts(town, proposal), *doubts(town)]
            return replace(shown, warnings=warnings)

        def steps(executor: Executor | None) -> Steps:
            return finishing(
                analyse(model, arms, model.assumptions, measure, SAMPLES, 0, executor), present
            )

        self._analysed, runs = self._subject, 2 * SAMPLES * (len(model.assumptions) + 3)
        waiting = f"Playing {runs:,} weeks, with the assumptions drawn from their ranges…"
        self._sensitivity.ask(self._analysed, "Which assumptions decide the answer", steps, waiting)
