"""The town as a model for the experiment machinery."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from labkit.core.luck import Luck
from labkit.experiments.model import Model, Values
from labkit.experiments.observation import Observation
from labkit.town import setups
from labkit.town.definitions.proposal import Proposal
from labkit.town.place import Place
from labkit.town.population.groups import GROUPS
from labkit.town.report.story import town_story
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import (
    BURDEN,
    MEASURES,
    SUBSIDY,
    budget,
    household_outcomes,
    totals,
)
from labkit.town.rules.version import RULES
from labkit.town.setups import Setup

# These bound what a process keeps: of each town's setups, and of the towns of other visitors.
SETUPS_KEPT, HOUSEHOLDS_OF_SETUPS_KEPT = 64, 300_000
TOWNS_KEPT, HOUSEHOLDS_OF_TOWNS_KEPT = 8, 20_000
HOUSEHOLDS_A_CHUNK = 5_000


class _Ready:
    """What a process keeps of a town from one run to the next."""

    def __init__(self, place: Place) -> None:
        self.place = place
        fitting = HOUSEHOLDS_OF_SETUPS_KEPT // place.households.height
        self.layout = lru_cache(min(max(2, fitting), SETUPS_KEPT))(self._lay_out)
        self.labels = lru_cache(place.residents.labels)

    def _lay_out(self, setup: Setup) -> Layout:
        return Layout.of(self.place, setup.assumptions, setup.proposal)


_READY: dict[str, _Ready] = {}


def _ready(place: Place) -> _Ready:
    """A worker gets a new copy of the town with each task, so it is known by its fingerprint."""
    if (ready := _READY.get(place.fingerprint)) is None:
        households = 0
        for age, (fingerprint, each) in enumerate(reversed(list(_READY.items())), 1):
            households += each.place.households.height
            if age >= TOWNS_KEPT or (age > 1 and households > HOUSEHOLDS_OF_TOWNS_KEPT):
                _READY.pop(fingerprint, None)
        ready = _READY.setdefault(place.fingerprint, _Ready(place))
    return ready


def known_copy(place: Place) -> Place:
    """The copy of a town whose routes this process has already worked out."""
    return _ready(place).place


def layout_of(place: Place, setup: Setup) -> Layout:
    return _ready(place).layout(setup)


def _varied(place: Place, folder: Path | None, base: Setup, changes: Values) -> Setup:
    return setups.varied(known_copy(place), folder, base, changes)


def setup_of(place: Place, proposal: Proposal | None = None) -> Setup:
    today = Setup(town=place.fingerprint, assumptions=place.settings.assumptions)
    return _varied(place, None, today, {"proposal": proposal or Proposal()})


def chunk_runs(place: Place) -> int:
    """How many runs make a chunk that is quick enough for a screen to follow."""
    return max(1, HOUSEHOLDS_A_CHUNK // place.households.height)


def _totals(place: Place, setup: Setup, luck: Luck) -> dict[str, float]:
    week = (layout := layout_of(place, setup)).play(luck)
    return totals(layout, week, household_outcomes(layout, week))


def observe(
    place: Place, by: Sequence[str], setup: Setup, luck: Luck, *, with_accounts: bool = False
) -> Observation:
    """The accounts are two series: the lines of the budget, and each outlet's sales."""
    ready = _ready(place)
    week = (layout := ready.layout(setup)).play(luck)
    outcomes, series = household_outcomes(layout, week), dict[str, Any]()
    if with_accounts:
        series["budget"] = list(budget(layout, week).values())
        series["sales"] = week.outlets["sales_cents"][: len(place.shops)]
    people = {
        "id": ready.place.residents.ids,
        **{name: ready.labels(name) for name in by},
        **outcomes,
    }
    return Observation(totals(layout, week, outcomes), series=series, people=people)


def _story(place: Place, setup: Setup, luck: Luck) -> list[str]:
    return town_story(layout_of(place, setup), luck)


def group_columns(place: Place, by: Sequence[str] | str) -> tuple[str, ...]:
    """The built-in groups and then the user's, which are checked."""
    columns = tuple(dict.fromkeys([*GROUPS, *([by] if isinstance(by, str) else by)]))
    for column in columns:
        place.residents.labels(column)
    return columns


def town_model(
    place: Place,
    proposal: Proposal | None = None,
    by: Sequence[str] | str = (),
    folder: Path | None = None,
) -> Model:
    """``folder`` is where a proposal's file may be named from."""
    place.require_food()
    usual = setup_of(place, proposal)
    story = partial(_story, place)
    return Model(
        partial(observe, place, group_columns(place, by)),
        parameters=setups.parameters(place, usual),
        measures=MEASURES,
        outcome=BURDEN,
        cost=SUBSIDY,
        assumptions={f"assumptions.{name}": ends for name, ends in place.settings.ranges.items()},
        rules_version=RULES.version,
        story=story,
        defaults=usual,
        vary=partial(_varied, place, folder),
        read=partial(setups.read, place),
        parts=(Model(partial(_totals, place), measures=MEASURES, story=story),),
    )
