"""Tracks one program's work: its running cells or command, and their workers."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from labkit.presence.projection import State, is_fresh_failure, leading
from labkit.presence.protocol import Activity, Beat, Outcome, Result

Clock = Callable[[], datetime]
RUNNING = "Running a"


def new_id() -> str:
    """Make an ID that sorts by the time of its creation, across programs."""
    return f"{time.time_ns():x}{secrets.token_hex(2)}"


@dataclass(slots=True)
class _Turn:
    since: datetime
    thread: int
    activity: Activity
    ending: tuple[datetime, Outcome] | None = None


@dataclass(slots=True, eq=False)
class WorkerGroup:
    """The workers of one comparison or sweep."""

    work: "Work"
    since: datetime
    thread: int = field(default_factory=threading.get_ident)
    workers: Set[str] = frozenset()

    def at_work(self, workers: Set[str]) -> None:
        if workers != self.workers:
            self.work.seat(self, workers)

    def accepted(self) -> None:
        self.work.report()


class Work:
    """Tracks turns: periods of work named by a noun, such as "cell", one per noun at a time."""

    def __init__(self, clock: Clock, changed: Callable[[], None]) -> None:
        self._clock, self._changed, self._lock = clock, changed, threading.RLock()
        self._turns: dict[str, _Turn] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._groups: list[WorkerGroup] = []
        self._hired: set[str] = set()
        self._beats: dict[str, Beat] = {}
        self._leading_since: datetime | None = None

    def begin(self, noun: str) -> bool:
        """Start a turn, or resume one that is lingering. Return whether it is new."""
        with self._lock:
            now = self._settle()
            if turn := self._turns.get(noun):
                turn.ending = None
                return False
            activity = Activity(label=f"{RUNNING} {noun}", since=now)
            self._turns[noun] = _Turn(now, threading.get_ident(), activity)
        self._changed()
        return True

    def end(self, noun: str, result: Result, *, linger_seconds: float = 0) -> None:
        """End a turn. It shows as running while it lingers, so consecutive cells form one turn."""
        with self._lock:
            now = self._settle()
            if not (turn := self._turns.get(noun)):
                return
            seconds = max(0, round((now - turn.since).total_seconds(), 3))
            outcome = Outcome(
                id=new_id(), label=f"A {noun}", result=result, seconds=seconds, at=now
            )
            turn.ending = (now + timedelta(seconds=linger_seconds), outcome)
            if result == "finished":
                self._outcomes.pop(noun, None)  # a success clears a failure at once
        self._changed()

    def _settle(self) -> datetime:
        now = self._clock()
        for noun, turn in list(self._turns.items()):
            if turn.ending and not turn.ending[1].at <= now < turn.ending[0]:
                del self._turns[noun]
                outcome, last = turn.ending[1], self._outcomes.get(noun)
                if not (outcome.result == "stopped" and last and is_fresh_failure(last, now)):
                    self._outcomes[noun] = outcome
        return now

    @contextmanager
    def worker_group(self) -> Iterator[WorkerGroup]:
        group = WorkerGroup(self, self._clock())
        with self._lock:
            self._groups.append(group)
        self._changed()
        try:
            yield group
        finally:
            with self._lock:
                self._groups.remove(group)
            self._changed()

    def seat(self, group: WorkerGroup, workers: Set[str]) -> None:
        with self._lock:
            if not self._workers():
                self._leading_since = self._clock()
            group.workers = workers
            if workers - self._hired:
                self._hired |= workers
                self._beats["hire"] = Beat(id=new_id(), kind="hire", at=self._clock())
        self._changed()

    def report(self) -> None:
        with self._lock:
            self._beats["report"] = Beat(id=new_id(), kind="worker_report", at=self._clock())
        self._changed()

    def _workers(self) -> set[str]:
        return {worker for group in self._groups for worker in group.workers}

    def state(self) -> State:
        with self._lock:
            now, turns, seats = self._settle(), self._turns.values(), len(self._workers())
            # A turn whose thread only waits on its workers is leading, not thinking.
            waiting = {group.thread for group in self._groups if group.workers}
            activities = [turn.activity for turn in turns if turn.thread not in waiting]
            told = waiting | {turn.thread for turn in turns}
            activities += (
                Activity(label=f"{RUNNING} comparison", since=group.since)
                for group in self._groups
                if group.thread not in told
            )
            if seats:
                activities.append(leading(seats, self._leading_since))
            return State(
                now,
                tuple(activities),
                seats,
                beats=tuple(self._beats.values()),
                outcomes=tuple(self._outcomes.values()),
                deadlines=tuple(turn.ending[0] for turn in turns if turn.ending),
            )
