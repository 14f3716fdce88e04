"""Arguments that name either something labkit knows or a file of the user's."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from labkit.core.errors import InputError, LabError, quote

if TYPE_CHECKING:
    from labkit.core.home import Home
    from labkit.evening import Roster, Scenario, Service


def tell(source: str, notices: Iterable[str]) -> None:
    """Notices go to standard error, so that output stays fit for a pipe."""
    for notice in notices:
        typer.echo(f"{source}: {notice}", err=True)


def exists(name: str) -> bool:
    try:
        return Path(name).exists()
    except (OSError, ValueError):
        return False


def _is_file(name: str, known: Iterable[str]) -> bool:
    return name not in known and (exists(name) or re.search(r"[./\\]", name) is not None)


def service_named(name: str, home: "Home") -> "Service":
    """By ID, or from a pack or a JSON file."""
    from labkit.evening import Content
    from labkit.evening.files.packs import only_service, open_pack, read_definitions
    from labkit.evening.library import Library
    from labkit.evening.pack import Pack

    content = Content.shipped()
    if not _is_file(name, content.services):
        return content.services.get(name) or Content.load(home).service(name)
    definitions, notices = read_definitions(open_pack(name))
    tell(name, notices)
    if isinstance(definitions, Pack):
        Library(home, content.packs).require_dependencies(definitions, source=name)
    return only_service(definitions, name)


def scenario_named(name: str) -> "Scenario":
    from labkit.evening import Content, read_scenario

    content = Content.shipped()
    return read_scenario(name) if _is_file(name, content.scenarios) else content.scenario(name)


def residents_in(name: str, mappings: Iterable[str]) -> "Roster":
    from labkit.core.files import File
    from labkit.core.sheets import MOST_TABLE_BYTES
    from labkit.evening.files.residents import REQUIRED, find_resident_columns, parse_residents

    chosen = {}
    for mapping in mappings:
        field, equals, header = mapping.partition("=")
        if not equals:
            raise LabError(f"--column {quote(mapping)}: write it like --column work_end=Finish.")
        chosen[field.strip()] = header.strip() or None
    file = File.read(name, most_bytes=MOST_TABLE_BYTES)
    columns = find_resident_columns(file, chosen)
    if faults := list(columns.faults(REQUIRED)):
        raise InputError(name, *(f"{each} To map: --column 'FIELD=HEADER'" for each in faults))
    reading = parse_residents(columns, name)
    tell(name, reading.notices)
    return reading.roster
