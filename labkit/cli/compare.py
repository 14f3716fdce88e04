"""``labkit compare``: a design against the original arrangement."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from labkit.core.errors import LabError, quote

if TYPE_CHECKING:
    from labkit.evening import Comparison, Design


def compare(
    footpath: Annotated[bool, typer.Option("--footpath", help="Build the footpath.")] = False,
    late_hours: Annotated[
        bool, typer.Option("--late-hours", help="Keep the grocer open later.")
    ] = False,
    service: Annotated[
        list[str] | None,
        typer.Option(metavar="ID[@ROOM]", help="Place a service; by default in a free room."),
    ] = None,
    disconnect: Annotated[
        list[str] | None, typer.Option(metavar="water|power|sewage", help="Cut off a utility.")
    ] = None,
    no_collection: Annotated[
        bool, typer.Option("--no-collection", help="Do not have the bins emptied.")
    ] = False,
    scenario: Annotated[str, typer.Option(metavar="ID", help="courtyard or street.")] = "courtyard",
    seed: Annotated[int, typer.Option(metavar="N", help="Decides ties in queues.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Play an evening with and without a design, and print who gains and who loses."""
    from labkit import evening

    design = evening.Design.from_data(
        {
            "footpath": footpath,
            "late_hours": late_hours,
            "disconnect": disconnect or [],
            "collection": not no_collection,
        },
        source="the options",
    )
    result = evening.compare(_with_services(design, service or []), scenario=scenario, seed=seed)
    typer.echo(json.dumps(result.to_dict(), indent=2) if as_json else _as_text(result))


def _with_services(design: "Design", options: list[str]) -> "Design":
    """Fill the rooms that were named, then give each other service the first free room."""
    requests = [_split_room(option) for option in options]
    for what, room in sorted(requests, key=lambda request: request[1] is None):
        free = next(n for n in range(1, len(requests) + 1) if n not in design.services)
        design = design.place(room or free, what)
    return design


def _split_room(option: str) -> tuple[str, int | None]:
    what, at, room = option.rpartition("@")
    if not at:
        return option, None
    if not (room.isdecimal() and len(room) < 10 and int(room) > 0):
        raise LabError(f"--service {quote(option)}: {quote(room)} is not a room. Use 1, 2, 3...")
    return what, int(room)


def _as_text(result: "Comparison") -> str:
    from labkit.evening.comparison import runs_of
    from labkit.evening.measures import caveats
    from labkit.evening.summary import residents_table

    original, changed = runs_of(result)
    notes = "\n".join(caveats(changed.setup.scenario))
    return f"{result}\n\n{residents_table(original, changed).as_text()}\n\n{notes}"
