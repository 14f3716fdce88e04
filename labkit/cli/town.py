"""``labkit town``: import a real place, and ask who eats there."""

import json
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

import typer

from labkit.cli.following import command_line, shown_at_the_pet
from labkit.cli.inputs import Encoding, chosen_columns, tell
from labkit.core.errors import LabError

if TYPE_CHECKING:
    from labkit.town import Access, Comparison, Sites, Town

app = typer.Typer(help="A week of food access in a real place.", no_args_is_help=True)

Folder = Annotated[str, typer.Argument(metavar="TOWN", help='A town\'s folder, or "example".')]
Table = Annotated[Path | None, typer.Option(metavar="FILE", help="CSV or xlsx.")]
Places = Annotated[Path | None, typer.Option(metavar="FILE", help="CSV, xlsx or GeoJSON.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write .csv, .parquet or .geojson.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML page.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
By = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Group by a column of households.")
]
Seed = Annotated[int, typer.Option(metavar="N", help="Decides the luck.")]
Runs = Annotated[int, typer.Option(metavar="N", help="How many weeks to play for each design.")]


def _opened(folder: str, encoding: str | None, out: Path | None, report: Path | None) -> "Town":
    from labkit.town import Town
    from labkit.town.files.results import check_destination

    if out:
        check_destination(out)
    if report and not report.parent.is_dir():
        raise LabError(f"{report}: the folder {report.parent} is not there.")
    town = Town.load(folder, encoding=encoding)
    tell(folder, town.notices)
    return town


@contextmanager
def _on_every_core(noun: str) -> Iterator[Executor]:
    """Threads will do, since the compiled rules let go of Python's lock."""
    from labkit.experiments.workers.machine import usable_cores

    with shown_at_the_pet(noun), ThreadPoolExecutor(min(usable_cores(), 4)) as threads:
        yield threads


def _give(
    result: "Access | Comparison | Sites", out: Path | None, report: Path | None, *, as_json: bool
) -> None:
    typer.echo(json.dumps(result.to_dict(), indent=2) if as_json else repr(result))
    if out:
        result.write(out)
    if report:
        resolve_name(result.PRESENTER)(result).write(report, command_line())
    for path in filter(None, (out, report)):
        typer.echo(f"Wrote {path}", err=True)


@app.command("import")
def import_map(
    map_file: Annotated[
        Path, typer.Argument(metavar="MAP", help="An .osm, .osm.pbf or .osm.bz2 file.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the town.")],
    area: Annotated[
        str | None, typer.Option(metavar="W,S,E,N", help="Take homes only from here.")
    ] = None,
    outlets: Places = None,
    households: Table = None,
    people: Table = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADER", help="Say which column holds a field."),
    ] = None,
    count: Annotated[
        int | None, typer.Option(metavar="HOUSEHOLDS", help="How many to have, sampled by weight.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides what is drawn.")] = 0,
    encoding: Encoding = None,
) -> None:
    """Make a town from an OpenStreetMap file, and from any tables that you have."""
    from labkit.town import Town
    from labkit.town.files.folder import require_free

    require_free(out)
    town = Town.from_osm(
        map_file,
        area=area,
        outlets=outlets,
        households=households,
        people=people,
        columns=chosen_columns(column or [], "size=Occupants"),
        count=count,
        seed=seed,
        encoding=encoding,
    )
    town.save(out)
    typer.echo(town)
    typer.echo(f"Wrote {out}. You can correct its tables and its town.toml.", err=True)


@app.command()
def access(
    town: Folder,
    by: By = None,
    out: Out = None,
    report: Report = None,
    as_json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Measure each household's distance from food, and the hours in which it could shop."""
    _give(_opened(town, encoding, out, report).access(by or ()), out, report, as_json=as_json)


@app.command()
def compare(
    town: Folder,
    proposal: Annotated[str, typer.Argument(metavar="PROPOSAL.toml", help='A file, or "example".')],
    runs: Runs = 100,
    seed: Seed = 0,
    by: By = None,
    why: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Also tell this household's week.")
    ] = None,
    out: Out = None,
    report: Report = None,
    as_json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Play a week with and without a proposal, and print who gains and who loses."""
    from labkit.core.shipped import shipped
    from labkit.town import Proposal, compare

    plan = Proposal.load(
        shipped("content") / "town/kitchen.toml" if proposal == "example" else proposal
    )
    place = _opened(town, encoding, out, report)
    for household in why or []:
        place.residents.row_of(household)
    with _on_every_core("comparison") as threads:
        result = compare(place, plan, runs=runs, seed=seed, by=by or (), executor=threads)
    _give(result, out, report, as_json=as_json)
    for household in why or []:
        typer.echo(f"\n{result.why(household)}", err=as_json)


@app.command()
def sites(
    town: Folder,
    service: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="Such as community_kitchen.")
    ],
    candidates: Places = None,
    runs: Runs = 60,
    draws: Annotated[
        int, typer.Option(metavar="N", help="How often to draw the assumptions.")
    ] = 40,
    seed: Seed = 0,
    out: Out = None,
    report: Report = None,
    as_json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Find where a service would help most, and how sure that is."""
    from labkit.town import best_sites

    place = _opened(town, encoding, out, report)
    with _on_every_core("site search") as threads:
        result = best_sites(
            place,
            service,
            candidates=candidates,
            runs=runs,
            draws=draws,
            seed=seed,
            executor=threads,
        )
    _give(result, out, report, as_json=as_json)
