"""The minutes between any points of a town, by one mode."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

from labkit.core.errors import LabError, quote, suggest
from labkit.importing.files import PathLike
from labkit.town.data import TownData
from labkit.town.definitions.hours import DAYS
from labkit.town.files.layers import place_file
from labkit.town.files.outlets import sheets_in
from labkit.town.files.tables import MAX_BYTES, POSITION, Field, Format, identifier, plainly
from labkit.town.map.geometry import Floats, Point, Points, in_space
from labkit.town.transit.router import Router
from labkit.town.transit.timetable import DAY_SECONDS
from labkit.town.travel.minutes import minutes_of
from labkit.town.travel.networks import ROUTED, Mode
from labkit.town.travel.routes import FURTHEST_OUTLET_METRES, swap_hint

MODES = {mode.name.lower(): mode for mode in (*ROUTED, Mode.BUS)}
MAX_POINTS, MAX_PAIRS = 100_000, 10_000_000
TO_A_STOP_METRES, OFF_THE_MAP_METRES = 2_000, 2_000
_ID = Field(str, plainly(identifier), ("name", "outlet_id", "household_id"))
POINT_TABLE = Format("points", {"id": _ID, **POSITION}, ("id", "lat", "lon"), MAX_POINTS)

Places = pl.DataFrame | PathLike | Iterable[Point]


def read_time(at: object) -> int:
    """The seconds from Monday 00:00 of a time such as ``Mo 14:00``."""
    found = re.fullmatch(
        r"([a-z]{2,9})\.?,? *([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", str(at).strip().lower()
    )
    days = [number for number, day in enumerate(DAYS) if found and day.lower().startswith(found[1])]
    if not (found and days):
        raise LabError(
            f'The time of departure is a day and a time, such as "Mo 14:00", not {quote(at)}.'
        )
    return days[0] * DAY_SECONDS + 3600 * int(found[2]) + 60 * int(found[3]) + int(found[4] or 0)


def points_in(given: Places, what: str, encoding: str | None = None) -> pl.DataFrame:
    """With the columns ``id``, ``lat`` and ``lon``. Bare pairs are numbered from 1."""
    if isinstance(given, str | os.PathLike):
        file = place_file(given, max_bytes=MAX_BYTES).with_encoding(encoding, "--encoding cp1251")
        frame, what = (
            POINT_TABLE.read(sheets_in(file, POINT_TABLE, []), file.name, {}).frame,
            file.name,
        )
    else:
        try:
            if hasattr(given, "columns"):
                table: Any = given
                frame = pl.DataFrame({n: list(table[n]) for n in POINT_TABLE.fields}, strict=False)
            else:
                frame = pl.DataFrame(
                    np.array(list(given), float), [*POSITION], orient="row"
                ).with_row_index("id", 1)
            frame = frame.cast({"id": pl.String, "lat": pl.Float64, "lon": pl.Float64})
        except (LookupError, TypeError, ValueError, pl.exceptions.PolarsError):
            raise LabError(
                f"{what} are a file or a frame with id, lat and lon, or (lat, lon) pairs."
            ) from None
    if not 0 < frame.height <= MAX_POINTS:
        raise LabError(f"{what}: give from 1 to {MAX_POINTS:,} points.")
    is_whole = pl.all_horizontal(
        pl.col("id").is_not_null(), pl.col(*POSITION).abs() <= 180
    ).fill_null(value=False)
    for faulty, fault in (
        (~is_whole, "lacks its ID or its position in degrees"),
        (pl.col("id").is_duplicated(), "is there twice"),
    ):
        for name in frame.filter(faulty)["id"][:1]:
            raise LabError(f"{what}: the point {quote(name)} {fault}.")
    return frame


def _are_on_the_map(place: TownData, points: Points, what: str) -> np.ndarray:
    streets = place.routes.networks[Mode.WALK]
    metres = streets.straight_metres(points)
    if (metres > FURTHEST_OUTLET_METRES).all():
        raise LabError(
            f"{what} are far from the map. {swap_hint(streets, points, OFF_THE_MAP_METRES)}"
        )
    return metres <= OFF_THE_MAP_METRES


def minutes_by_bus(
    router: Router,
    starts: Points,
    ends: Points,
    times: Sequence[int],
    is_walkable: np.ndarray | bool = True,
) -> Floats:
    """Indexed by time, start and end. The streets are searched only as far as a walk could win."""
    access = router.walks(starts, TO_A_STOP_METRES)
    egress = access if np.array_equal(starts, ends) else router.walks(ends, TO_A_STOP_METRES)
    seconds = router.seconds(access, egress, times)
    slowest = seconds.max(axis=0) / router.seconds_a_metre
    could_win = is_walkable & (cdist(in_space(starts), in_space(ends)) < slowest)
    walks = router.streets.between(starts, ends, np.where(could_win, slowest, 0))
    return np.asarray(
        np.minimum(seconds, np.where(could_win, walks * router.seconds_a_metre, np.inf)) / 60
    )


def travel_times(
    place: TownData,
    origins: Places,
    destinations: Places,
    mode: str,
    at: str | None,
    encoding: str | None = None,
) -> pl.DataFrame:
    if not isinstance(mode, str) or mode not in MODES:
        raise LabError(f"There is no mode {quote(mode)}. {suggest(str(mode), MODES)}")
    way, own = MODES[mode], place.settings.assumptions
    if way is Mode.BUS and not place.buses:
        raise LabError(f"{place.name} has no bus timetable. Give one when you import it.")
    if way is Mode.BUS and at is None:
        raise LabError('By bus, give the time of departure, such as "Mo 14:00".')
    time, names = 0 if at is None else read_time(at), ("The origins", "The destinations")
    sides = [
        points_in(each, name, encoding)
        for each, name in zip((origins, destinations), names, strict=True)
    ]
    if sides[0].height * sides[1].height > MAX_PAIRS:
        raise LabError(f"That makes more pairs than the limit of {MAX_PAIRS:,}.")
    starts, ends = points = [each.select(*POSITION).to_numpy() for each in sides]
    are_on_the_map = np.logical_and.outer(
        *(_are_on_the_map(place, *each) for each in zip(points, names, strict=True))
    )
    if way is Mode.BUS:
        router = Router(place.buses, place.routes, Mode.WALK, own)
        minutes = minutes_by_bus(router, starts, ends, [time], are_on_the_map)[0]
    else:
        costs = place.routes.networks[way].between(starts, ends)
        minutes = np.where(are_on_the_map, minutes_of(costs, way, own), np.inf)
    pairs = (
        sides[0]
        .select(from_id="id")
        .join(sides[1].select(to_id="id"), how="cross", maintain_order="left_right")
    )
    found = pl.Series("minutes", minutes.ravel().round(2))
    return pairs.with_columns(pl.when(found.is_finite()).then(found))
