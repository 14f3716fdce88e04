"""Change and Compare: one answer that refines, with the editor or with its details."""

from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets
import polars as pl

from labkit.core.errors import LabError
from labkit.planning import edits
from labkit.planning.saves import RUNS
from labkit.planning.titles import Part, titled
from labkit.town import Comparison, Proposal
from labkit.town.comparison import comparisons
from labkit.town.definitions.services import services
from labkit.town.map.geometry import Point
from labkit.town.report.wording import Outcome
from labkit.town.rules.measures import BURDEN, MISSED
from labkit.views.explorer.card import Steps, refining
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, button, html, offer, reveal, tag, wrap
from labkit.views.kit.remarks import Remarks
from labkit.views.town.answers import details_of, present_comparison
from labkit.views.town.desk import Desk, MapAnswer, Step, result_of
from labkit.views.town.downloads import Downloads
from labkit.views.town.forms import own_columns
from labkit.views.town.household import Household
from labkit.views.town.scene import Scene, marks_of
from labkit.views.town.shading import by_outcome
from labkit.views.town.steps.choosing import Choosing
from labkit.views.town.steps.editor import Editor

CHANGE, COMPARE = "Change", "Compare"
HOW = "Drag a service onto the map, and see who eats."
WITHOUT_DRAGGING = "Or choose one above the map, and then click where it should go."
FIRST_TIME = "Playing the first weeks… The very first time, compiling the rules takes some seconds."


def _present(result: Comparison) -> MapAnswer:
    shown = present_comparison(result)
    return MapAnswer(
        title=f"{result.count:,} weeks, with and without the proposal",
        answer=shown.answer,
        more=shown.more,
        caveat="Intervals describe the model's luck. It is not calibrated to any real place.",
        warnings=shown.warnings,
        is_harm=shown.is_harm,
        figures=shown.figures,
        result=result,
        shading=by_outcome(result.households),
    )


class ProposingStep(Step):
    """It serves two steps, so that going from one to the other does not begin the runs again."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        planner, remarks, self._bindings = desk.planner, Remarks(), Bindings(desk.action)
        self._has_answered = False
        self._tabled: Comparison | None = None
        self._card, self._home, self._editor = desk.main_card(), Household(desk), Editor(desk)
        self._name = widgets.Text(description="Name", continuous_update=False)
        self._bindings.bind(self._name, lambda name: planner.propose(edits.renamed, name.strip()))
        self._runs = self._bindings.dropdown("Runs", lambda runs: planner.update(runs=runs))
        self._by = self._bindings.dropdown("More groups", lambda by: planner.update(by=by or None))
        action = remarks.within(desk.action)
        extremes = (
            button("Who gains most?", action(partial(self._pick_extreme, Outcome.GAINS))),
            button("Who loses most?", action(partial(self._pick_extreme, Outcome.LOSES))),
        )
        self._downloads, self._tables = Downloads(desk.host, self._result), html("lab-town-tables")
        self._choosing = Choosing(desk)
        self._asking = box(
            "lab-card",
            self._downloads,
            box("lab-row lab-wrap", *extremes),
            remarks,
            box("lab-row lab-wrap", self._name, self._runs, self._by),
        )
        self._details = box(
            "lab-stack", self._asking, self._card.panels[0], self._choosing, self._tables
        )
        self._card.lead.children = self._card.lead.children[:-1]
        self._card.panels[0].add_class("lab-card")
        self.children = [self._card.lead, self._home, self._editor, self._details]

    def _result(self) -> Comparison | None:
        return result_of(self._card, Comparison)

    def rest(self) -> None:
        for each in (self._card, self._home, self._choosing):
            each.rest()

    def refresh(self) -> None:
        is_comparing, work = self.desk.planner.step == COMPARE, self.desk.planner.work
        is_empty = edits.are_alike(work.proposal, Proposal())
        self._ask(is_empty=is_empty)
        finished = None if self._card.is_working else self._result()
        if is_empty:
            self._home.tell_today()
        else:
            self._home.tell_why(finished)
        reveal(self._editor, shown=not is_comparing)
        reveal(self._details, shown=is_comparing and (not is_empty or bool(work.pins)))
        reveal(self._asking, shown=not is_empty)
        if is_comparing:
            self._show_details(finished)
        else:
            self._choosing.rest()
            self._editor.refresh()

    def _ask(self, *, is_empty: bool) -> None:
        town, work, step = self.desk.town, self.desk.planner.work, self.desk.planner.step
        self._has_answered |= self._card.answer is not None
        if is_empty and step == COMPARE:
            self._card.say(
                step, "There is nothing to compare yet.", "Make a proposal under Change."
            )
        elif is_empty:
            self._card.say(step, HOW, WITHOUT_DRAGGING)
        elif fault := self.desk.planner.fault_of(work.proposal):
            self._card.say(step, "The proposal does not fit this town any more.", fault)
        else:
            by = [each for each in own_columns(town) if each == work.by]

            def steps(executor: Executor | None) -> Steps:
                results = comparisons(town, titled(town, work.proposal), work.runs, by, executor)
                return refining(results, work.runs, _present)

            waiting = "Playing the first weeks…" if self._has_answered else FIRST_TIME
            inputs = town, work.proposal, work.runs, by
            self._card.ask(
                inputs, "With and without the proposal", steps, waiting, self.desk.refresh
            )

    def _show_details(self, finished: Comparison | None) -> None:
        town, work = self.desk.town, self.desk.planner.work
        with self._bindings.refreshing():
            self._name.value = work.proposal.name * (work.proposal.name != Proposal().name)
            self._name.placeholder = titled(town, work.proposal).name
            offer(
                self._runs, [(f"{each:,}", each) for each in sorted({*RUNS, work.runs})], work.runs
            )
            offer(self._by, [("None", ""), *((each, each) for each in own_columns(town))], work.by)
        if finished is not self._tabled:
            self._tabled = finished
            details = details_of(finished) if finished else {}
            cards = (wrap("section", [tag("h3", title), each]) for title, each in details.items())
            self._tables.value = "".join(cards)
        self._choosing.refresh()

    def _pick_extreme(self, outcome: Outcome) -> None:
        """In dinners first, and then in burden."""
        if (result := self._result()) is None:
            raise LabError("Wait for the answer.")
        found = result.households.with_row_index("row").filter(pl.col("outcome") == outcome)
        if found.is_empty():
            raise LabError(f"No household clearly {outcome}.")
        order = (f"{name}_difference" for name in (MISSED, BURDEN))
        row = found.sort(order, descending=outcome is Outcome.LOSES)["row"][0]
        self.desk.pick(Part("home", str(row)))

    def scene(self) -> Scene:
        desk, is_changing = self.desk, self.desk.planner.step == CHANGE
        marks = marks_of(
            desk.town, desk.planner.work.proposal, desk.picked if is_changing else None
        )
        return Scene(desk.shading_of(self._card), list(marks), list(services()) * is_changing)

    def place(self, service: str, point: Point) -> None:
        self._editor.place(service, point)

    def move(self, part: Part, point: Point) -> None:
        self._editor.move(part, point)
