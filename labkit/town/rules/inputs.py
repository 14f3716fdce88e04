"""Turn a world and a proposal into the arrays that the rules read."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from labkit.core.units import DAY_MINUTES
from labkit.town.data import TownData
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.hours import WEEKS_A_YEAR, spans, timetable
from labkit.town.definitions.keyed_draws import uniforms
from labkit.town.definitions.services import Offer
from labkit.town.map.geometry import Floats
from labkit.town.rules.changes import Changes
from labkit.town.rules.state import UNLIMITED, Outlet, Rules, Today, Week
from labkit.town.rules.world import World, span_table

USUAL_FLOOR_M2 = 2500  # the size of shop that households mind neither way
# How far off a guess about an outlet may be: the logarithm's standard deviation, and minutes.
FLOOR_OF_ITS_KIND, FLOOR_OF_ITS_BUILDING = 0.5, 0.2
COULD_COME_A_DAY = 0.2  # of a town's people. Nobody fears that an outlet with enough runs out.
OPENING_MINUTES, CLOSING_MINUTES = 60, 120


@lru_cache(maxsize=4 * WEEKS_A_YEAR)
def _spans(hours: tuple[str, ...], weeks: tuple[int | None, ...]) -> tuple[Any, NDArray[np.intp]]:
    return span_table([spans(timetable(each, week)) for week in weeks for each in hours])


def _is_guessed(changes: Changes, term: str) -> NDArray[np.bool_]:
    """Of an outlet that is there today. A proposal's own outlets are as they are planned."""
    guessed = [getattr(each, term) is None for each in changes.stated[: len(changes.place.shops)]]
    return np.array(guessed + [False] * (len(changes.outlets) - len(guessed)))


def floors_of(world: World, changes: Changes) -> Floats:
    floors = np.array([each.floor_m2 or USUAL_FLOOR_M2 for each in changes.outlets])
    if world.seed is None:
        return floors
    is_measured = [each.id in world.place.measured_floors for each in changes.outlets]
    spread = np.where(is_measured, FLOOR_OF_ITS_BUILDING, FLOOR_OF_ITS_KIND)
    error = spread * ndtri(uniforms(world.seed, "floor", changes.keys))
    return np.asarray(floors * np.exp(error * _is_guessed(changes, "floor_m2")))


def _outlet_table(world: World, changes: Changes, groups: list[str]) -> Any:  # noqa: ANN401
    outlets, own, floors = changes.outlets, world.assumptions, floors_of(world, changes)

    def column(name: str, usual: int) -> list[float]:
        return [usual if (value := getattr(each, name)) is None else value for each in outlets]

    limits = {name: column(name, UNLIMITED) for name in ("portions_a_day", "orders_a_day")}
    is_booked = np.array([bool(each.is_booked or each.delivers_minutes) for each in outlets])
    is_meal = np.array([each.offers is Offer.MEAL for each in outlets])
    places, sized = (
        np.where(is_booked, 0, column("places", 0)),
        list(zip(outlets, floors, strict=True)),
    )
    taste_cents = np.where(is_meal, own.meal_taste_cents, own.taste_cents)
    wanted = world.residents.population.size @ world.place.weights * COULD_COME_A_DAY
    portions = np.array(limits["portions_a_day"])
    scarcity = np.log2(np.maximum(wanted / np.maximum(portions, 1), 1))  # in halvings
    appeal, visits = dict(world.appeal), np.array([each.visit(floor) for each, floor in sized])
    # In a sample, one household keeps all the places busy, for as long as its many would.
    queues = np.minimum(places, 1) if world.place.is_sample else places
    return Outlet.table(
        len(outlets),
        **limits,
        key=changes.keys,
        serves_meals=is_meal,
        is_booked=is_booked,
        is_aid=[each.is_aid for each in outlets],
        is_shared=(np.min([*limits.values()], axis=0) < UNLIMITED) | (places > 0),
        is_changed=[at in changes.touched for at in range(len(outlets))],
        group=[groups.index(each.group or "all") for each in outlets],
        price_cents=[each.price(own, floor) for each, floor in sized],
        fee_cents=column("fee_cents", 0),
        visit_minutes=visits,
        # No reach depends on the other outlets, or closing one would bring a cheaper one within it.
        reach_minutes=np.where(is_meal, own.meal_trip_minutes, own.shopping_trip_minutes),
        delivers_minutes=column("delivers_minutes", 0),
        further_minutes=changes.is_beyond * own.beyond_minutes,
        # With the same factor as taste, two halves of a shop attract as many as the whole.
        dislike_cents=np.where(is_meal, 0, own.taste_cents * np.log(USUAL_FLOOR_M2 / floors))
        - taste_cents * [appeal.get(each.id, 0) for each in outlets],
        taste_cents=taste_cents,
        wariness=np.where(is_booked, 0, own.wariness * scarcity),
        weekly_limit=column("weekly_limit", UNLIMITED),
        places=queues,
        first_place=np.cumsum(queues) - queues,
        busy_minutes=visits * (queues / np.maximum(places, 1)),
    )


def open_times(
    world: World, changes: Changes, weeks: tuple[int, ...] = ()
) -> tuple[Any, NDArray[np.intp]]:
    """The hours of every week, which households can count on, and then those of some weeks."""
    times, starts = _spans(tuple(each.hours or "" for each in changes.outlets), (None, *weeks))
    if world.seed is None:
        return times, starts
    owner = np.repeat(np.arange(len(starts) - 1) // 7 % len(changes.outlets), np.diff(starts))
    times, quarter = times.copy(), (times["end"] - times["start"]) / 4
    for end, most in (("start", OPENING_MINUTES), ("end", CLOSING_MINUTES)):
        error = (2 * uniforms(world.seed, end, changes.keys) - 1) * _is_guessed(changes, "hours")
        times[end] = np.clip(times[end] + error[owner] * np.minimum(most, quarter), 0, DAY_MINUTES)
    return times, starts


@dataclass(frozen=True, eq=False)
class Inputs:
    """``start`` is the week before any luck. Runs share its arrays, and change none."""

    world: World
    changes: Changes
    voucher_cents: NDArray[np.int64]
    start: Any

    @classmethod
    def of(cls, world: World, changes: Changes) -> Self:
        def members(group: str) -> NDArray[np.bool_]:
            return world.residents.members(group, may_be_empty=True)

        voucher_cents = np.zeros(world.place.households.height, dtype=np.int64)
        for voucher in changes.proposal.voucher:
            voucher_cents += members(voucher.group) * voucher.cents_a_week
        groups = sorted({each.group or "all" for each in changes.outlets})
        for_each_run: Any = None
        week = Week(
            Rules.like(world.assumptions),
            Today.like(None),
            *world.people,
            np.array(list(map(members, groups))),
            world.modes,
            *changes.travel,
            *changes.bus_tables(world.assumptions.bus_changes),
            changes.buses.fares(world.assumptions),
            for_each_run,
            for_each_run,
            _outlet_table(world, changes, groups),
            *world.free_times,
            *open_times(world, changes),
            *[for_each_run] * 3,
        )
        return cls(world, changes, voucher_cents, week)

    @property
    def place(self) -> TownData:
        return self.world.place

    @property
    def assumptions(self) -> Assumptions:
        return self.world.assumptions
