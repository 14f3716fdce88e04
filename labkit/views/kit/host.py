"""Hosts run timers and background jobs for views, which never start their own."""

import asyncio
import os
import threading
from collections.abc import Callable
from typing import Any, Protocol

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo

from labkit.core.errors import LabError
from labkit.presence.presence import Presence
from labkit.presence.program import this_program
from labkit.views.kit import jobs
from labkit.views.kit.jobs import Callback, Job

__all__ = ["Callback", "Host", "JupyterHost"]


def keeps_files() -> bool:
    return not any(map(os.environ.get, ("LABKIT_KEEPS_NO_FILES", "BINDER_SERVICE_HOST")))


class Host(Protocol):
    presence: Presence  # where a view says that it is playing, or needs a decision
    is_shared: bool  # with other people: no path on this computer may be named, and work is modest
    keeps_files: bool

    def now(self) -> float:
        """Seconds on a clock that never goes back."""

    def call(self, callback: Callable[[], object]) -> None:
        """Run this where it is safe to change a model: now if possible, else soon."""

    def every(self, seconds: float, callback: Callback) -> Callback:
        """Call back every so often, until the returned function is called."""

    def run(self, job: Job) -> Callback:
        """Run long work off the interface's thread, until the returned function is called."""

    def on_close(self, callback: Callback) -> None:
        """Call back once, when the view is done with."""


class JupyterHost:
    """The kernel's event loop. It closes when the cell that made it is run again."""

    def __init__(self) -> None:
        shell: Any = get_ipython()
        if shell is None or not hasattr(shell, "kernel"):
            raise LabError(
                "Views need a notebook. Run `labkit lab`, or `labkit serve` for the app."
            )
        self._shell, self.presence = shell, this_program().presence
        self.is_shared, self.keeps_files = False, keeps_files()
        self._cell = shell.get_parent().get("metadata", {}).get("cellId")
        self._loop = asyncio.get_running_loop()
        self._thread = threading.current_thread()
        self._on_close: list[Callback] = []
        shell.events.register("pre_run_cell", self._close_if_run_again)

    def now(self) -> float:
        return self._loop.time()

    def call(self, callback: Callable[[], object]) -> None:
        # JupyterLab may deliver widget messages on a thread of their own.
        if threading.current_thread() is self._thread:
            callback()
        else:
            self._loop.call_soon_threadsafe(callback)

    def every(self, seconds: float, callback: Callback) -> Callback:
        async def repeat() -> None:
            due = self.now()
            while True:
                due = max(due + seconds, self.now())
                await asyncio.sleep(due - self.now())
                callback()

        return self._loop.create_task(repeat()).cancel  # type: ignore[return-value]

    def run(self, job: Job) -> Callback:
        return jobs.start(job, self._loop.call_soon_threadsafe)

    def on_close(self, callback: Callback) -> None:
        self._on_close.append(callback)

    def _close_if_run_again(self, info: ExecutionInfo) -> None:
        if self._cell is not None and info.cell_id == self._cell:
            self._shell.events.unregister("pre_run_cell", self._close_if_run_again)
            for callback in self._on_close:
                callback()
