"""A whole evening, played once, from which any of its minutes can be shown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from labkit.evening.definitions.geography import Place
from labkit.evening.definitions.hours import END, START
from labkit.evening.definitions.setup import Setup
from labkit.evening.rules.ledger import SHARED_FUNDS
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity, Person, Span

MINUTES = range(START, END + 1)


class Stretch(NamedTuple):
    """One activity. The last of an evening may end after 22:00."""

    activity: Activity
    start: int
    end: int
    place: Place
    came_from: Place
    is_carrying: bool


def _running_count(minutes: Iterable[int | None]) -> list[int]:
    counts = Counter(minutes)
    return list(accumulate(counts[minute] for minute in MINUTES))


class Recording:
    """``run`` is the finished evening. Counts and balances are lists, indexed like ``MINUTES``."""

    def __init__(self, setup: Setup) -> None:
        self.run = Run(setup)
        evening = self.run.evening
        self._first_places = {person: person.came_from for person in evening.people}
        services = {each.room: each for each in evening.outlets if each.room is not None}
        self.funds_cents: list[int] = []
        self.portions: dict[int, list[int]] = {room: [] for room in services}
        for minute in MINUTES:
            self.run.seek(minute)
            self.funds_cents.append(evening.ledger.balances[SHARED_FUNDS])
            for room, outlet in services.items():
                self.portions[room].append(outlet.stock)

    def stretches(self, person: Person) -> Iterator[Stretch]:
        last = Span(person.activity, person.since, max(person.until or 0, END + 1), person.place)
        here, is_carrying = self._first_places[person], False
        for span in (*person.past, last):
            is_carrying &= span.activity is Activity.WALK
            yield Stretch(span.activity, span.start, span.end, span.place, here, is_carrying)
            here, is_carrying = span.place, span.activity is Activity.SHOP

    def _gathered(self, person: Person) -> list[int]:
        """The time at which each of a resident's courtyard minutes is complete, in order."""
        begins = self.run.evening.gathering_begins
        stays = (each for each in self.stretches(person) if each.activity is Activity.COURTYARD)
        return [
            minute + 1
            for stay in stays
            for minute in range(max(stay.start, begins), min(stay.end, END))
        ]

    def courtyard_minutes(self, person: Person) -> list[int]:
        return _running_count(self._gathered(person))

    @cached_property
    def reached_at(self) -> list[int | None]:
        """When each resident has had their evening, if ever."""
        goal, people = self.run.setup.scenario.courtyard.goal_minutes, self.run.evening.people
        gathered = ([START, *self._gathered(person)] for person in people)
        return [each[goal] if goal < len(each) else None for each in gathered]

    @cached_property
    def reached(self) -> list[int]:
        return _running_count(self.reached_at)

    @cached_property
    def fed(self) -> list[int]:
        return _running_count(person.fed_at for person in self.run.evening.people)
