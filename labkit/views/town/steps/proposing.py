"""Change and Compare: one answer that refines, with the editor or with its details."""

from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.town import Comparison, Proposal
from labkit.town.definitions.services import services
from labkit.town.map.geometry import Point
from labkit.town.population.arrays import Mask
from labkit.town.results.comparison import comparisons
from labkit.town.results.groups import outcomes_sentence, own_columns
from labkit.town.results.parts import Part
from labkit.town.results.provenance import calibrated_to
from labkit.town.results.wording import NEGLIGIBLE_CENTS, Outcome, group_title
from labkit.town.rules.measures import BURDEN, MISSED
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, button, html, offer, reveal, tag, wrap
from labkit.views.kit.remarks import Remarks
from labkit.views.results.card import Steps, refining
from labkit.views.town.answers import details_of
from labkit.views.town.appraisals import present_comparison
from labkit.views.town.downloads import Downloads
from labkit.views.town.forms import group_choices
from labkit.views.town.household import Household
from labkit.views.town.scene import BUS_STOP, Scene, marks_of
from labkit.views.town.shading import with_zone_outcomes
from labkit.views.town.state import edits
from labkit.views.town.state.saves import RUNS
from labkit.views.town.state.titles import titled
from labkit.views.town.step import ACTIONS, MapAnswer, ScreenState, Step, result_of
from labkit.views.town.steps.choosing import Choosing
from labkit.views.town.steps.editor import Editor

CHANGE, COMPARE = "Change", "Compare"
HOW = "Drag a service onto the map, and see who eats."
WITHOUT_DRAGGING = "Or choose one above the map, and then click where it should go."
FIRST_TIME = "Playing the first weeks… The very first time, compiling the rules takes some seconds."


def _present(result: Comparison) -> MapAnswer:
    shown = present_comparison(result)
    return MapAnswer(
        title=f"{result.matched.extent}, with and without the proposal",
        answer=shown.answer,
        more=shown.more,
        caveat=calibrated_to(result.town),
        warnings=shown.warnings,
        is_harm=shown.is_harm,
        figures=shown.figures,
        result=result,
        shading=with_zone_outcomes(result),
    )


