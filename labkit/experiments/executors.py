"""Where chunks run: a pool of local processes, or a Dask cluster."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

from labkit.core.errors import LabError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

CONNECT_SECONDS = 5


def usable_cores() -> int:
    """The cores that this process may use, which in a container are fewer than it can see."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    quota_files = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
    for names in quota_files:
        with suppress(OSError, ValueError):  # no such file, or "max"
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, text.split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def usable_bytes() -> int:
    """A container's limit on memory, or the one that Binder and JupyterHub state."""
    limits = [os.environ.get("MEM_LIMIT", "")]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError):
            limits.append(Path("/sys/fs/cgroup", name).read_text().strip())
    return min((int(each) for each in limits if each.isdecimal()), default=sys.maxsize)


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


class Pool(Executor):
    """Spawned processes that start when first needed, and start again if one is killed."""

    def __init__(self, workers: int | None = None, *, gives_way: bool = False) -> None:
        """With ``gives_way``, its workers leave the processor to whatever draws a screen."""
        self.workers, self._gives_way = workers or usable_cores(), gives_way
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._board: Any = ()

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        call = partial(fn, *args, **kwargs)
        with self._lock:
            if self._pool:
                with suppress(BrokenExecutor):
                    return self._pool.submit(_at_the_desk, call)
            spawn = multiprocessing.get_context("spawn")
            self._board = spawn.RawArray("q", self.workers)
            shared = (self._board, spawn.Value("i"), self._gives_way)
            self._pool = ProcessPoolExecutor(self.workers, spawn, _start_worker, shared)
            return self._pool.submit(_at_the_desk, call)

    def busy_workers(self) -> set[str]:
        alive = {process.pid for process in multiprocessing.active_children()}
        return {str(pid) for pid in self._board if pid in alive}

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        if self._pool:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)


@contextmanager
def cluster(address: str, *, send_along: ModuleType | None = None) -> Iterator[Executor]:
    """The workers of the Dask scheduler at ``address``. They need no copy of ``send_along``."""
    try:
        import cloudpickle
        import distributed
    except ImportError:
        raise LabError(
            '--scheduler needs Dask. In labkit\'s folder, run: pip install ".[cluster]"'
        ) from None
    dask: Any = distributed
    if send_along:
        cloudpickle.register_pickle_by_value(send_along)
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LabError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "or leave out --scheduler to use this computer."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise LabError(
                f"The scheduler has no workers. Start some: dask worker {address}"
            ) from None
        yield _Cluster(client)


class _Cluster(Executor):
    """Dask runs a dead worker's tasks again by itself, so its losses have to be asked for."""

    def __init__(self, client: Any) -> None:  # noqa: ANN401
        self._client, self._executor = client, client.get_executor(pure=False)
        self._threads: dict[str, int] = client.nthreads()
        self.workers = sum(self._threads.values())

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        import cloudpickle

        # Sealed, because a scheduler that cannot import what a task names never answers.
        sealed = cloudpickle.dumps(partial(fn, *args, **kwargs))
        with _scheduler_in_reach():
            future: Future[Result] = self._executor.submit(_unseal_and_call, sealed)
        return future

    def busy_workers(self) -> set[str]:
        return busy_dask_workers(self._client)

    def count_losses(self) -> int:
        """How many workers have gone since the last call. Those who have come are counted in."""
        with _scheduler_in_reach():
            before, self._threads = self._threads, self._client.nthreads()
        self.workers = max(1, sum(self._threads.values()))
        return len(before.keys() - self._threads.keys())


def busy_dask_workers(client: Any) -> set[str]:  # noqa: ANN401
    """Those that hold one of labkit's chunks. Other people's tasks do not count."""
    try:
        held = client.processing()
    except Exception:  # noqa: BLE001 (the work itself will say that the scheduler has gone)
        return set()
    ours = ("_unseal_and_call", "_signed")
    return {worker for worker, keys in held.items() if any(str(k).startswith(ours) for k in keys)}


def _unseal_and_call(sealed: bytes) -> object:
    return pickle.loads(sealed)()


@contextmanager
def _scheduler_in_reach() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise LabError(f"Lost touch with the Dask scheduler ({error}).") from error
