"""Helpers for long commands: rebuild the command line, and report the command to the pet."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from labkit.storage.home import Home


def command_line() -> str:
    return shlex.join(["labkit", *sys.argv[1:]])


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
