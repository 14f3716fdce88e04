"""``labkit sweep``: try every design of a plan, and say which are worth having."""

import shlex
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from labkit.core.atomic import write_output
from labkit.core.errors import LabError
from labkit.core.home import Home


def command_line() -> str:
    return shlex.join(["labkit", *sys.argv[1:]])


def follow(steps: Iterator[tuple[int, int]], what: str) -> None:
    """Show a progress bar on standard error while work goes on."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, total=None)
        for done, total in steps:
            bar.update(task, completed=done, total=total)


@contextmanager
def shown_at_the_pet(noun: str) -> Iterator[None]:
    from labkit.presence.presence import Presence
    from labkit.presence.station import Station

    with Station(Presence(Home.default())) as station:
        work = station.presence.work
        work.begin(noun)
        try:
            yield
        except BaseException as error:
            work.end(
                noun, "stopped" if isinstance(error, KeyboardInterrupt | typer.Exit) else "failed"
            )
            raise
        work.end(noun, "finished")


def _executor(
    model: str, workers: int | None, scheduler: str | None
) -> AbstractContextManager[Executor]:
    from labkit.experiments.executors import Pool, cluster

    if scheduler is None:
        return Pool(workers)
    if workers is not None:
        raise LabError("Give --workers or --scheduler, not both.")
    return cluster(
        scheduler, send_along=sys.modules.get(model.partition(":")[0]) if ":" in model else None
    )


def sweep(
    plan: Annotated[str, typer.Argument(metavar="PLAN.toml", help='A plan, or "example".')],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the results. Run again to resume.")],
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, metavar="N", help="Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML page.")] = None,
) -> None:
    """Run many designs against the original, on the same luck, into Parquet files."""
    from labkit.catalogue import subject_of
    from labkit.core.documents import read_document
    from labkit.core.shipped import shipped
    from labkit.experiments.findings import find
    from labkit.experiments.plan import Plan
    from labkit.experiments.sweeping import run_sweep

    path = shipped("content") / "evening/plans/example.toml" if plan == "example" else Path(plan)
    checked = Plan.from_data(read_document(path), source=plan)
    subject = subject_of(checked, path.parent, Home.default())
    checked = checked.replace(
        outcome=checked.outcome or subject.outcome, cost=checked.cost or subject.cost
    )
    with shown_at_the_pet("sweep"), _executor(checked.model, workers, scheduler) as executor:
        try:
            follow(run_sweep(checked, subject.model, subject.base, out, executor), "Runs")
        except KeyboardInterrupt:
            typer.echo(
                "Stopped. Finished work is kept; the same command goes on from there.", err=True
            )
            raise typer.Exit(130) from None
        findings = find(out, subject.model, subject.base, checked.budget, executor)
    typer.echo(findings)
    if report:
        from labkit.views.pages import sweep_page

        write_output(report, sweep_page(findings, command_line()).encode(), overwrite=True)
