"""A limit on wrong guesses: a leaky bucket for each source."""

import time
from collections.abc import Callable

BURST, SECONDS_PER_GUESS = 30, 2  # a whole class may mistype the password at once


class Throttle:
    """Limits wrong guesses. Refused attempts do not count, so a wait is at most one interval."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._empty_at: dict[str, float] = {}

    def allows(self, source: str) -> bool:
        now = self._now()
        return self._empty_at.get(source, now) - now <= (BURST - 1) * SECONDS_PER_GUESS

    def count_failure(self, source: str) -> None:
        now = self._now()
        self._empty_at = {each: at for each, at in self._empty_at.items() if at > now}
        self._empty_at[source] = self._empty_at.get(source, now) + SECONDS_PER_GUESS
