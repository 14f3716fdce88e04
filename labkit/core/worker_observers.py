"""Lets presence observe sweep workers without importing them."""

from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Protocol


class WorkerObserver(Protocol):
    def at_work(self, workers: Set[str]) -> None:
        """Report the complete set of workers that have just been seen working."""

    def accepted(self) -> None:
        """Report that a worker has returned a complete chunk of runs."""


Watcher = Callable[[], AbstractContextManager[WorkerObserver]]

# Each observer's context is entered for the whole of every comparison, sweep and ranking.
OBSERVERS: list[Watcher] = []
# These observe only one thread's work, for when several people share a process.
THREAD_OBSERVERS = ContextVar[tuple[Watcher, ...]]("thread observers", default=())


@contextmanager
def observers() -> Iterator[list[WorkerObserver]]:
    with ExitStack() as stack:
        yield [stack.enter_context(each()) for each in (*OBSERVERS, *THREAD_OBSERVERS.get())]
