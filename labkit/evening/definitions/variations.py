"""Change any field of a design, a service or the scenario by its dotted name."""

from collections.abc import Mapping
from typing import Any

from labkit.core.dotted import nested, value_at
from labkit.core.errors import InputError, LabError, quote, suggest
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.overlay import overlay
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup

_ROOTS = [*Design.model_fields, "scenario"]


def read(setup: Setup, name: str) -> Any:  # noqa: ANN401
    """The value that ``varied`` would change by this name, or None."""
    root, *path = name.split(".")
    if root != "services" or not (path and path[0].isdecimal()):
        return value_at(setup if root == "scenario" else setup.design, name)
    placed = next((each for each in setup.placed if each.room == int(path[0])), None)
    if len(path) == 1:
        return placed.service.id if placed else False
    return placed and (placed.size if path[1] == "size" else value_at(placed.service, path[1]))


def varied(services: Mapping[str, Service], base: Setup, changes: Mapping[str, Any]) -> Setup:
    """Apply changes by dotted name, such as ``footpath`` or ``scenario.shops.grocer.close``."""
    design, scenario_changes = base.design, dict[str, Any]()
    # Shorter names first, so that a service is placed before its fields are set.
    for name, value in sorted(changes.items(), key=lambda change: change[0].count(".")):
        root, *path = name.split(".")
        if root == "scenario" and path:
            scenario_changes[name] = value
        elif root == "services" and path and path[0].isdecimal():
            design = _vary_room(services, design, name, value, changes)
        elif root in Design.model_fields and root != "services" and not path:
            design = design.replace(**{root: value})
        else:
            hint = "Write it like services.1 or scenario.funds.shared_cents."
            raise InputError(
                name, f"is not a known field. {hint if root in _ROOTS else suggest(root, _ROOTS)}"
            )
    scenario = base.scenario
    if scenario_changes:
        scenario = overlay(scenario, nested(scenario_changes)["scenario"], source="scenario")
    return base.replace(design=design, scenario=scenario)


def _vary_room(
    services: Mapping[str, Service],
    design: Design,
    name: str,
    value: object,
    changes: Mapping[str, Any],
) -> Design:
    _, number, *path = name.split(".")
    room, field = int(number), ".".join(path)
    if not field:
        if value and (not isinstance(value, str) or value not in services):
            raise LabError(
                f"{name}: there is no service {quote(value)}. {suggest(str(value), services)}"
            )
        return design.clear(room).place(room, services[str(value)]) if value else design.clear(room)

    known = [*Service.model_fields, "size"]
    if field not in known:
        raise InputError(name, f"is not a known field. {suggest(field, known)}")
    placement = design.services.get(room)
    if placement is None or not isinstance(placement.service, Service):
        if f"services.{number}" in changes:
            return design  # in this design the room is empty
        raise LabError(f'{name}: nothing is in room {room}. Add "services.{room}" = [its ID].')
    if field == "size" or (field == "staff" and isinstance(value, str)):
        return design.clear(room).place(room, placement.replace(**{field: value}))
    # Change a service's fields together, since one may be valid only with another's new value.
    prefix = f"services.{number}."
    fields = {
        key.removeprefix(prefix): each
        for key, each in changes.items()
        if key.startswith(prefix)
        and key != f"{prefix}size"
        and not (key == f"{prefix}staff" and isinstance(each, str))
    }
    return design.redefine(room, placement.service.replace(**fields))
