"""Reports a notebook's cells to presence, without any of their text, prompts or errors."""

import builtins
import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from labkit.presence.station import PARENT_VARIABLE, Station

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

LINGER_SECONDS = 0.15  # longer than the gap between two cells that were queued together


def _last_shown_error() -> BaseException | None:
    """Return the last error shown. ``%run`` and ``%%capture`` report success even after one."""
    return getattr(sys, "last_value", None)


class Cells:
    def __init__(self, shell: "InteractiveShell", station: Station) -> None:
        self._shell: Any = shell
        self._station, self._work = station, station.presence.work
        self._depth = 0  # a cell can run cells
        self._earlier_error = _last_shown_error()
        self._events: dict[str, Callable[..., None]] = {
            "pre_run_cell": self._begin,
            "post_run_cell": self._end,
        }
        for event, callback in self._events.items():
            self._shell.events.register(event, callback)
        os.environ[PARENT_VARIABLE] = station.name  # for a sweep that a cell starts with "!"
        if kernel := getattr(shell, "kernel", None):
            asks_now = builtins.input == kernel.raw_input
            kernel.raw_input, kernel.getpass = map(
                self._noticed, (kernel.raw_input, kernel.getpass)
            )
            if asks_now:
                builtins.input = kernel.raw_input
        if self._shell.displayhook.exec_result is not None:  # the cell that loads the extension
            self._begin()

    def _begin(self, _info: "ExecutionInfo | None" = None) -> None:
        if not self._depth:
            self._earlier_error = _last_shown_error()
        self._depth += 1
        if self._work.begin("cell"):
            self._station.flush()

    def _end(self, result: "ExecutionResult | None") -> None:
        is_blank = result and result.info and not (result.info.raw_cell or "").strip()
        if is_blank or not self._depth:  # these never began
            return
        self._depth -= 1
        if self._depth:
            return
        error = result and (result.error_before_exec or result.error_in_exec)
        if error is None and _last_shown_error() is not self._earlier_error:
            error = _last_shown_error()
        if result and (error is None or (isinstance(error, SystemExit) and not error.code)):
            self._work.end("cell", "finished", linger_seconds=LINGER_SECONDS)
        elif not result or isinstance(error, KeyboardInterrupt):
            self._work.end("cell", "stopped")
        else:
            self._work.end("cell", "failed")

    def _noticed(self, prompt: Callable[..., str]) -> Callable[..., str]:
        @wraps(prompt)
        def waiting(*args: object, **kwargs: object) -> str:
            withdraw = self._station.presence.put_question("A cell is waiting for input.")
            try:
                return prompt(*args, **kwargs)
            finally:
                withdraw()

        return waiting

    def close(self) -> None:
        for event, callback in self._events.items():
            self._shell.events.unregister(event, callback)
        self._work.end("cell", "finished")
        if kernel := getattr(self._shell, "kernel", None):
            del kernel.raw_input, kernel.getpass
