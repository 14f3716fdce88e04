"""The files that make up a town, whether they lie in a folder or in a zip."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import ValidationError

from labkit.core.errors import InputError, LabError
from labkit.experiments.analyses.sweep.folder import UNREADABLE
from labkit.importing.files import File
from labkit.storage.exports import as_csv, as_parquet
from labkit.storage.saves import SaveFile
from labkit.town.data import TownData
from labkit.town.definitions.calibration import Calibration
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.files.assembling import Assembly
from labkit.town.files.drawn import DRAWN, drawn_file, with_corrections
from labkit.town.files.importing import FORMATS, read_tables
from labkit.town.files.outlets import outlets_frame
from labkit.town.files.settings import parse_settings, settings_text
from labkit.town.files.tables import MAX_BYTES
from labkit.town.files.upgrades import formats_of_version_1, with_new_columns
from labkit.town.files.zones_and_buses import (
    BUS_FILES,
    ZONES_FILE,
    Find,
    buses_in,
    extra_files,
    zones_in,
)
from labkit.town.map.extract import Map
from labkit.town.map.geometry import Area
from labkit.town.map.passage import Passage
from labkit.town.map.streets import Streets

SETTINGS, LISTED, CALIBRATION = "town.toml", "listed.parquet", "calibration.json"
_MAP_COLUMNS = {
    "nodes": ("lat", "lon"),
    "streets": ("start", "end", "metres", "highway", "name", *Passage._fields),
    "buildings": ("id", "lat", "lon", "homes", "is_flats", "is_plain", "lats", "lons", "shops"),
    "scenery": ("kind", "name", "lats", "lons"),
}
FILES = (
    *(f"{e}.csv" for e in FORMATS),
    *(f"{e}.parquet" for e in _MAP_COLUMNS),
    LISTED,
    DRAWN,
    ZONES_FILE,
    *BUS_FILES.values(),
    CALIBRATION,
    SETTINGS,
)

_NO_LISTS_ID = re.compile(r"(node|way|relation|added)/\d+")


def files_of(place: TownData) -> dict[str, bytes]:
    outlets = outlets_frame(place)
    people = place.people.with_columns(
        pl.col("wheelchair").replace_strict({True: "yes", False: "no"}),
        pl.col("away").replace("", "home"),
    )
    own = place.own_columns
    if "outlets" in own:
        outlets = outlets.join(own["outlets"], "id", "left", maintain_order="left")
    tables = {"outlets.csv": as_csv(outlets)} | {
        f"{noun}.csv": as_csv(table.hstack(list(own.get(noun, ()))))
        for noun, table in (("households", place.households), ("people", people))
    }
    for name in (name for name, data in tables.items() if len(data) > MAX_BYTES):
        raise LabError(f"{name} would be too large to read again. Remove unneeded columns.")
    streets = place.map.streets
    frames = (streets.nodes, streets.segments, place.map.buildings, place.map.scenery)
    return {
        **tables,
        **{f"{n}.parquet": as_parquet(each) for n, each in zip(_MAP_COLUMNS, frames, strict=True)},
        **listed_file(place.listed),
        **drawn_file(place),
        **extra_files(place),
        **({CALIBRATION: place.calibration.to_json()} if place.calibration else {}),
        SETTINGS: settings_text(place.settings).encode(),  # last, since it marks a whole town
    }


def _frame_in(file: File, name: str, version: int) -> pl.DataFrame:
    try:
        frame = pl.read_parquet(io.BytesIO(file.data))
        if version == 1:
            frame = with_new_columns(frame)
        return frame.select(_MAP_COLUMNS[name])
    except UNREADABLE:
        raise InputError(
            file.name, "is damaged. Import the map again, and copy it from there."
        ) from None


def place_in(
    find: Find,
    source: str,
    encoding: str | None = None,
    area: Area | None = None,
    count: int | None = None,
    *,
    is_stored: bool = False,
) -> TownData:
    def require(name: str) -> File:
        if (file := find(name)) is None:
            raise InputError(
                source, f"has no {name}. Import the map again, and copy it from there."
            )
        return file

    settings, version, notes = parse_settings(require(SETTINGS), is_stored=is_stored)
    frames = (_frame_in(require(f"{name}.parquet"), name, version) for name in _MAP_COLUMNS)
    nodes, segments, buildings, scenery = frames
    ends = segments.select("start", "end").to_numpy()
    if not (ends.size and np.isin(ends, np.arange(nodes.height)).all()):
        raise InputError(source, "has streets and nodes from different maps. Import it again.")
    found = {n: find(f"{n}.csv") if n == "people" else require(f"{n}.csv") for n in FORMATS}
    files = {n: e.with_encoding(encoding, "--encoding cp1251") for n, e in found.items() if e}
    formats = formats_of_version_1(FORMATS, notes) if version == 1 else FORMATS
    tables = read_tables(files, {}, notes, formats=formats, is_in_a_town=True)
    tables = with_corrections(tables, find(DRAWN))
    if "people" not in tables:
        notes.append("There is no people.csv, so everybody's age and hours are drawn.")
    town_map = Map(Streets(nodes, segments), buildings, scenery)
    listed = listed_in(find(LISTED))
    assembly = Assembly(settings, town_map, tables, notes, area, count, listed=listed)
    assembly.zones, assembly.is_in_a_town = zones_in(find), True
    place = replace(assembly.place(), buses=buses_in(find, source))
    if (fitted := find(CALIBRATION)) is None:
        return place
    return replace(place, calibration=SaveFile(Path(fitted.name), Calibration).decode(fitted.data))


def listed_file(listed: Mapping[str, Outlet | None]) -> dict[str, bytes]:
    """Which outlets came from a list, so that another list can take their place."""
    mapped = [each.model_dump_json(exclude_none=True) if each else None for each in listed.values()]
    frame = pl.DataFrame({"id": list(listed), "mapped": pl.Series(mapped, dtype=pl.String)})
    return {LISTED: as_parquet(frame)} if listed else {}


def listed_in(file: File | None) -> dict[str, Outlet | None]:
    if file is None:
        return {}
    try:
        rows = pl.read_parquet(io.BytesIO(file.data), columns=["id", "mapped"]).rows()
        return {key: Outlet.model_validate_json(each) if each else None for key, each in rows}
    except (*UNREADABLE, ValidationError):
        raise InputError(
            file.name, "is damaged. The town opens without it, so delete it."
        ) from None


def without_the_list(place: TownData) -> list[Outlet]:
    """An outlet that was on the map too is again as the map has it.

    Rows that were added to ``outlets.csv`` count as part of the list.
    """

    def unlisted(outlet: Outlet) -> Outlet | None:
        is_listed = outlet.source is Source.GIVEN and not _NO_LISTS_ID.fullmatch(outlet.id)
        return place.listed.get(outlet.id, None if is_listed else outlet)

    return list(filter(None, map(unlisted, place.shops)))
