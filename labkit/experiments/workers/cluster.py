"""A Dask cluster as an executor."""

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

from labkit.core.errors import LabError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
CONNECT_SECONDS = 5
DASK_MODULES_THAT_DRAW = (
    "dask.sizeof",
    "distributed.comm.core",
    "distributed.scheduler",
    "distributed.utils_comm",
)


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
        self.size = sum(self._threads.values())

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        import cloudpickle

        # Sent as bytes, because a scheduler that cannot import what a task names never answers.
        sealed = cloudpickle.dumps(partial(fn, *args, **kwargs))
        with _scheduler_in_reach():
            future: Future[Result] = self._executor.submit(_unseal_and_call, sealed)
        return future

    def busy_workers(self) -> set[str]:
        return busy_dask_workers(self._client)

    def count_losses(self) -> int:
        """How many workers have gone since the last call. Also brings ``size`` up to date."""
        with _scheduler_in_reach():
            before, self._threads = self._threads, self._client.nthreads()
        self.size = max(1, sum(self._threads.values()))
        return len(before.keys() - self._threads.keys())


def busy_dask_workers(client: Any) -> set[str]:  # noqa: ANN401
    """Those that hold one of labkit's chunks. Other people's tasks do not count."""
    try:
        held = client.processing()
    except Exception:  # noqa: BLE001 (the work itself will say that the scheduler has gone)
        return set()
    ours = ("_unseal_and_call", "_signed")
    return {worker for worker, keys in held.items() if any(str(k).startswith(ours) for k in keys)}


def give_dask_its_own_generator() -> None:
    """Dask draws from ``random`` on its own threads, which would disturb a model that does too."""
    for name in DASK_MODULES_THAT_DRAW:
        if getattr(module := sys.modules.get(name), "random", None) is random:
            vars(module)["random"] = random.Random()


def _unseal_and_call(sealed: bytes) -> object:
    return pickle.loads(sealed)()


@contextmanager
def _scheduler_in_reach() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise LabError(f"Lost touch with the Dask scheduler ({error}).") from error
