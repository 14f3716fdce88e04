"""Where work that is split among workers can be watched, by something that it does not know."""

from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Protocol


class Onlooker(Protocol):
    def at_work(self, workers: Set[str]) -> None:
        """These workers, and no others, have just been seen working."""

    def accepted(self) -> None:
        """A worker's chunk has come back whole."""


Watcher = Callable[[], AbstractContextManager[Onlooker]]

# Each is entered for the length of every comparison, sweep and sensitivity ranking.
ONLOOKERS: list[Watcher] = []
# The same, for only the work of one thread: where several people share a process.
OWN_ONLOOKERS = ContextVar[tuple[Watcher, ...]]("own onlookers", default=())


@contextmanager
def onlookers() -> Iterator[list[Onlooker]]:
    with ExitStack() as stack:
        yield [stack.enter_context(each()) for each in (*ONLOOKERS, *OWN_ONLOOKERS.get())]
