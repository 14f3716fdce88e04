"""How far each household is from food, and when it could shop. No behaviour is assumed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from labkit.town.definitions.hours import timetable
from labkit.town.definitions.outlets import Outlet
from labkit.town.map.geometry import Floats, Point
from labkit.town.map.networks import Mode
from labkit.town.place import Place
from labkit.town.population.groups import GROUPS
from labkit.town.population.routines import somebody_is_home

# The urban thresholds of the USDA's Food Access Research Atlas, which measures straight lines.
HALF_A_MILE_METRES, A_MILE_METRES = 804.672, 1609.344
NEARBY_MINUTES = 15


def _points(outlets: Sequence[Outlet]) -> tuple[Point, ...]:
    return tuple(each.point for each in outlets)


def _minutes(place: Place, outlets: Sequence[Outlet], paces: dict[Mode, Floats]) -> Floats:
    return place.routes.quickest(_points(outlets), paces, place.settings.assumptions)


def _usable_hours(place: Place, groceries: Sequence[Outlet], paces: dict[Mode, Floats]) -> Floats:
    """Households with the same routine and the same hours nearby are worked out once."""
    by_hours = defaultdict[str, list[Outlet]](list)
    for outlet in groceries:
        by_hours[outlet.hours or ""].append(outlet)
    routines, routine_of = place.residents.routines
    is_near = [_minutes(place, each, paces) <= NEARBY_MINUTES for each in by_hours.values()]
    if not is_near:
        return np.zeros(len(routine_of))
    nearby, nearby_of = np.unique(np.packbits(is_near, axis=0).T, axis=0, return_inverse=True)
    opening = np.array([np.packbits(timetable(hours)) for hours in by_hours])
    is_open = [
        np.bitwise_or.reduce(opening[np.unpackbits(each, count=len(opening)) > 0])
        for each in nearby
    ]
    is_home = [np.packbits(somebody_is_home(each)) for each in routines]
    pairs, pair_of = np.unique([nearby_of.ravel(), routine_of], axis=1, return_inverse=True)
    minutes = [
        np.bitwise_count(is_open[near] & is_home[routine]).sum() for near, routine in pairs.T
    ]
    return np.array(minutes)[pair_of.ravel()] / 60  # type: ignore[no-any-return]


def access_frame(place: Place) -> pl.DataFrame:
    """A distance or a time is null where no such outlet can be reached."""
    place.require_food()
    groceries = [each.filled for each in place.shops if each.filled.is_grocery]
    groceries = [each for each in groceries if timetable(each.hours or "").any()]
    kinds = {"grocery": groceries, "supermarket": [e for e in groceries if e.kind == "supermarket"]}
    paces = place.residents.paces(place.settings.assumptions)
    columns = {
        **{
            f"{k}_metres": place.routes.nearest(Mode.WALK, _points(e)).cost
            for k, e in kinds.items()
        },
        **{f"{k}_minutes": _minutes(place, e, paces) for k, e in kinds.items()},
        "usable_hours": _usable_hours(place, groceries, paces),
    }
    measured = pl.DataFrame(columns).select(pl.when(pl.all().is_finite()).then(pl.all().round(2)))
    return place.households.select("id", "lat", "lon").hstack(measured)


def _summary_of(households: pl.DataFrame) -> pl.DataFrame:
    def median(name: str) -> pl.Expr:
        middle = pl.col(name).fill_null(np.inf).median()
        return pl.when(middle.is_finite()).then(middle).alias(f"median_{name}")

    supermarket = pl.col("supermarket_metres").fill_null(np.inf)
    return households.select(
        households=pl.len(),
        beyond_half_mile=(supermarket > HALF_A_MILE_METRES).mean(),
        beyond_one_mile=(supermarket > A_MILE_METRES).mean(),
    ).hstack(
        households.select(map(median, ("grocery_metres", "supermarket_metres", "usable_hours")))
    )


def access_summary(place: Place, households: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """A row for everybody, for each built-in group, and for each value of the other columns."""
    members = {name: place.residents.members(name) for name in ("all", *GROUPS)}
    for column in (each for each in by if each not in GROUPS):
        labels = place.residents.labels(column)
        members |= {f"{column}={value}": labels == value for value in np.unique(labels)}
    return pl.concat(
        _summary_of(households.filter(mask)).insert_column(0, pl.Series("group", [name]))
        for name, mask in members.items()
        if mask.any()
    )
