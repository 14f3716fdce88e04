"""Lets presence observe sweep workers without importing them."""

from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Protocol


class WorkerObserver(Protocol):
    def at_work(self, workers: Set[str]) -> None:
        """These workers, and no others, have just been seen working."""

    def accepted(self) -> None:
        """A worker's chunk has come back whole."""


Watcher = Callable[[], AbstractContextManager[WorkerObserver]]

# Each is entered for the length of every comparison, sweep and sensitivity ranking.
OBSERVERS: list[Watcher] = []
# The same, for only the work of one thread: where several people share a process.
THREAD_OBSERVERS = ContextVar[tuple[Watcher, ...]]("thread observers", default=())


@contextmanager
def observers() -> Iterator[list[WorkerObserver]]:
    with ExitStack() as stack:
        yield [stack.enter_context(each()) for each in (*OBSERVERS, *THREAD_OBSERVERS.get())]
