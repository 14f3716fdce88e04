"""Each household's ways to get food: the outlets that it knows, by each mode that it has."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.services import Offer
from labkit.town.map.geometry import Floats
from labkit.town.map.networks import Mode
from labkit.town.map.routes import minutes_of
from labkit.town.place import Place
from labkit.town.rules.changes import Changes
from labkit.town.rules.state import UNLIMITED, Option

Columns = dict[str, NDArray[Any]]


def _longest_trips(
    place: Place, changes: Changes, assumptions: Assumptions, paces: dict[Mode, Floats]
) -> Floats:
    """For groceries. Rather than starve, a household goes as far as its nearest one."""
    old = changes.outlets[: len(place.shops)]
    kept = tuple(e.point for at, e in enumerate(old) if e.is_grocery and at not in changes.closed)
    nearest = place.routes.quickest(kept, paces, assumptions) + 0.01  # so that it is within reach
    return np.maximum(
        np.minimum(nearest, assumptions.last_resort_minutes), assumptions.longest_trip_minutes
    )


def _columns(place: Place, changes: Changes, assumptions: Assumptions) -> Iterator[Columns]:
    outlets, paces = changes.outlets, place.residents.paces(assumptions)
    longest = _longest_trips(place, changes, assumptions, paces)
    is_meal = np.array([each.offers is Offer.MEAL for each in outlets])
    delivers = np.array([each.delivers_minutes or 0 for each in outlets])
    groups = sorted({each.group or "all" for each in outlets})
    group_of = np.array([groups.index(each.group or "all") for each in outlets])
    is_member = np.array([place.residents.members(each) for each in groups])

    sets = [[at for at in each if at not in changes.closed] for each in place.shop_sets]
    for rows in filter(None, sets + [[at] for at in range(len(place.shops), len(outlets))]):
        points = tuple(outlets[at].point for at in rows)
        for mode in Mode if delivers[rows].any() else list(Mode)[:-1]:
            if mode is Mode.DELIVERY:
                which, driving = place.routes.nearest(Mode.CAR, points)
                outlet, minutes = np.array(rows)[which], np.zeros(len(which))
                is_near = (driving <= delivers[outlet]) & (delivers[outlet] > 0)
            else:
                which, cost = place.routes.nearest(mode, points)
                outlet = np.array(rows)[which]
                minutes = minutes_of(cost, mode, assumptions) * paces[mode]
                most = np.where(is_meal[outlet], assumptions.longest_trip_minutes, longest)
                is_near = (minutes <= most) & (delivers[outlet] == 0)
            who = np.flatnonzero(is_near & is_member[group_of[outlet], np.arange(len(outlet))])
            modes = np.full(len(who), mode.value)
            yield {"who": who, "outlet": outlet[who], "mode": modes, "minutes": minutes[who]}


def options_of(
    place: Place, changes: Changes, assumptions: Assumptions
) -> tuple[Any, NDArray[np.intp]]:
    """Every household's options in turn, and where each household's begin."""
    nothing = dict.fromkeys(("who", "outlet", "mode", "minutes"), np.zeros(0, dtype=int))
    parts = [nothing, *_columns(place, changes, assumptions)]
    order = np.argsort(np.concatenate([part["who"] for part in parts]), kind="stable")
    columns = {name: np.concatenate([part[name] for part in parts])[order] for name in nothing}
    who, on_foot = columns.pop("who"), assumptions.carry_on_foot
    carry = [on_foot, on_foot, assumptions.carry_by_bicycle, assumptions.carry_by_car, UNLIMITED]
    is_meal = np.array([each.offers is Offer.MEAL for each in changes.outlets])[columns["outlet"]]
    driving = np.where(columns["mode"] == Mode.CAR, columns["minutes"], 0)
    options = Option.table(
        len(who),
        **columns,
        carry=np.where(is_meal, UNLIMITED, np.array(carry)[columns["mode"]]),
        driving_cents=np.rint(2 * driving * assumptions.driving_cents),
    )
    return options, np.searchsorted(who, np.arange(place.households.height + 1))
