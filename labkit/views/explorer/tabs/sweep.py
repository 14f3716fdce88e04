"""Sweep: every combination of the values of one or two parameters."""

import math
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace

from labkit.core.errors import LabError
from labkit.experiments.sweeps.result import Swept
from labkit.experiments.sweeps.sweeping import sweeping
from labkit.exploring import ranges_text, recipes
from labkit.exploring.exploration import Exploration
from labkit.views.explorer.answers.designs import MAX_CELLS, present_sweep
from labkit.views.explorer.card import Step, Steps
from labkit.views.explorer.presentation import Presentation
from labkit.views.explorer.ranges_form import RangesForm, RangesKind
from labkit.views.explorer.tabs.base import Tab
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, html, offer, tag
from labkit.views.kit.host import Host
from labkit.views.kit.transfer import Action

VALUES = RangesKind(
    "swept",
    "Values",
    2,
    ranges_text.can_sweep,
    ranges_text.suggested_values,
    ranges_text.read_values,
)
HOW = "Write 2, 3, 5 or 1 to 4, or 1 to 4 step 0.5. The other parameters are as in the form."
WHICH_WAY = "Say above which way is better, to see which designs could be best."


class SweepTab(Tab):
    TITLE = "Sweep"

    def __init__(self, host: Host, exploration: Exploration, action: Action) -> None:
        super().__init__(host, exploration, action)
        self._form, self._bindings = RangesForm(exploration, action, VALUES), Bindings(action)
        self._cost = self._bindings.dropdown("Cost", lambda name: exploration.update(cost=name))
        how = html("lab-note lab-grow lab-roomy", tag("p", HOW))
        self.controls.children = [self._form, box("lab-row lab-wrap", how, self._cost)]

    def _suggested(self) -> dict[str, str]:
        """The first parameter that is a number, or else the first that can be swept."""
        design, inputs = self.exploration.design, self.exploration.model.inputs
        numbers = (n for n, each in inputs.items() if ranges_text.has_range(each))
        valued = (name for name in numbers if design.value(name) is not None)
        name = next(valued, None) or next((n for n in inputs if VALUES.fits(inputs[n])), None)
        usual = self.exploration.original
        return {name: VALUES.suggest(inputs[name], usual.value(name))} if name else {}

    def _choose_cost(self, swept: list[str]) -> str | None:
        exploration, model = self.exploration, self.exploration.model
        numbers = [name for name in swept if ranges_text.has_range(model.inputs[name])]
        names = dict.fromkeys([*filter(None, [model.cost]), *numbers, *exploration.measures])
        options = [("none", "")] * (not model.cost) + [(model.label(each), each) for each in names]
        with self._bindings.refreshing():
            offer(self._cost, options, exploration.work.cost)
        return self._cost.value or None

    def ask(self) -> None:
        exploration, saved = self.exploration, self.exploration.work.swept
        source, design, name = exploration.source, exploration.design, exploration.outcome
        texts = self._form.show(self._suggested() if saved is None else saved)
        stated = {
            "runs": exploration.work.runs,
            "outcome": name,
            "better": exploration.better(name),
            "cost": self._choose_cost(list(texts)),
        }
        if self._form.has_refused_edit or not texts:
            raise LabError("Mend the values above." if texts else "Choose a parameter to sweep.")
        vary = {n: ranges_text.read_values(source.model.inputs[n], e) for n, e in texts.items()}
        if (count := math.prod(map(len, vary.values()))) > MAX_CELLS:
            raise LabError(f"That is {count:,} designs, and the most on screen are {MAX_CELLS}.")
        self.check_work(count * exploration.work.runs)
        # A swept parameter is taken from the original, so that loading a design changes no answer.
        usual = exploration.original.values
        others = {n: each for n, each in design.values.items() if n not in vary}
        base = replace(design, values=others | {n: usual[n] for n in vary if n in usual})

        def present(swept: Swept) -> Presentation:
            shown = present_sweep(swept, lambda number: exploration.change(swept.changes[number]))
            written = {n: [recipes.literal(source, n, e) for e in vary[n]] for n in vary}
            params = recipes.literals(source, base.values) or None
            assert shown.table
            notes = [each for each in shown.table.notes if each != swept.direction_hint]
            return replace(
                shown,
                caveat=shown.caveat if swept.better else f"{WHICH_WAY} {shown.caveat}",
                table=replace(shown.table, notes=notes),
                recipe=recipes.analysis(source, "sweep", written, params=params, **stated),
            )

        def steps(executor: Executor | None) -> Steps:
            with closing(
                sweeping(source.model, vary, base.values, stated, executor=executor)
            ) as all_:
                for step in all_:
                    yield (
                        Step(1, present(step))
                        if isinstance(step, Swept)
                        else Step(step[0] / step[1])
                    )

        inputs = source, base.stored, list(texts.items()), stated
        self.card.ask(inputs, self.TITLE, steps, f"Running {count:,} designs…")
