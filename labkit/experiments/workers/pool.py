"""A pool of local processes that outlives the death of a worker."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from labkit.experiments.workers.machine import usable_cores

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
MAX_WORKERS_ON_WINDOWS = 61


_desk: tuple[Any, int] | None = None  # in a worker: the pool's board, and its own place on it


def _start_worker(board: Any, taken: Any, gives_way: bool) -> None:  # noqa: ANN401
    global _desk  # noqa: PLW0603
    if gives_way and hasattr(os, "nice"):
        os.nice(10)
    with taken.get_lock():
        _desk = (board, taken.value)
        taken.value += 1
    _serve_parent_only()


def _at_the_desk(call: Callable[[], Result]) -> Result:
    """Show on the board that this worker is working."""
    assert _desk
    board, place = _desk
    board[place] = os.getpid()
    try:
        return call()
    finally:
        board[place] = 0


def _serve_parent_only() -> None:
    """Leave Ctrl+C to the coordinator, and do not outlive it if it is killed."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts meanwhile inherits this, so Ctrl+C cannot reach it while it loads."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Pool(Executor):
    """Spawned processes that start when first needed, and start again if one is killed."""

    def __init__(self, workers: int | None = None, *, gives_way: bool = False) -> None:
        """With ``gives_way``, its workers leave the processor to whatever draws a screen."""
        self.size, self._gives_way = workers or usable_cores(), gives_way
        if sys.platform == "win32":
            self.size = min(self.size, MAX_WORKERS_ON_WINDOWS)
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._board: Any = ()

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        call = partial(fn, *args, **kwargs)
        with self._lock:
            if self._pool:
                with suppress(BrokenExecutor), _interrupts_held():
                    return self._pool.submit(_at_the_desk, call)
            spawn = multiprocessing.get_context("spawn")
            self._board = spawn.RawArray("q", self.size)
            shared = (self._board, spawn.Value("i"), self._gives_way)
            self._pool = ProcessPoolExecutor(self.size, spawn, _start_worker, shared)
            with _interrupts_held():
                return self._pool.submit(_at_the_desk, call)

    def busy_workers(self) -> set[str]:
        alive = {process.pid for process in multiprocessing.active_children()}
        return {str(pid) for pid in self._board if pid in alive}

    def count_losses(self) -> int:
        return 0  # a death breaks the futures, which tell of it themselves

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        if self._pool:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)
