"""A pool of local processes, each of which can die, or be stopped, without harming the others."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from labkit.experiments.workers.machine import usable_cores

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
MAX_WORKERS_ON_WINDOWS = 61
STATUS_BYTES = 400
START_METHOD = "spawn"  # a fork would inherit the locks of threads that it does not have

_status: Any = None  # in a worker: the memory in which it tells the pool what it is doing


class Status(NamedTuple):
    """What a worker last said that it was doing, and for how long."""

    seconds: float
    text: str


class WorkerDiedError(BrokenExecutor):
    """``status`` is what the worker last said that it was doing, which may be nothing."""

    def __init__(self, status: str, exit_code: int | None) -> None:
        super().__init__(status, exit_code)
        self.status, self._exit_code = status, exit_code

    @property
    def cause(self) -> str:
        """How it ended and what to look for, as sentences."""
        code = self._exit_code
        if code is None or code >= 0:
            status = "" if code is None else f" with status {code}"
            return f"The process exited{status}. Look for a call of os._exit."
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        usual = "a lack of memory" if name == "SIGKILL" else "a crash in compiled code"
        return f"The process was ended by {name}. Look for {usual}."


def set_status(text: str) -> None:
    """In a worker, leave a note that can be read even if the process then hangs or dies."""
    if _status is not None:
        _status.value = f"{time.monotonic()} {text}".encode(errors="replace")[: STATUS_BYTES - 1]


def _start_worker(status: Any, gives_way: bool) -> None:  # noqa: ANN401
    """Leave Ctrl+C to the coordinator, and do not outlive it if it is killed."""
    global _status  # noqa: PLW0603
    _status = status
    if gives_way and hasattr(os, "nice"):
        os.nice(10)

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


class _Worker:
    """One process. ``owner`` is whoever it is working for, and None while it is idle."""

    def __init__(self, *, gives_way: bool) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.owner: object = None
        self._status: Any = context.RawArray("c", STATUS_BYTES)
        self._process = ProcessPoolExecutor(1, context, _start_worker, (self._status, gives_way))
        with _interrupts_held():
            started = self._process.submit(os.getpid)
        self.pid, self.is_alive = started.result(), True
        self._child = next(
            (e for e in multiprocessing.active_children() if e.pid == self.pid), None
        )

    @property
    def status(self) -> Status:
        since, _, text = self._status.value.decode(errors="ignore").partition(" ")
        with suppress(ValueError):  # it has said nothing, or is saying something just now
            return Status(time.monotonic() - float(since), text)
        return Status(0, "")

    def run(self, call: Callable[[], Result]) -> Result:
        self._status.value = b""
        try:
            return self._process.submit(call).result()
        except BrokenExecutor:
            if not self.is_alive:  # it was stopped on purpose
                raise
            self.is_alive = False
            self.close()  # which waits for the exit code
            exit_code = self._child.exitcode if self._child else None
            raise WorkerDiedError(self.status.text, exit_code) from None

    def kill(self) -> None:
        self.is_alive = False
        if self._child:
            self._child.kill()

    def close(self) -> None:
        self._process.shutdown()


class Pool(Executor):
    """Spawned processes that start when first needed, and start again if one is killed."""

    def __init__(self, workers: int | None = None, *, gives_way: bool = False) -> None:
        """With ``gives_way``, its workers leave the processor to whatever draws a screen."""
        self.size, self._gives_way = workers or usable_cores(), gives_way
        if sys.platform == "win32":
            self.size = min(self.size, MAX_WORKERS_ON_WINDOWS)
        self._threads = ThreadPoolExecutor(self.size, "labkit-pool")  # each waits for one worker
        self._lock, self._workers = threading.Lock(), list[_Worker]()
        self._is_cut_off = False

    def __exit__(self, kind: type[BaseException] | None, *_error: object) -> None:
        """After an interrupt or an error, nobody waits for a run that may never end."""
        self.shutdown(wait=kind is None)

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        return self.submit_for(self, partial(fn, *args, **kwargs))

    def submit_for(self, owner: object, call: Callable[[], Result]) -> Future[Result]:
        """``statuses`` and ``kill`` can pick out the workers of one owner."""
        return self._threads.submit(self._run, owner, call)

    def _run(self, owner: object, call: Callable[[], Result]) -> Result:
        worker = self._hire(owner)
        try:
            return worker.run(call)
        finally:
            worker.owner = None

    def _hire(self, owner: object) -> _Worker:
        with self._lock:
            living = {process.pid for process in multiprocessing.active_children()}
            self._workers = [each for each in self._workers if each.is_alive and each.pid in living]
            if worker := next((each for each in self._workers if each.owner is None), None):
                worker.owner = owner
                return worker
        worker = _Worker(gives_way=self._gives_way)
        with self._lock:
            worker.owner = owner
            self._workers.append(worker)
            if self._is_cut_off:  # while it was starting
                worker.kill()
        return worker

    def statuses(self, owner: object) -> list[Status]:
        return [each.status for each in self._workers if each.owner is owner]

    def kill(self, owner: object = None) -> None:
        """End the workers that are in a run for ``owner``, or else all. New ones take over.

        One that is still importing the model is spared, or quick changes would never let it finish.
        """
        with self._lock:
            for worker in self._workers:
                if owner is None or (worker.owner is owner and worker.status.text):
                    worker.kill()

    def busy_workers(self) -> set[str]:
        return {str(each.pid) for each in self._workers if each.owner is not None}

    def count_losses(self) -> int:
        return 0  # a worker's death is already reported by its future's exception

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Without ``wait``, work that has begun is cut off."""
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        if not wait:
            self._is_cut_off = True
            self.kill()
        for worker in self._workers:
            worker.close()
