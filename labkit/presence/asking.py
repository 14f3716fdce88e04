"""Ask the user a question through the pet if one is open, or else with ``input()``."""

import queue
import time
from collections.abc import Iterable, Sequence

from labkit.core.arguments import from_zero
from labkit.core.errors import LabError, quote
from labkit.presence.station import Station

LOOK_SECONDS = 0.2


def ask_at(
    station: Station,
    title: str,
    choices: Iterable[str],
    *,
    timeout: float | None,
    default: str | None,
    pet_due_at: float,
    in_kernel: bool = False,
) -> str:
    """Ask a question, waiting for a loading pet until ``pet_due_at`` on the monotonic clock.

    In a kernel, the question stays open if its pet closes: a reloaded page cannot use ``input()``.
    """
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        raise LabError(f'choices is a list, such as ["Yes", "No"], not {quote(choices)}.')
    seconds = float("inf") if timeout is None else from_zero("timeout", timeout, 1e9)
    options, answers = tuple(choices), queue.SimpleQueue[str]()
    deadline = time.monotonic() + seconds
    withdraw = station.presence.put_question(title, options, answers.put)
    try:
        while (pets := station.folder.signed("pet")) or time.monotonic() < pet_due_at:
            if pets and in_kernel:
                pet_due_at = float("inf")
            try:
                return answers.get(timeout=min(LOOK_SECONDS, max(0, deadline - time.monotonic())))
            except queue.Empty:
                if time.monotonic() >= deadline:
                    return _by_default(default, f"Nobody answered in {seconds:g} seconds.")
    finally:
        withdraw()
    if not answers.empty():
        return answers.get()
    if timeout is not None:  # input() cannot time out
        return _by_default(default, "No pet is open to take the question.")
    try:
        return _typed(title, options)
    except (EOFError, NotImplementedError, OSError):
        return _by_default(default, "No pet is open, and there is no keyboard to ask at.")


def _by_default(default: str | None, reason: str) -> str:
    if default is None:
        raise LabError(f"{reason} Give ask() a default to go on without an answer.")
    return default


def _typed(title: str, choices: Sequence[str]) -> str:
    if not choices:
        return input(f"{title} ")
    known = {choice.casefold(): choice for choice in choices}
    while True:
        typed = input(f"{title} [{' / '.join(choices)}] ").strip()
        if typed in choices or typed.casefold() in known:
            return typed if typed in choices else known[typed.casefold()]
