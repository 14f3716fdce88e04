"""A progress bar for one job at a time."""

from collections.abc import Callable, Generator
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

from labkit.core.errors import LabError
from labkit.views.kit.controls import Box, button, html, meter, reveal, tag
from labkit.views.kit.host import Callback, Host
from labkit.views.kit.jobs import Job

Step = TypeVar("Step")


class Progress(Box):
    """Starting a job cancels the one before. What a stopped job has shown stays on screen."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._cancel: Callback | None = None
        self._bar = html("lab-grow")
        self._restart: Callback = lambda: None
        self._stop = button("Stop", lambda: host.call(lambda: self.stop("Stopped.")))
        self._again = button("Run again", lambda: host.call(self._restart))
        super().__init__("lab-row", self._bar, self._stop, self._again)
        self.stop()
        host.on_close(lambda: self._cancel() if self._cancel else None)

    def start(
        self,
        steps: Callable[[Executor | None], Generator[Step, None, None]],
        on_step: Callable[[Step], float],
        on_done: Callback = lambda: None,
    ) -> None:
        """``on_step`` shows a step, and returns the share of the work that is done."""

        def end(error: LabError | None) -> None:
            self.stop(str(error or ""))
            on_done()

        self.stop()
        self._show(0)
        self._restart = partial(self.start, steps, on_step, on_done)
        self._cancel = self._host.run(Job(steps, lambda step: self._show(on_step(step)), end))

    def _show(self, share: float) -> None:
        self._bar.value = meter(share)
        reveal(self, shown=True)
        reveal(self._stop, shown=True)

    def stop(self, message: str = "") -> None:
        if self._cancel:
            self._cancel()
        self._cancel, self._bar.value = None, tag("p", message, "lab-warning")
        reveal(self, shown=bool(message))
        reveal(self._stop, shown=False)
        reveal(self._again, shown=bool(message))