class ProposingStep(Step):
    """It serves two steps, so that going from one to the other does not begin the runs again."""

    def __init__(self, state: ScreenState) -> None:
        super().__init__(state)
        planner, remarks, naming = state.planner, Remarks(), Remarks()
        self._bindings = Bindings(asking := naming.within(state.action))
        self._has_answered = False
        self._tabled: Comparison | None = None
        self._home, self._editor = Household(state), Editor(state)
        self._name = widgets.Text(description="Name", continuous_update=False)
        self._bindings.bind(self._name, lambda name: planner.rename(name.strip()))
        self._runs = self._bindings.dropdown("Runs", lambda runs: planner.update(runs=runs))
        self._by = self._bindings.dropdown("More groups", lambda by: planner.update(by=by or None))
        self._group = self._bindings.dropdown("Group", lambda _group: None)
        self._counts, action = html("lab-note"), remarks.within(state.action)
        pin = button("Pin this proposal", action(planner.pin))
        extremes = (
            button("Who gains most?", asking(partial(self._pick_extreme, Outcome.GAINS))),
            button("Who loses most?", asking(partial(self._pick_extreme, Outcome.LOSES))),
        )
        self._card = state.main_card(self._count)
        self._downloads, self._tables = Downloads(state, self._result), html("lab-town-tables")
        self._choosing = Choosing(state)
        controls = box("lab-row lab-wrap", self._group, pin)
        self._actions = box(ACTIONS, controls, self._counts, remarks, self._downloads)
        self._asking = box(
            "lab-card",
            box("lab-row lab-wrap", *extremes),
            box("lab-row lab-wrap", self._name, self._runs, self._by),
            naming,
        )
        self._details = box(
            "lab-stack", self._asking, self._card.panels[0], self._choosing, self._tables
        )
        self._card.lead.children = self._card.lead.children[:-1]
        self._card.panels[0].add_class("lab-card")
        self.children = [self._card.lead, self._actions, self._home, self._editor, self._details]

    def _result(self) -> Comparison | None:
        return result_of(self._card, Comparison)

    @property
    def _members(self) -> Mask:
        """The households of the group that the map shows. Only Compare offers a choice."""
        is_comparing = self.state.planner.step == COMPARE
        return self.state.town.residents.members(self._group.value if is_comparing else "all")

    def _count(self) -> None:
        result, group = self._result(), self._group.value
        is_shown = result is not None and self.state.planner.step == COMPARE and group != "all"
        if result and is_shown:
            sentence = outcomes_sentence(result.households.filter(self._members))
            self._counts.value = tag("p", f"{group_title(group, self.state.town)}. {sentence}")
        reveal(self._counts, shown=is_shown)

    def rest(self) -> None:
        for each in (self._card, self._home, self._choosing):
            each.rest()

    def refresh(self) -> None:
        is_comparing, work = self.state.planner.step == COMPARE, self.state.planner.work
        is_empty = edits.are_alike(work.proposal, Proposal())
        with self._bindings.refreshing():
            offer(self._group, list(group_choices(self.state.town).items()), self._group.value)
        self._ask(is_empty=is_empty)
        self._count()
        reveal(self._actions, shown=is_comparing and not is_empty)
        self._downloads.show_title()
        self._downloads.offer_zones(shown=bool(self.state.town.zones))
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
        town, work, step = self.state.town, self.state.planner.work, self.state.planner.step
        self._has_answered |= self._card.answer is not None
        if is_empty and step == COMPARE:
            self._card.say(
                step, "There is nothing to compare yet.", "Make a proposal under Change."
            )
        elif is_empty:
            self._card.say(step, HOW, WITHOUT_DRAGGING)
        elif fault := self.state.planner.fault_of(work.proposal):
            self._card.say(step, "The proposal does not fit this town any more.", fault)
        else:
            by = [each for each in own_columns(town) if each == work.by]
            runs = self.state.planner.runs_in(town)

            def steps(executor: Executor | None) -> Steps:
                results = comparisons(town, titled(town, work.proposal), runs, by, executor)
                return refining(results, runs, _present)

            waiting = "Playing the first weeks…" if self._has_answered else FIRST_TIME
            inputs = town, work.proposal, runs, by
            self._card.ask(
                inputs, "With and without the proposal", steps, waiting, self.state.refresh
            )

    def _show_details(self, finished: Comparison | None) -> None:
        town, work = self.state.town, self.state.planner.work
        with self._bindings.refreshing():
            self._name.value = "" if work.proposal.name == Proposal().name else work.proposal.name
            self._name.placeholder = titled(town, work.proposal).name
            runs = self.state.planner.runs_in(town)
            offer(self._runs, [(f"{each:,}", each) for each in sorted({*RUNS, runs})], runs)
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
        homes = result.households.with_row_index("row").filter(self._members)
        sign = 1 if outcome is Outcome.LOSES else -1
        if (found := homes.filter(outcome=outcome)).is_empty():  # then by its mean, as on the map
            found = homes.filter(sign * homes[f"{BURDEN}_difference"] > NEGLIGIBLE_CENTS)
        if found.is_empty():
            raise LabError(f"No household on the map {outcome}.")
        order = (f"{name}_difference" for name in (MISSED, BURDEN))
        row = found.sort(order, descending=outcome is Outcome.LOSES)["row"][0]
        self.state.pick(Part("home", str(row)))

    def scene(self) -> Scene:
        state, is_changing = self.state, self.state.planner.step == CHANGE
        marks = marks_of(
            state.town, state.planner.work.proposal, state.picked if is_changing else None
        )
        shading = state.shading_of(self._card)
        if self._result():
            shading = shading.only(self._members)
        if not is_changing:
            return Scene(shading, list(marks), proposal=state.planner.work.proposal)
        palette, drawn = [*services(), BUS_STOP], [*marks, *self._editor.buses.marks()]
        return Scene(shading, drawn, palette, proposal=state.planner.work.proposal)

    def place(self, service: str, point: Point) -> None:
        self._editor.place(service, point)

    def move(self, part: Part, point: Point) -> None:
        self._editor.move(part, point)
