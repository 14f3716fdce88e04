"""A town as a folder of ordinary files."""

import io
import secrets
import shutil
from pathlib import Path

import polars as pl

from labkit.core.errors import InputError, LabError
from labkit.experiments.sweeps.folder import UNREADABLE
from labkit.importing.documents import read_bytes
from labkit.importing.files import File
from labkit.storage.atomic import write_atomically
from labkit.storage.exports import as_csv, as_parquet
from labkit.town.files.assembling import FORMATS, Assembly, read_tables
from labkit.town.files.outlets import outlets_frame
from labkit.town.files.settings import read_settings, settings_text
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.extract import Map
from labkit.town.map.osm import MAX_MAP_BYTES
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


def require_free(folder: Path) -> None:
    if (folder / SETTINGS).exists():
        raise LabError(f"{folder} already holds a town. Choose another folder, or remove that one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabError(f"{folder} is there already, and is not an empty folder. Choose another.")


def _files_of(place: Place) -> dict[str, bytes]:
    outlets = outlets_frame(place.shops, place.settings.assumptions)
    people = place.people.with_columns(
        pl.col("wheelchair").replace_strict({True: "yes", False: "no"}),
        pl.col("away").replace("", None),
    )
    tables = zip(FORMATS, (outlets, place.households, people), strict=True)
    streets = place.map.streets
    frames = (streets.nodes, streets.segments, place.map.buildings, place.map.scenery)
    return {
        **{f"{name}.csv": as_csv(table) for name, table in tables},
        **{
            f"{name}.parquet": as_parquet(each)
            for name, each in zip(_MAP_COLUMNS, frames, strict=True)
        },
        SETTINGS: settings_text(place.settings).encode(),  # last, since it marks a whole town
    }


def write_folder(place: Place, folder: Path) -> None:
    """Into a hidden folder first, so that a failure leaves no part of a town behind."""
    require_free(folder)
    files, is_there = _files_of(place), folder.exists()
    if large := [n for n, data in files.items() if n.endswith(".csv") and len(data) > MAX_BYTES]:
        raise LabError(f"{large[0]} would be too large to read again. Remove unneeded columns.")
    draft = (folder if is_there else folder.parent) / f".{secrets.token_hex(8)}.town"
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            write_atomically(draft / name, data)
        if is_there:
            for name in files:
                (draft / name).rename(folder / name)
        else:
            draft.rename(folder)
    except OSError as error:
        raise LabError(f"Could not write {folder} ({error.strerror}).") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _read_frame(folder: Path, name: str) -> pl.DataFrame:
    path = folder / f"{name}.parquet"
    data = read_bytes(path, max_bytes=10 * MAX_MAP_BYTES)
    try:
        return pl.read_parquet(io.BytesIO(data), columns=list(_MAP_COLUMNS[name]))
    except UNREADABLE:
        raise InputError(
            str(path), "is damaged. Import the map again, and copy it from there."
        ) from None


def read_folder(folder: Path, encoding: str | None = None) -> Place:
    if not (folder / SETTINGS).is_file():
        how = "Make one with `labkit town import MAP --out FOLDER`, or name `example`."
        raise InputError(str(folder), f"is not a town's folder, which has a {SETTINGS}. {how}")
    settings, notes = read_settings(folder / SETTINGS)
    nodes, segments, buildings, scenery = (_read_frame(folder, name) for name in _MAP_COLUMNS)
    if segments.select(pl.max_horizontal("start", "end").max() >= nodes.height).item():
        raise InputError(str(folder), "has streets and nodes from different maps. Import it again.")
    paths = {noun: folder / f"{noun}.csv" for noun in FORMATS}
    files = {
        noun: File.read(path, max_bytes=MAX_BYTES).with_encoding(encoding, "--encoding cp1251")
        for noun, path in paths.items()
        if noun != "people" or path.exists()
    }
    tables = read_tables(files, {}, notes, are_ours=True)
    return Assembly(
        settings, Map(Streets(nodes, segments), buildings, scenery), tables, notes
    ).place()
