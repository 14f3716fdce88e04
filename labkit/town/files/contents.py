"""The files that make up a town, whether they lie in a folder or in a zip."""

import io
from collections.abc import Callable

import numpy as np
import polars as pl

from labkit.core.errors import InputError, LabError
from labkit.experiments.sweeps.folder import UNREADABLE
from labkit.importing.files import File
from labkit.storage.exports import as_csv, as_parquet
from labkit.town.files.assembling import FORMATS, Assembly, read_tables
from labkit.town.files.outlets import outlets_frame
from labkit.town.files.settings import parse_settings, settings_text
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.extract import Map
from labkit.town.map.streets import Streets
from labkit.town.map.tags import Passage
from labkit.town.place import Place

SETTINGS = "town.toml"
_MAP_COLUMNS = {
    "nodes": ("lat", "lon"),
    "streets": ("start", "end", "metres", "highway", "name", *Passage._fields),
    "buildings": ("id", "lat", "lon", "homes", "is_flats", "is_plain", "lats", "lons"),
    "scenery": ("kind", "name", "lats", "lons"),
}

Find = Callable[[str], File | None]  # a town's file by its name, if it is there


def files_of(place: Place) -> dict[str, bytes]:
    outlets = outlets_frame(place.shops, place.settings.assumptions)
    people = place.people.with_columns(
        pl.col("wheelchair").replace_strict({True: "yes", False: "no"}),
        pl.col("away").replace("", "home"),
    )
    named = zip(FORMATS, (outlets, place.households, people), strict=True)
    tables = {f"{name}.csv": as_csv(table) for name, table in named}
    for name in (name for name, data in tables.items() if len(data) > MAX_BYTES):
        raise LabError(f"{name} would be too large to read again. Remove unneeded columns.")
    streets = place.map.streets
    frames = (streets.nodes, streets.segments, place.map.buildings, place.map.scenery)
    return {
        **tables,
        **{f"{n}.parquet": as_parquet(each) for n, each in zip(_MAP_COLUMNS, frames, strict=True)},
        SETTINGS: settings_text(place.settings).encode(),  # last, since it marks a whole town
    }


def _frame_in(file: File, name: str) -> pl.DataFrame:
    try:
        return pl.read_parquet(io.BytesIO(file.data), columns=list(_MAP_COLUMNS[name]))
    except UNREADABLE:
        raise InputError(
            file.name, "is damaged. Import the map again, and copy it from there."
        ) from None


def place_in(find: Find, source: str, encoding: str | None = None) -> Place:
    def require(name: str) -> File:
        if (file := find(name)) is None:
            raise InputError(
                source, f"has no {name}. Import the map again, and copy it from there."
            )
        return file

    settings, notes = parse_settings(require(SETTINGS))
    frames = (_frame_in(require(f"{name}.parquet"), name) for name in _MAP_COLUMNS)
    nodes, segments, buildings, scenery = frames
    ends = segments.select("start", "end").to_numpy()
    if not (ends.size and np.isin(ends, np.arange(nodes.height)).all()):
        raise InputError(source, "has streets and nodes from different maps. Import it again.")
    found = {n: find(f"{n}.csv") if n == "people" else require(f"{n}.csv") for n in FORMATS}
    files = {n: e.with_encoding(encoding, "--encoding cp1251") for n, e in found.items() if e}
    tables = read_tables(files, {}, notes, are_ours=True)
    town_map = Map(Streets(nodes, segments), buildings, scenery)
    return Assembly(settings, town_map, tables, notes).place()
