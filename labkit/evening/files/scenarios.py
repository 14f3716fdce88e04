"""Scenario files: TOML or JSON that states only what differs from a shipped scenario."""

import json
from collections.abc import Iterator

from pydantic import BaseModel

from labkit.core.errors import InputError, quote, suggest
from labkit.core.units import clock
from labkit.core.validation import unit_of
from labkit.evening.definitions.content import DEFAULT_SCENARIO, Content
from labkit.evening.definitions.overlay import growing, overlay
from labkit.evening.definitions.scenario import Scenario
from labkit.importing.documents import MEGABYTE, find_json, parse_toml, unfenced
from labkit.importing.files import File, PathLike, warn


def read_scenario(path: PathLike, *, encoding: str | None = None) -> Scenario:
    """Read a scenario file."""
    file = File.read(path, max_bytes=MEGABYTE).with_encoding(encoding)
    scenario = parse_scenario(file)
    warn(file.name, file.encoding_doubts())
    return scenario


def parse_scenario(file: File) -> Scenario:
    text = unfenced(file.text(max_bytes=MEGABYTE))
    is_json = file.name.lower().endswith(".json") or text.lstrip().startswith("{")
    changes = (
        find_json(text, file.name, Scenario.model_fields)
        if is_json
        else parse_toml(text, file.name)
    )
    if not isinstance(changes, dict) or not changes:
        raise InputError(file.name, "states nothing about a scenario. Start from the template.")
    version, scenarios = changes.get("version"), Content.shipped().scenarios
    if isinstance(version, int) and version > 1:
        raise InputError(file.name, f"is of version {quote(version)}, which needs a newer labkit.")
    base = changes.pop("base", DEFAULT_SCENARIO)
    if not isinstance(base, str) or base not in scenarios:
        raise InputError(
            file.name, f"base: there is no {quote(base)}. {suggest(str(base), scenarios)}"
        )
    return overlay(
        scenarios[base], {"name": "Your own place", "description": ""} | changes, source=file.name
    )


def scenario_file(scenario: Scenario) -> File:
    """A template that reads back as this very scenario."""
    shipped = Content.shipped().scenarios
    base = next((key for key in shipped if shipped[key].layout == scenario.layout), None)
    loose = {".".join(path) for path in growing(scenario)} - set(scenario.fixed)
    standard = shipped[base or DEFAULT_SCENARIO]
    lines = [
        "# Keep only the lines that you change; the rest comes from the base.",
        "# Money is in cents. A figure that is commented out grows with the number of residents.",
        f"base = {_toml(base or DEFAULT_SCENARIO)}",
        *_fields(scenario, "", loose),
    ]
    for name, group in scenario:
        if name == "shops":
            gone = [f"{_toml(key)} = false" for key in standard.shops if key not in group]
            lines += [
                "",
                "[shops]",
                "# Add a table for a shop of your own; market = false removes one.",
                *gone,
            ]
            for key, shop in group.items():
                header = key if key.isascii() and key.isidentifier() else _toml(key)
                lines += ["", f"[shops.{header}]", *_fields(shop, f"shops.{key}.", loose)]
        elif isinstance(group, BaseModel) and not (name == "layout" and base):
            lines += ["", f"[{name}]", *_fields(group, f"{name}.", loose)]
    return File("scenario.toml", "\n".join([*lines, ""]).encode())


def _fields(model: BaseModel, prefix: str, loose: set[str]) -> Iterator[str]:
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if name not in ("shops", "fixed") and not isinstance(value, BaseModel):
            shown = _toml(clock(value) if unit_of(field) == "clock" else value)
            note = f"  # {field.description}" if field.description else ""
            yield f"{'# ' if prefix + name in loose else ''}{name} = {shown}{note}"


def _toml(value: object) -> str:
    """TOML writes text, numbers and lists as JSON does."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)
