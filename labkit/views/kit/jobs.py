"""Long work for the hosts: a thread that coordinates, and one pool of processes that computes."""

import logging
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

from labkit.core.errors import LabError
from labkit.core.worker_observers import THREAD_OBSERVERS, Watcher
from labkit.experiments.workers.machine import usable_bytes, usable_cores
from labkit.experiments.workers.pool import Pool

MAX_WORKERS = 8
BYTES_FOR_A_WORKER = 1_500_000_000  # far more than it takes: each open notebook has a pool

Callback = Callable[[], None]


@dataclass(frozen=True, slots=True)
class Job:
    """``steps`` runs off the interface's thread. The two callbacks run on it."""

    steps: Callable[[Executor | None], Generator[Any, None, None]]
    on_step: Callable[[Any], None]
    on_end: Callable[[LabError | None], None]


@cache
def _pool() -> Pool:
    """One for the whole process, so that visitors share the cores instead of multiplying them."""
    fitting = max(1, usable_bytes() // BYTES_FOR_A_WORKER)
    return Pool(min(usable_cores(), fitting, MAX_WORKERS), gives_way=True)


def stop_workers() -> None:
    """When the server stops. Chunks that have not begun are dropped."""
    _pool().shutdown()


def start(job: Job, post: Callable[[Callback], object], *watchers: Watcher) -> Callback:
    """Begin a job and return what cancels it. A step that a later one has overtaken is dropped."""
    cancelled, newest = threading.Event(), list[object]()

    def show_newest() -> None:
        if newest and not cancelled.is_set():
            job.on_step(newest.pop())

    def work() -> None:
        THREAD_OBSERVERS.set(watchers)
        failure = None
        try:
            with closing(job.steps(_pool())) as steps:
                for step in steps:
                    if cancelled.is_set():
                        return
                    newest[:] = [step]
                    post(show_newest)
        except LabError as error:
            failure = error
        except Exception as error:  # or its progress bar would wait for ever
            logging.getLogger("labkit").exception("A job failed")
            failure = LabError(f"labkit itself failed here ({type(error).__name__}). See its log.")
        post(lambda: None if cancelled.is_set() else job.on_end(failure))

    threading.Thread(target=work, daemon=True).start()
    return cancelled.set
