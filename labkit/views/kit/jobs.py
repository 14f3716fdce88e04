"""Long work for the hosts: a thread that coordinates, and one pool of processes that computes."""

import logging
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from labkit.core.errors import LabError
from labkit.core.worker_observers import THREAD_OBSERVERS, Watcher
from labkit.experiments.workers.machine import usable_bytes, usable_cores
from labkit.experiments.workers.pool import Pool, Status
from labkit.experiments.workers.supervision import Supervised

MAX_WORKERS, WATCH_SECONDS = 8, 1
BYTES_FOR_A_WORKER = 1_500_000_000  # far more than it takes: each open notebook has a pool

Callback = Callable[[], None]


@dataclass(frozen=True, slots=True)
class Job:
    """``steps`` runs off the interface's thread. The callbacks run on it.

    A job with ``on_slow_run`` runs a user's model, which may hang. It is told every so often of
    the run that has been going on for longest, and cancelling it ends that run's process.
    """

    steps: Callable[[Executor | None], Generator[Any, None, None]]
    on_step: Callable[[Any], None]
    on_end: Callable[[LabError | None], None]
    on_slow_run: Callable[[Status], None] | None = None


@cache
def _pool() -> Pool:
    """One for the whole process, so that visitors share the cores instead of multiplying them."""
    fitting = max(1, usable_bytes() // BYTES_FOR_A_WORKER)
    return Pool(min(usable_cores(), fitting, MAX_WORKERS), gives_way=True)


def stop_workers() -> None:
    """When the server stops."""
    _pool().shutdown(wait=False)


def renew_workers() -> None:
    """When a module that they may have imported has changed."""
    _pool().kill()


def start(job: Job, post: Callable[[Callback], object], *watchers: Watcher) -> Callback:
    """Begin a job and return what cancels it. A step that a later one has overtaken is dropped."""
    cancelled, ended, newest = threading.Event(), threading.Event(), list[object]()
    supervised = Supervised(_pool())

    def tell(callback: Callback) -> None:
        post(lambda: None if cancelled.is_set() else callback())

    def work() -> None:
        THREAD_OBSERVERS.set(watchers)
        failure = None
        try:
            with closing(job.steps(supervised if job.on_slow_run else _pool())) as steps:
                for step in steps:
                    if cancelled.is_set():
                        break
                    newest[:] = [step]
                    tell(lambda: job.on_step(newest.pop()) if newest else None)
        except LabError as error:
            failure = error
        except Exception as error:  # or its progress bar would wait for ever
            # A cancelled job may find that the server has stopped, and its pool with it.
            level = logging.DEBUG if cancelled.is_set() else logging.ERROR
            logging.getLogger("labkit").log(level, "A job failed", exc_info=True)
            failure = LabError(f"labkit itself failed here ({type(error).__name__}). See its log.")
        ended.set()
        supervised.stop()
        if not cancelled.is_set():
            tell(partial(job.on_end, failure))

    def watch(on_slow_run: Callable[[Status], None]) -> None:
        while not ended.wait(WATCH_SECONDS):
            tell(lambda: None if ended.is_set() else on_slow_run(supervised.slowest))

    def cancel() -> None:
        cancelled.set()
        supervised.stop()

    threading.Thread(target=work, daemon=True).start()
    if job.on_slow_run:
        threading.Thread(target=watch, args=[job.on_slow_run], daemon=True).start()
    return cancel
