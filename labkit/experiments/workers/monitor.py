"""See which workers are really working, while waiting for their chunks."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from labkit.core.worker_observers import WorkerObserver
from labkit.experiments.workers.cluster import busy_dask_workers

LOOK_SECONDS = 0.2


@runtime_checkable
class Workers(Protocol):
    """What labkit's own executors can say about themselves."""

    @property
    def size(self) -> int: ...

    def busy_workers(self) -> set[str]: ...

    def count_losses(self) -> int:
        """How many workers have gone since the last call, of those that no future told of."""


@dataclass(frozen=True, slots=True)
class _Foreign:
    """Any other executor, whose workers are guessed from its futures."""

    executor: Any
    futures: Callable[[], list[Future[Any]]]

    @property
    def size(self) -> int:
        return getattr(self.executor, "_max_workers", None) or os.cpu_count() or 1

    def busy_workers(self) -> set[str]:
        if hasattr(self.executor, "_client"):  # from Dask's get_executor(), which has no running()
            return busy_dask_workers(self.executor._client)  # noqa: SLF001
        running = sum(future.running() for future in self.futures())
        # A process pool calls one more future running than it has workers.
        return {f"{id(self.executor)}:{n}" for n in range(min(running, self.size))}

    def count_losses(self) -> int:
        return 0


def workers_of(executor: Executor | None, futures: Callable[[], list[Future[Any]]]) -> Workers:
    return executor if isinstance(executor, Workers) else _Foreign(executor, futures)


class Monitor:
    def __init__(self, observers: Sequence[WorkerObserver], workers: Workers) -> None:
        self._observers, self._workers = observers, workers
        self._looked_at, self._before = 0.0, set[str]()

    def wait_for(self, future: Future[Any]) -> None:
        while self._observers:
            if time.monotonic() - self._looked_at >= LOOK_SECONDS:
                self._look()
            if future.cancelled() or wait([future], LOOK_SECONDS).done:
                return

    def accept(self) -> None:
        for observer in self._observers:
            observer.accepted()

    def _look(self) -> None:
        """Report the workers busy now or at the last look, as a look may fall between chunks."""
        busy = self._workers.busy_workers()
        for observer in self._observers:
            observer.at_work(busy | self._before)
        self._looked_at, self._before = time.monotonic(), busy
