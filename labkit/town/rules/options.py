"""Each household's ways to get food: the outlets that it knows, by each mode that it has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.services import Offer
from labkit.town.map.networks import Mode, Rows
from labkit.town.map.routes import minutes_of
from labkit.town.place import Place
from labkit.town.rules.changes import Changes
from labkit.town.rules.state import UNLIMITED, Option

Columns = dict[str, Any]


def _columns(place: Place, changes: Changes, assumptions: Assumptions) -> Iterator[Columns]:
    outlets, paces = changes.outlets, place.residents.paces(assumptions)
    is_meal = np.array([each.offers is Offer.MEAL for each in outlets])
    # No reach depends on the other outlets, or closing one would bring a cheaper one within it.
    longest = np.where(is_meal, assumptions.meal_trip_minutes, assumptions.shopping_trip_minutes)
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
                is_near = (minutes <= longest[outlet]) & (delivers[outlet] == 0)
            who = np.flatnonzero(is_near & is_member[group_of[outlet], np.arange(len(outlet))])
            yield {"who": who, "outlet": outlet[who], "mode": mode.value, "minutes": minutes[who]}


def _table(columns: Columns, changes: Changes, assumptions: Assumptions) -> tuple[Any, Rows]:
    """Also returns where each option belongs: at twice its household's row, or next for a meal."""
    on_foot, who, mode = assumptions.carry_on_foot, columns.pop("who"), columns["mode"]
    carry = [on_foot, on_foot, assumptions.carry_by_bicycle, assumptions.carry_by_car, UNLIMITED]
    is_meal = np.array([each.offers is Offer.MEAL for each in changes.outlets])[columns["outlet"]]
    driving_cents = 2 * columns["minutes"] * assumptions.driving_cents * (mode == Mode.CAR)
    options = Option.table(
        len(who),
        **columns,
        carry=np.where(is_meal, UNLIMITED, carry[mode]),
        driving_cents=np.rint(driving_cents),
    )
    return options.view(f"V{options.itemsize}"), 2 * who + is_meal


def options_of(place: Place, changes: Changes, assumptions: Assumptions) -> tuple[Any, Rows]:
    """Every household's options in turn, and where its groceries and then its meals begin."""
    nothing = Option.table(0).view(f"V{Option.dtype.itemsize}"), np.zeros(0, dtype=np.intp)
    parts = (_table(each, changes, assumptions) for each in _columns(place, changes, assumptions))
    options, places = map(np.concatenate, zip(nothing, *parts, strict=True))
    counts = np.bincount(places, minlength=2 * place.households.height)
    return options[np.argsort(places, kind="stable")].view(Option.dtype), np.r_[0, counts.cumsum()]
