"""Read and write ``town.toml``."""

from functools import cache
from hashlib import sha256
from pathlib import PurePath
from typing import Any

import tomlkit
from pydantic import create_model

from labkit.core.errors import InputError
from labkit.core.validated_record import ValidatedRecord
from labkit.importing.documents import parse_document
from labkit.importing.files import File
from labkit.storage.saves import Saved
from labkit.town.definitions.assumptions import Assumptions, Shares, without_contradictions
from labkit.town.definitions.ranges import (
    FIELDS,
    Ranges,
    fitted_ranges,
    moved_ranges,
    usual_ranges,
    usual_values,
)
from labkit.town.definitions.settings import Settings
from labkit.town.definitions.upgrades import with_new_defaults
from labkit.town.map.extract import CREDIT

_ASSUMPTIONS = """How households behave, and what things cost. Money is in cents.
Low and high are the plausible range, from which each world draws. If you change only the value,
the range moves with it. A bare number, such as walking_kmh = 4.5, is taken as certain."""
_SHARES = """Each world draws the assumed cells of households.csv and people.csv from these.
The tables keep what was drawn first. To draw a cell there again, empty it."""
_PARTS: dict[str, type[Assumptions | Shares]] = {"assumptions": Assumptions, "shares": Shares}


class _SavedTown(Saved, Settings):
    FORMAT = "labkit.town"
    UPGRADES = (dict,)  # version 2 changed the other files: see `upgrades.py`

    drawn_from: str = ""  # a digest of the shares that filled the tables


def _digest(shares: Shares) -> str:
    return sha256(shares.model_dump_json().encode()).hexdigest()[:8]


def settings_text(settings: Settings) -> str:
    document = tomlkit.document().add(tomlkit.comment(CREDIT))
    document["version"] = _SavedTown.format_version()
    for name, field in Settings.model_fields.items():
        if isinstance(value := getattr(settings, name), str | int | float):
            item = tomlkit.item(value)
            document[name] = item.comment(field.description) if field.description else item
    document["drawn_from"] = tomlkit.item(_digest(settings.shares)).comment("Leave this as it is.")

    usual = usual_values(settings.money_scale)
    for key, heading in (("assumptions", _ASSUMPTIONS), ("shares", _SHARES)):
        table, values = tomlkit.table(), getattr(settings, key)
        for line in heading.splitlines():
            table.add(tomlkit.comment(line))
        for name, field in type(values).model_fields.items():
            entry = value = getattr(values, name)
            if ends := settings.ranges.get(name):
                (entry := tomlkit.inline_table()).update(value=value, low=ends[0], high=ends[1])
                if value != usual[name] and ends == _usual_range(name, value, settings.money_scale):
                    entry["range_for"] = value
            table.add(tomlkit.nl()).add(tomlkit.comment(f"{field.title}. {field.description}"))
            table.add(name, entry)
        document[key] = table
    return tomlkit.dumps(document)


def _usual_range(name: str, value: float, money_scale: float) -> tuple[float, float]:
    """Once it has moved to this value."""
    ranges = moved_ranges(usual_ranges(money_scale), usual_values(money_scale), {name: value})
    return ranges.get(name, (value, value))


@cache
def _alone(name: str) -> type[ValidatedRecord]:
    """For checking one number, since the end of a range need not agree with the others."""
    field: dict[str, Any] = {name: (FIELDS[name].annotation, FIELDS[name])}
    return create_model(name, __base__=ValidatedRecord, **field)


def _split(
    part: str, entries: dict[str, Any], scale: float, source: str
) -> tuple[dict[str, Any], Ranges]:
    """Values, and ranges. What is not mentioned is as usual, and a range that was left moves."""
    known, usual = _PARTS[part].model_fields, usual_values(scale)
    values: dict[str, Any] = {name: usual[name] for name in known} | entries
    ranges = {n: ends for n, ends in usual_ranges(scale).items() if n in known and n not in entries}
    for name, entry in entries.items():
        if not isinstance(entry, dict) or name not in known:
            continue
        if entry.keys() - {"range_for"} not in ({"value"}, {"value", "low", "high"}):
            raise InputError(source, f"{part}.{name}: give value, low and high, or one number.")
        given = {
            key: getattr(_alone(name).from_data({name: each}, source=source), name)
            for key, each in entry.items()
        }
        values[name], before = given["value"], given.get("range_for", usual[name])
        ranges[name] = given.get("low", 0), given.get("high", 0)
        if "low" not in given or ranges[name] == _usual_range(name, before, scale):
            ranges[name] = _usual_range(name, values[name], scale)
        elif given["low"] > given["high"]:
            raise InputError(source, f"{part}.{name}: low is above high. Exchange them.")
    return values, ranges


def parse_settings(file: File, *, is_stored: bool = False) -> tuple[Settings, int, list[str]]:
    """Also returns its format version, and notes.

    A town that ``is_stored`` with somebody's work opens in any case.
    """
    fields: Any = parse_document(file.data, file.name, file.encoding)
    path = PurePath(file.name)
    if "drawn_from" in fields and "shares" not in fields:
        how = "If it is whole, end it with the line [shares]."
        raise InputError(str(path), f"seems to be cut short, since it has no shares. {how}")
    version, notes = fields.get("version"), list[str]()
    if version == 1:
        notes += (f"{path.name}: {each}" for each in with_new_defaults(fields))
    given = {"name": "Any", "money_scale": fields.get("money_scale", 1)}
    scale, fields["ranges"] = Settings.from_data(given, source=str(path)).money_scale, {}
    for part in _PARTS:
        if isinstance(entries := fields.get(part, {}), dict):
            fields[part], own = _split(part, entries, scale, str(path))
            fields["ranges"] |= own
    if is_stored:
        fields["assumptions"] = without_contradictions(fields["assumptions"])
        shares = fields["shares"]
        if shares["late_shift"] + shares["night_shift"] > 1:  # the night shift is drawn first
            shares["late_shift"] = 1 - shares["night_shift"]
    saved = _SavedTown.from_any_version(fields, source=str(path))
    ranges = fitted_ranges(saved.assumptions, saved.shares, saved.ranges)
    for name, (low, high) in saved.ranges.items():
        value = saved.values[name]
        if not low <= value <= high:
            notes.append(
                f"{path.name}: {name} lies outside its range, which is widened to hold it."
            )
        elif ranges.get(name, (value, value)) != (low, high):
            notes.append(
                f"{path.name}: the range of {name} is narrowed, so that no draw from it "
                "contradicts another assumption."
            )
    if version != 1 and saved.drawn_from not in ("", _digest(saved.shares)):
        notes.append(
            f"{path.name}: the shares have changed. The worlds use them, but the tables "
            "keep what was drawn before. Empty the cells that are to be drawn again. For new "
            "sizes, delete people.csv too."
        )
    known = {name: getattr(saved, name) for name in Settings.model_fields}
    return Settings.from_data(known | {"ranges": ranges}, source=str(path)), version, notes
