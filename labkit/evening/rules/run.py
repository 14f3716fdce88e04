"""Plays one setup, and can seek forwards or backwards in time."""

from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import END, START
from labkit.evening.definitions.setup import Setup
from labkit.evening.rules.engine import run_until
from labkit.evening.rules.opening import open_evening
from labkit.evening.rules.outcomes import Outcome, Totals, outcomes_of, totals_of
from labkit.evening.rules.state import Person


class Run:
    """An evening is a pure function of its setup and the minute, so going back is a replay."""

    def __init__(self, setup: Setup, minute: int = START) -> None:
        self.setup = setup
        self.evening = open_evening(setup, setup.luck)
        self._order = {each.id: index for index, each in enumerate(setup.roster.residents)}
        self._tally: tuple[list[Outcome], Totals] | None = None
        self._variants: dict[Design, Run] = {}
        self.seek(minute)

    def seek(self, minute: int) -> None:
        minute = min(max(minute, START), END)
        if minute != self.evening.now:
            self._tally = None
            if minute < self.evening.now:
                self.evening = open_evening(self.setup, self.setup.luck)
            run_until(self.evening, minute)

    def with_design(self, design: Design) -> "Run":
        """Play the whole evening with another design and the same draws. The result is cached."""
        if design not in self._variants:
            self._variants[design] = Run(self.setup.replace(design=design), END)
        return self._variants[design]

    def number_of(self, resident_id: str) -> int:
        return self._order[resident_id]

    def person(self, resident_id: str) -> Person:
        return self.evening.people[self.number_of(resident_id)]

    @property
    def outcomes(self) -> list[Outcome]:
        return self._tallied()[0]

    @property
    def totals(self) -> Totals:
        return self._tallied()[1]

    def _tallied(self) -> tuple[list[Outcome], Totals]:
        if self._tally is None:
            self._tally = outcomes_of(self.evening), totals_of(self.evening)
        return self._tally
