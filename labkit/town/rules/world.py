"""One world: a town with one value for each assumption, and one draw of what is not known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from labkit.town.data import TownData
from labkit.town.definitions.assumptions import Assumptions, Shares
from labkit.town.population.drawing import drawn
from labkit.town.population.residents import Residents
from labkit.town.population.routines import ErrandHours, free_times
from labkit.town.rules.state import UNLIMITED, Adult, Household, ModeTerms, Span
from labkit.town.travel.minutes import rate_of
from labkit.town.travel.networks import Mode

MOST_MONEY_CENTS = 10**12  # a week; more makes no difference, and could overflow

# By ID, how much more attractive an outlet is than its size says, as a logarithm
Appeal = tuple[tuple[str, float], ...]


def span_table(owners: Sequence[Iterable[Sequence[float]]]) -> tuple[Any, NDArray[np.intp]]:
    """Each span begins with its weekday. Also returns where each day of each owner starts."""
    rows = [(7 * n + day, *rest) for n, own in enumerate(owners) for day, *rest in own]
    days, *columns = zip(*rows, strict=True) if rows else [()]
    table = Span.table(len(rows), **dict(zip(Span.dtype.names or (), columns, strict=False)))
    return table, np.searchsorted(days, np.arange(7 * len(owners) + 1))


@dataclass(frozen=True, eq=False)
class World:
    """With no ``seed``, its people and outlets are as the town's tables have them."""

    place: TownData
    assumptions: Assumptions
    residents: Residents
    seed: int | None = None
    appeal: Appeal = ()

    @classmethod
    def of(
        cls,
        place: TownData,
        assumptions: Assumptions,
        shares: Shares,
        seed: int,
        appeal: Appeal = (),
    ) -> Self:
        settings, residents = place.settings, place.residents
        if (shares, seed) != (settings.shares, settings.seed):
            residents = residents.with_population(
                drawn(place.given_people, shares, seed, place.zone_counts)
            )
        return cls(place, assumptions, residents, None if seed == settings.seed else seed, appeal)

    @cached_property
    def people(self) -> tuple[Any, Any]:
        """The households before any luck, and their adults."""
        people, assumptions = self.residents.population, self.assumptions
        adults, size = self.residents.adults(assumptions), people.size.astype(np.int64)
        starts = np.r_[0, np.bincount(adults.household, minlength=len(size)).cumsum()]
        from_income = people.income * 100 / 52 * assumptions.income_share
        households = Household.table(
            len(size),
            key=people.keys,
            row=np.arange(len(size)),
            size=size,
            weight=self.place.weights,
            appetite=self.residents.appetites,
            weekly_cents=size * assumptions.least_money_cents
            + np.clip(from_income, 0, MOST_MONEY_CENTS).astype(np.int64),
            first_adult=starts[:-1],
            last_adult=starts[1:],
        )
        columns = {"pace": adults.pace, "schedule": adults.schedule, "modes": adults.modes}
        return households, Adult.table(len(adults.pace), **columns)

    @cached_property
    def free_times(self) -> tuple[Any, NDArray[np.intp]]:
        own = self.assumptions
        hours = ErrandHours(own.errands_from_hour, own.errands_until_hour, own.sleep_hours)
        return span_table([free_times(each, hours) for each in self.residents.population.schedules])

    @cached_property
    def modes(self) -> Any:  # noqa: ANN401
        own = self.assumptions
        waiting = own.parking_minutes + own.lift_minutes
        walking, rolling, cycling = (
            rate_of(mode, own) for mode in (Mode.WALK, Mode.WHEELCHAIR, Mode.BICYCLE)
        )
        terms = {
            Mode.WALK: (Mode.WALK, walking, 0, True, 0, own.carry_on_foot),
            Mode.WHEELCHAIR: (Mode.WHEELCHAIR, rolling, 0, True, 0, own.carry_on_foot),
            Mode.BICYCLE: (Mode.BICYCLE, cycling, 0, True, 0, own.carry_by_bicycle),
            Mode.CAR: (
                Mode.CAR,
                1,
                own.parking_minutes,
                False,
                own.driving_cents,
                own.carry_by_car,
            ),
            Mode.DELIVERY: (Mode.CAR, 1, 0, False, 0, UNLIMITED),
            Mode.LIFT: (Mode.CAR, 1, waiting, False, 0, own.carry_by_car),  # the driver goes anyway
            Mode.BUS: (Mode.WALK, 0, 0, False, 0, own.carry_by_bus),
        }
        return np.array([terms[mode] for mode in Mode], ModeTerms.dtype)
