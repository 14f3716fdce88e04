"""See which workers are really working, while waiting for their chunks."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, wait
from typing import Any

from labkit.core.worker_observers import WorkerObserver as Onlooker
from labkit.experiments.workers.cluster import busy_dask_workers

LOOK_SECONDS = 0.2


class Lookout:
    def __init__(
        self,
        onlookers: Sequence[Onlooker],
        executor: Executor | None,
        futures: Callable[[], list[Future[Any]]],
    ) -> None:
        self._onlookers = onlookers if executor else ()
        self._executor, self._futures = executor, futures
        self._looked_at, self._before = 0.0, set[str]()

    def wait_for(self, future: Future[Any]) -> None:
        while self._onlookers:
            if time.monotonic() - self._looked_at >= LOOK_SECONDS:
                self._look(future)
            if future.cancelled() or wait([future], LOOK_SECONDS).done:
                return

    def accept(self) -> None:
        for onlooker in self._onlookers:
            onlooker.accepted()

    def _look(self, awaited: Future[Any]) -> None:
        """Two looks together, because one may fall between two of a worker's chunks."""
        busy = self._busy([awaited, *self._futures()])
        for onlooker in self._onlookers:
            onlooker.at_work(busy | self._before)
        self._looked_at, self._before = time.monotonic(), busy

    def _busy(self, futures: list[Future[Any]]) -> set[str]:
        executor: Any = self._executor
        if hasattr(executor, "busy_workers"):
            return set(executor.busy_workers())
        if hasattr(executor, "_client"):  # from Dask's get_executor(), which has no running()
            return busy_dask_workers(executor._client)  # noqa: SLF001
        running = sum(future.running() for future in futures)
        most = getattr(executor, "_max_workers", running)  # a process pool calls one more running
        return {f"{id(executor)}:{n}" for n in range(min(running, most))}
