"""What long commands share: a progress bar, and a word to the pet."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer

from labkit.storage.home import Home

Step = TypeVar("Step")


def command_line() -> str:
    return shlex.join(["labkit", *sys.argv[1:]])


def follow(steps: Iterator[Step], what: str, count: Callable[[Step], tuple[int, int]]) -> Step:
    """Show a progress bar on standard error while work goes on, and return its last step."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(what, total=None)
        for step in steps:
            done, total = count(step)
            bar.update(task, completed=done, total=total)
    return step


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
