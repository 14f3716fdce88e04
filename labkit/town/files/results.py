"""Write a table of places as CSV, Parquet or GeoJSON."""

import json
from collections.abc import Callable

import polars as pl

from labkit.core.errors import LabError
from labkit.importing.files import PathLike, as_path
from labkit.storage.atomic import write_output
from labkit.storage.exports import as_csv, as_parquet
from labkit.town.map.extract import CREDIT

SHORT_CREDIT = "© OpenStreetMap contributors"


def as_rows(frame: pl.DataFrame) -> list[dict[str, object]]:
    """JSON has no infinity, so an unknown end of an interval is null."""
    floats = pl.col(pl.Float64)
    return frame.with_columns(pl.when(floats.is_finite()).then(floats)).to_dicts()


def as_geojson(frame: pl.DataFrame) -> bytes:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": row,
        }
        for row in as_rows(frame)
    ]
    collection = {"type": "FeatureCollection", "copyright": CREDIT, "features": features}
    return json.dumps(collection, ensure_ascii=False).encode()


def _credited(encode: Callable[[pl.DataFrame], bytes]) -> Callable[[pl.DataFrame], bytes]:
    return lambda frame: encode(frame.with_columns(map_data=pl.lit(SHORT_CREDIT)))


ENCODERS = {".csv": _credited(as_csv), ".parquet": _credited(as_parquet), ".geojson": as_geojson}


def check_destination(path: PathLike) -> None:
    """So that long work is not done for nothing, and a town's own table is not replaced."""
    file = as_path(path)
    if file.suffix.lower() not in ENCODERS:
        raise LabError(f"{path}: end the name in .csv, .parquet or .geojson.")
    if not file.parent.is_dir():
        raise LabError(f"{path}: the folder {file.parent} is not there.")
    own = ("households", "people", "outlets", "nodes", "streets", "buildings", "scenery")
    if file.exists() and file.stem in own and file.with_name("town.toml").exists():
        raise LabError(f"{path} is part of a town. Choose another name.")


def write_places(frame: pl.DataFrame, path: PathLike) -> None:
    check_destination(path)
    file = as_path(path)
    write_output(file, ENCODERS[file.suffix.lower()](frame), overwrite=True)
