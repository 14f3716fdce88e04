"""Lists of outlets or of sites, as CSV, xlsx or GeoJSON."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from labkit.core.errors import InputError, quote, suggest
from labkit.core.units import counted, listed, parse_money
from labkit.importing.columns import plain
from labkit.importing.documents import parse_json
from labkit.importing.files import File
from labkit.importing.rows import MAX_COLUMNS, Row, tidy
from labkit.importing.sheets import Sheet
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.hours import read_hours
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.definitions.services import services
from labkit.town.definitions.settings import MAX_OUTLETS
from labkit.town.files.tables import (
    MAX_BYTES,
    POSITION,
    TEXT,
    Field,
    Format,
    Table,
    counts,
    identifier,
    plainly,
    without_currency,
)
from labkit.town.map.geometry import middle
from labkit.town.map.tags import OUTLET_KEYS, outlet_kind

_OTHER_NAMES = {
    "convenience": ("corner shop", "corner store", "grocery", "grocer", "grocery store"),
    "market": ("marketplace", "farmers market", "street market"),
    "food_bank": ("food pantry", "pantry"),
    "lockers": ("locker",),
}
_LIMITS = ("portions_a_day", "orders_a_day", "places", "weekly_limit")
_ASSUMABLE = ("hours", "price_cents")


def _kind(cell: str) -> str:
    for kind, terms in services().items():
        if plain(cell) in map(plain, (kind, terms.name or "", *_OTHER_NAMES.get(kind, ()))):
            return kind
    raise ValueError(f"is not a kind of outlet. {suggest(cell, services())}")


def _source(cell: str) -> str:
    return Source.MAP if cell.casefold() == Source.MAP else Source.GIVEN


_HOURS, _CENTS = Field(str, plainly(read_hours)), Field(int, counts(10**9))
_NAME = TEXT._replace(synonyms=("outlet", "store", "store name", "shop name", "site", "title"))
OUTLET_TABLE = Format(
    "outlets",
    {
        "id": Field(str, plainly(identifier), ("outlet_id", "osm_id")),
        "name": _NAME,
        "kind": Field(str, plainly(_kind), ("type", "shop", "category", "store type")),
        **POSITION,
        "hours": _HOURS._replace(synonyms=("opening_hours", "opening times", "open")),
        "price_cents": _CENTS,
        "price": Field(int, plainly(lambda cell: parse_money(without_currency(cell), "€"))),
        **dict.fromkeys(_LIMITS, Field(int, counts(10**7))),
        "portions_a_day": Field(int, counts(10**7), ("capacity", "stock", "portions per day")),
        "group": TEXT,
        "source": Field(str, plainly(_source)),
        "assumed_hours": _HOURS,
        "assumed_price_cents": _CENTS,
    },
    required=("kind", "lat", "lon"),
    most=MAX_OUTLETS,
)
SITE_TABLE = Format("sites", {"name": _NAME, **POSITION}, required=("lat", "lon"), most=MAX_OUTLETS)


def _positions(coordinates: Any) -> Iterator[tuple[float, float]]:  # noqa: ANN401
    if isinstance(coordinates[0], list):
        for each in coordinates:
            yield from _positions(each)
    else:
        yield float(coordinates[1]), float(coordinates[0])


def _features(file: File) -> Iterator[dict[str, str]]:
    """The properties of each, as text, with its middle for a position."""
    document: Any = parse_json(file.text(max_bytes=MAX_BYTES), file.name)
    number = 0
    try:
        for feature in [document] if document["type"] == "Feature" else document["features"]:
            number += 1
            properties = {"id": feature.get("id")} | (feature.get("properties") or {})
            properties["id"] = properties.pop("@id", properties["id"])
            geometry = feature["geometry"] or {"coordinates": None}
            if geometry["coordinates"]:
                lat, lon = middle(np.array(list(_positions(geometry["coordinates"]))))
                properties |= {"lat": lat, "lon": lon}
            yield {key: tidy(str(each)) for key, each in properties.items() if each is not None}
    except (LookupError, TypeError, ValueError, AttributeError):
        where = f", at feature {number:,}" * bool(number)
        how = "Export points or polygons as a FeatureCollection."
        raise InputError(file.name, f"is not GeoJSON that can be read{where}. {how}") from None


def _without_others(features: list[dict[str, str]], notes: list[str]) -> Iterator[dict[str, str]]:
    """An export from OpenStreetMap has other shops too, and hours that its users got wrong."""
    others, bad_hours = 0, []
    for tags in features:
        if "kind" not in tags and tags.keys() & OUTLET_KEYS:
            if (kind := outlet_kind(tags)) is None:
                others += 1
                continue
            kept = {
                key: tags[key] for key in OUTLET_TABLE.fields if key in tags and key != "source"
            }
            tags = {"kind": kind, "hours": tags.get("opening_hours", "")} | kept  # noqa: PLW2901
            try:
                read_hours(tags["hours"] or "off")
            except ValueError:
                bad_hours.append(f"{quote(tags.get('name', kind))} ({quote(tags.pop('hours'))})")
        yield tags
    if others:
        notes.append(f"Left out, since they are no food outlets: {counted(others, 'feature')}.")
    if bad_hours:
        notes.append(
            f"The hours of {listed(bad_hours, 5)} cannot be read, so usual ones are assumed."
        )


def sheets_in(file: File, table: Format, notes: list[str]) -> list[Sheet]:
    """GeoJSON becomes a table with a row for each feature, so that one reader serves both."""
    if not file.name.lower().endswith("json"):
        return table.sheets(file)
    features = list(_features(file))
    features = list(_without_others(features, notes)) if table is OUTLET_TABLE else features
    keys = dict.fromkeys(["lat", "lon", *table.required, *(k for each in features for k in each)])
    header = [*keys][:MAX_COLUMNS]
    if any(plain(key) in OUTLET_TABLE.fields["kind"].synonyms for key in header):
        header = [key for key in header if key != "kind" or any(key in e for e in features)]
    rows = (Row(n, [each.get(key, "") for key in header]) for n, each in enumerate(features, 1))
    return [Sheet(file, "features", [Row(0, header), *rows], is_cut_short=False)]


def outlets_in(table: Table, id_prefix: str = "given") -> list[Outlet]:
    """A cell that still equals its ``assumed_`` one stays an assumption. Any other is known."""
    outlets, faults, seen = [], [], set()
    is_in_cents = re.search(r"(?i)\b(cents?|pence)\b", table.mapping.get("price", ""))
    for at, row in enumerate(table.frame.iter_rows(named=True)):
        if (price := row.pop("price", None)) is not None:
            row["price_cents"] = round(price / 100) if is_in_cents else price
        for name in _ASSUMABLE:
            if row.pop(f"assumed_{name}", None) == row.get(name):
                row[name] = None
        known = {name: value for name, value in row.items() if value is not None}
        fields = {"id": f"{id_prefix}/{at + 1}", "source": Source.GIVEN} | known
        if fields["id"] in seen:
            faults.append((at, f"the ID {quote(fields['id'])} is used twice."))
        seen.add(fields["id"])
        try:
            outlets.append(Outlet.from_data(fields, source=table.source))
        except InputError as error:
            faults += [(at, each) for each in error.faults]
    table.refuse(faults)
    return outlets


def outlets_frame(outlets: tuple[Outlet, ...], assumptions: Assumptions) -> pl.DataFrame:
    def row(outlet: Outlet) -> dict[str, object]:
        usual = {"hours": outlet.filled.hours, "price_cents": outlet.filled.price(assumptions)}
        assumed = {f"assumed_{n}": usual[n] for n in _ASSUMABLE if getattr(outlet, n) is None}
        return outlet.model_dump(mode="json") | usual | assumed

    schema = {name: each.kind for name, each in OUTLET_TABLE.fields.items() if name != "price"}
    return pl.DataFrame([row(each) for each in outlets], schema)
