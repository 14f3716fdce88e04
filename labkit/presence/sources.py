"""Polls user-supplied activity sources, each on its own thread so that it blocks nothing."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import islice

from labkit.core.arguments import from_zero
from labkit.core.errors import LabError, quote
from labkit.presence.presence import Presence
from labkit.presence.projection import MAX_LISTED
from labkit.presence.protocol import Activity

Reader = Callable[[], Iterable[Activity] | Activity | None]


class Source(AbstractContextManager["Source"]):
    """What ``add_source`` returns. It is also a context manager that removes itself."""

    def __init__(self, presence: Presence, read: Reader, seconds: float) -> None:
        if not callable(read):
            raise LabError(f"A source is a function that returns activities, not {quote(read)}.")
        self._presence, self._read = presence, read
        self._seconds = max(0.05, from_zero("every", seconds, 86_400))
        self._wake, self._lock = threading.Event(), threading.Lock()
        self._is_removed = self._has_complained = False
        threading.Thread(target=self._run, name="labkit source", daemon=True).start()

    def _run(self) -> None:
        while not self._is_removed:
            self._wake.clear()
            activities = self._look()
            with self._lock:
                self._presence.report(self, () if self._is_removed else activities)
            self._wake.wait(self._seconds)

    def _look(self) -> list[Activity]:
        try:
            found = self._read() or ()
            activities = list(islice([found] if isinstance(found, Activity) else found, MAX_LISTED))
            if not all(isinstance(each, Activity) for each in activities):
                raise TypeError("it must return Activity objects")
        except BaseException as error:  # noqa: BLE001 (a source may raise anything)
            if not self._has_complained:
                message = "A presence source is left out while it fails: %r"
                logging.getLogger("labkit").warning(message, error)
            self._has_complained = True
            return []
        return activities

    def refresh(self) -> None:
        """Read it again now."""
        self._wake.set()

    def remove(self) -> None:
        with self._lock:
            self._is_removed = True
            self._presence.report(self, ())
        self._wake.set()

    def __exit__(self, *_error: object) -> None:
        self.remove()
