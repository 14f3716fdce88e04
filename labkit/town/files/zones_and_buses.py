"""A town's zones and buses, as files of its folder."""

import io
from collections.abc import Callable

import polars as pl
import shapely

from labkit.core.errors import InputError
from labkit.experiments.analyses.sweep.folder import UNREADABLE
from labkit.importing.files import File
from labkit.storage.exports import as_parquet
from labkit.town.data import TownData
from labkit.town.files.zone_counts import LARGEST_MEAN_SIZE, LARGEST_ZONE
from labkit.town.files.zone_tables import MAX_ZONES
from labkit.town.map.zones import COUNTED, COUNTED_GROUPS, SCHEMA, Zones
from labkit.town.transit.timetable import SCHEMAS, Buses

ZONES_FILE = "zones.parquet"
BUS_FILES = {name: f"bus_{name}.parquet" for name in SCHEMAS}
DAMAGED = "is damaged. Import the map again, and copy it from there."

Find = Callable[[str], File | None]  # a town's file by its name, if it is there


def extra_files(place: TownData) -> dict[str, bytes]:
    frames = {ZONES_FILE: place.zones.frame} if place.zones else {}
    frames |= {BUS_FILES[n]: each for n, each in place.buses.frames.items() if place.buses}
    return {name: as_parquet(each) for name, each in frames.items()}


def _frame_in(file: File, schema: pl.Schema) -> pl.DataFrame:
    try:
        return pl.read_parquet(io.BytesIO(file.data)).select(*schema).cast(schema)
    except UNREADABLE:
        raise InputError(file.name, DAMAGED) from None


def zones_in(find: Find) -> Zones | None:
    if (file := find(ZONES_FILE)) is None:
        return None
    frame = _frame_in(file, SCHEMA)
    is_sound = pl.all_horizontal(
        pl.exclude(*COUNTED).is_not_null(),
        pl.col("id").is_unique(),
        pl.col("weight").is_between(1, LARGEST_ZONE),
        pl.col("households").is_between(0, LARGEST_ZONE),
        pl.col("mean_size").is_between(1, 2 * LARGEST_MEAN_SIZE),
        pl.col(*COUNTED_GROUPS).is_between(0, 1),
    )
    shapes = shapely.from_wkb(frame["shape"].to_numpy(), on_invalid="ignore")
    if not (
        0 < frame.height <= MAX_ZONES
        and frame.select(is_sound.all()).item()
        and (shapely.area(shapes) > 0).all()
    ):
        raise InputError(file.name, DAMAGED)
    return Zones(frame)


def buses_in(find: Find, source: str) -> Buses:
    files = {name: file for name, each in BUS_FILES.items() if (file := find(each))}
    for name in (each for each in BUS_FILES if files and each not in files):
        raise InputError(
            source, f"has no {BUS_FILES[name]}. Import the map again, and copy it from there."
        )
    buses = Buses.of(**{name: _frame_in(file, SCHEMAS[name]) for name, file in files.items()})
    if not buses.is_sound:
        raise InputError(source, "has a damaged timetable. Import the map and its feed again.")
    return buses
