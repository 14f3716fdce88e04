"""Turn a town and a proposal into the arrays that the rules work on, and play them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from labkit.core.luck import Luck
from labkit.town.definitions import outlets as defined
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.hours import spans, timetable
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.services import Offer
from labkit.town.place import Place
from labkit.town.population.residents import Residents
from labkit.town.population.routines import ErrandHours, free_times
from labkit.town.rules.changes import Changes
from labkit.town.rules.draws import key_of
from labkit.town.rules.engine import play_days, survey_options
from labkit.town.rules.options import options_of
from labkit.town.rules.state import (
    DAYS,
    UNLIMITED,
    WARM_UP_DAYS,
    Event,
    Household,
    Outlet,
    Rules,
    Span,
    Tally,
    Today,
    Week,
)

MOST_MONEY_CENTS = 10**12  # a week; more makes no difference, and could overflow
# In a day: its start, pay, three tries at shopping, a wait, a meal or cooking, and a missed dinner.
# Each option can also fail once.
MOST_EVENTS_A_DAY = 8


def _span_table(owners: Sequence[Iterable[Sequence[int]]]) -> tuple[Any, NDArray[np.intp]]:
    """Each span begins with its weekday. Also returns where each day of each owner starts."""
    rows = [(7 * n + day, *rest) for n, own in enumerate(owners) for day, *rest in own]
    days, *columns = zip(*rows, strict=True) if rows else [()]
    table = Span.table(len(rows), **dict(zip(Span.dtype.names or (), columns, strict=False)))
    return table, np.searchsorted(days, np.arange(7 * len(owners) + 1))


@lru_cache(maxsize=32)
def _free_times(residents: Residents, hours: ErrandHours) -> tuple[Any, NDArray[np.intp]]:
    return _span_table([free_times(each, hours) for each in residents.routines[0]])


@lru_cache(maxsize=2)
def _keys(residents: Residents) -> NDArray[np.int64]:
    return np.array(list(map(key_of, residents.ids.tolist())))


def _outlet_table(outlets: list[defined.Outlet], assumptions: Assumptions) -> Any:  # noqa: ANN401
    def column(name: str, usual: int) -> list[float]:
        return [usual if (value := getattr(each, name)) is None else value for each in outlets]

    limits = {name: column(name, UNLIMITED) for name in ("portions_a_day", "orders_a_day")}
    is_booked = np.array([bool(each.is_booked or each.delivers_minutes) for each in outlets])
    places = np.where(is_booked, 0, column("places", 0))
    return Outlet.table(
        len(outlets),
        **limits,
        serves_meals=[each.offers is Offer.MEAL for each in outlets],
        is_booked=is_booked,
        is_shared=(np.min([*limits.values()], axis=0) < UNLIMITED) | (places > 0),
        price_cents=[each.price(assumptions) for each in outlets],
        fee_cents=column("fee_cents", 0),
        visit_minutes=column("visit_minutes", 0),
        weekly_limit=column("weekly_limit", UNLIMITED),
        places=places,
        first_place=np.cumsum(places) - places,
    )


@dataclass(frozen=True, eq=False)
class Layout:
    """``start`` is the week before any luck. Runs share its arrays, and change none."""

    place: Place
    assumptions: Assumptions
    changes: Changes
    start: Any

    @classmethod
    def of(cls, place: Place, assumptions: Assumptions, proposal: Proposal) -> Self:
        changes, residents = Changes.of(place, proposal), place.residents
        options, starts = options_of(place, changes, assumptions)
        size, income = (place.households[name].to_numpy() for name in ("size", "income"))
        from_income = np.clip(income * 100 / 52 * assumptions.income_share, 0, MOST_MONEY_CENTS)
        own_cents = size * assumptions.least_money_cents + from_income.astype(np.int64)
        households = Household.table(
            len(size),
            key=_keys(residents),
            size=size,
            weekly_cents=own_cents + changes.voucher_cents,
            first_option=starts[:-1:2],
            first_meal=starts[1::2],
            last_option=starts[2::2],
            routine=residents.routines[1],
        )
        outlets = _outlet_table(changes.outlets, assumptions)
        hours = ErrandHours(
            assumptions.errands_from_hour, assumptions.errands_until_hour, assumptions.sleep_hours
        )
        week = Week(
            Rules.like(assumptions),
            Today.like(None),
            households,
            options,
            outlets,
            *_free_times(residents, hours),
            *_span_table([spans(timetable(each.hours or "")) for each in changes.outlets]),
            np.zeros(outlets["places"].sum()),
            Event.table(0),
        )
        survey_options(week)
        return cls(place, assumptions, changes, week)

    def play(self, luck: Luck, watched: Sequence[int] = ()) -> Any:  # noqa: ANN401
        """Two weeks to warm up, and then the measured one. Events are kept for ``watched`` rows."""
        start, rows = self.start, np.unique(np.array(watched, dtype=int))
        households, own = _copy(start.households), start.households[rows]
        households["is_watched"][rows] = True
        events = DAYS * (own["last_option"] - own["first_option"] + MOST_EVENTS_A_DAY).sum()
        week = start._replace(
            rules=Rules.like(self.assumptions, seed=int(luck.uniform("town") * 2**52)),
            today=Today.like(None),
            households=households,
            options=_copy(start.options),
            outlets=_copy(start.outlets),
            places_free_at=start.places_free_at.copy(),
            events=Event.table(events),
        )
        play_days(week, 0, WARM_UP_DAYS)
        households[list(Tally.dtype.names or ())] = 0
        week.outlets[["portions_served", "sales_cents"]] = 0
        play_days(week, WARM_UP_DAYS, DAYS)
        return week._replace(events=week.events[: week.today["events"]])


def _copy(table: Any) -> Any:  # noqa: ANN401
    """As bytes, since NumPy copies records one field at a time."""
    return table.view(np.uint8).copy().view(table.dtype)
