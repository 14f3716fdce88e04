"""The parameters of a model of the workshop: a situation, and the content that it is played in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

from labkit.balance.names import figures_of, with_figures
from labkit.core.arguments import look_up
from labkit.core.authored import Authored
from labkit.core.luck import Luck
from labkit.experiments.model import Measure, Model
from labkit.tools.rules.version import RULES as YARD_RULES
from labkit.workshop.definitions.content import Content
from labkit.workshop.rules.version import RULES as WORKSHOP_RULES


class Case(Authored):
    SYSTEM: ClassVar[str]
    # The tinkerer works with tools, so a change of either set of rules counts.
    RULES_VERSION: ClassVar[int] = WORKSHOP_RULES.version + YARD_RULES.version - 1

    content: Content

    def varied(self, changes: Mapping[str, object]) -> Self:
        """A name is one of this class's fields, or else a figure of the content."""
        own = [name for name in type(self).model_fields if name != "content"]
        figures = {name: value for name, value in changes.items() if name not in own}
        fields = {name: value for name, value in changes.items() if name in own}
        content = with_figures(self.content, figures, *own)
        return self.from_data(dict(self) | fields | {"content": content}, source="The change")

    def read(self, name: str) -> object:
        if name in type(self).model_fields and name != "content":
            return getattr(self, name)
        figure = figures_of(self.content).get(name)
        return figure and figure.value

    def but(self, **fields: object) -> Self:
        """An unchecked copy, quick enough to make in every run."""
        return self.model_copy(update=fields)


def seed_of(luck: Luck) -> int:
    """``Luck(seed)`` is the luck of ``Workshop.new(seed=seed)``, so a run can be played by hand."""
    return luck.seed + luck.run * 2**32


@dataclass(frozen=True, slots=True)
class Experiment:
    """One way of playing a case, and what it measures. ``tell`` makes a story of one run."""

    play: Callable[[Any, Luck], Mapping[str, float]]
    measures: Mapping[str, Measure]
    tell: Callable[[Any, Luck], list[str]] | None = None


def experiment_for(measure: str, experiments: tuple[Experiment, ...]) -> Experiment:
    by_measure = {name: each for each in experiments for name in each.measures}
    return look_up(by_measure, measure, "measure")


def model_of(case: type[Case], *experiments: Experiment) -> Model:
    measures = {name: each for one in experiments for name, each in one.measures.items()}
    play = partial(_play_all, [each.play for each in experiments])
    return Model(
        play, parameters=case, measures=measures, vary=case.varied, rules_version=case.RULES_VERSION
    )


def _play_all(
    plays: list[Callable[[Any, Luck], Mapping[str, float]]], case: Case, luck: Luck
) -> dict[str, float]:
    return {name: value for play in plays for name, value in play(case, luck).items()}
