"""Read and write ``town.toml``."""

from hashlib import sha256
from pathlib import PurePath
from typing import Any

import tomlkit

from labkit.core.errors import InputError
from labkit.importing.documents import parse_document
from labkit.importing.files import File
from labkit.storage.saves import Saved
from labkit.town.definitions.assumptions import Assumptions, Shares, usual_ranges
from labkit.town.definitions.settings import Settings
from labkit.town.map.extract import CREDIT

_ASSUMPTIONS = """How households behave, and what things cost. Money is in cents.
Low and high are the plausible range, from which a site search draws.
A bare number, such as walking_kmh = 4.5, is taken as certain."""
_SHARES = """Used for the empty cells of households.csv and people.csv.
After a change here, empty the cells that are to be drawn again."""


class _SavedTown(Saved, Settings):
    FORMAT = "labkit.town"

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

    for key, heading in (("assumptions", _ASSUMPTIONS), ("shares", _SHARES)):
        table, values = tomlkit.table(), getattr(settings, key)
        for line in heading.splitlines():
            table.add(tomlkit.comment(line))
        for name, field in type(values).model_fields.items():
            entry = getattr(values, name)
            if key == "assumptions" and name in settings.ranges:
                low, high = settings.ranges[name]
                (entry := tomlkit.inline_table()).update(
                    value=getattr(values, name), low=low, high=high
                )
            table.add(tomlkit.nl()).add(tomlkit.comment(f"{field.title}. {field.description}"))
            table.add(name, entry)
        document[key] = table
    return tomlkit.dumps(document)


def _split(assumptions: dict[str, Any], source: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Values, and ranges. An assumption that is not mentioned keeps its usual range."""
    values, ranges = {}, {n: ends for n, ends in usual_ranges().items() if n not in assumptions}
    for name, entry in assumptions.items():
        if isinstance(entry, dict) and entry.keys() != {"value", "low", "high"}:
            raise InputError(
                source, f"assumptions.{name}: give value, low and high, or one number."
            )
        values[name] = entry["value"] if isinstance(entry, dict) else entry
        if isinstance(entry, dict):
            ends = [
                getattr(Assumptions.from_data({name: entry[end]}, source=source), name)
                for end in ("low", "high")
            ]
            if ends[0] > ends[1]:
                raise InputError(source, f"assumptions.{name}: low is above high. Exchange them.")
            ranges[name] = ends[0], ends[1]
    return values, ranges


def parse_settings(file: File) -> tuple[Settings, list[str]]:
    """Also returns notes."""
    fields: Any = parse_document(file.data, file.name, file.encoding)
    path = PurePath(file.name)
    if isinstance(assumptions := fields.get("assumptions", {}), dict):
        fields["assumptions"], fields["ranges"] = _split(assumptions, str(path))
    saved = _SavedTown.from_any_version(fields, source=str(path))
    ranges, notes = {}, []
    for name, value in saved.assumptions:
        low, high = saved.ranges.get(name, (value, value))
        if not low <= value <= high:
            notes.append(
                f"{path.name}: {name} lies outside its range, which is widened to hold it."
            )
        if (ends := (min(low, value), max(high, value))) != (value, value):
            ranges[name] = ends
    if saved.drawn_from not in ("", _digest(saved.shares)):
        notes.append(
            f"{path.name}: the shares have changed, but the tables keep what was drawn before. "
            "Empty the cells that are to be drawn again. For new sizes, delete people.csv too."
        )
    known = {name: getattr(saved, name) for name in Settings.model_fields}
    return Settings.from_data(known | {"ranges": ranges}, source=str(path)), notes
