"""Reduce the whole presence state to the snapshot that one reader has asked for."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b
from operator import attrgetter

from labkit.core.units import counted
from labkit.presence.protocol import (
    Activity,
    Beat,
    Expression,
    Face,
    Mood,
    Outcome,
    Question,
    Quiet,
    Read,
    Snapshot,
)

BEAT_LASTS, ERROR_LASTS = timedelta(seconds=10), timedelta(seconds=30)
MAX_LISTED = 3
MOOD_OF = {  # highest first
    "attention": Mood.NEEDS_YOU,
    "working": Mood.THINKING,
    "voice": Mood.IN_VOICE,
    "playing": Mood.PLAYING,
    "leading": Mood.LEADING,
}
_RANK = {kind: rank for rank, kind in enumerate(MOOD_OF)}


@dataclass(frozen=True, slots=True)
class State:
    """The whole presence state at ``now``. It may still contain entries that have expired."""

    now: datetime
    activities: tuple[Activity, ...] = ()
    seats: int = 0
    questions: tuple[Question, ...] = ()
    expression: Expression | None = None
    beats: tuple[Beat, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    quiet: Quiet | None = None
    deadlines: tuple[datetime, ...] = ()

    def seconds_to_change(self) -> float:
        """Return the seconds until the snapshot could change merely because time has passed."""
        moments = [
            *self.deadlines,
            *(beat.at + BEAT_LASTS for beat in self.beats),
            *(outcome.at + ERROR_LASTS for outcome in self.outcomes),
            *([self.expression.expires_at] if self.expression else []),
        ]
        if self.quiet:
            moments.append(self.now.replace(second=0, microsecond=0) + timedelta(minutes=1))
        waits = ((moment - self.now).total_seconds() for moment in moments)
        return min((wait for wait in waits if wait > 0), default=float("inf"))


def leading(seats: int, since: datetime | None) -> Activity:
    return Activity(label=f"Leading {counted(seats, 'worker')}", kind="leading", since=since)


def is_fresh_failure(outcome: Outcome, now: datetime) -> bool:
    return outcome.result == "failed" and now < outcome.at + ERROR_LASTS


def project(state: State, read: Read) -> Snapshot:
    """Build a reader's snapshot. Its cursor is a hash, so it changes only with the snapshot."""
    now, is_quiet = state.now, bool(state.quiet and state.quiet.is_now)
    activities = sorted(state.activities, key=lambda a: (_RANK[a.kind], a.since or now))
    first = activities[0] if activities else None
    mood = MOOD_OF[first.kind] if first else Mood.IDLE
    expression = state.expression
    if is_quiet or (expression and expression.expires_at <= now):
        expression = None
    question = min(state.questions, key=lambda q: (q.choices is None, q.since), default=None)
    if question and not read.include_pet:
        question = question.replace(choices=None)
    outcomes = sorted(state.outcomes, key=lambda o: (is_fresh_failure(o, now), o.at))
    snapshot = Snapshot(
        mood=mood,
        detail=first.label if first else "Idle",
        since=first.since if first else None,
        active_seats=state.seats,
        pending_owner_item=question,
        expression=expression,
        beats=(() if is_quiet else _latest_beats(state)) if read.include_beats else None,
        activities=tuple(activities[:MAX_LISTED]) if read.include_activities else None,
        face=_face(state, mood, expression) if read.include_face else None,
        outcomes=tuple(sorted(outcomes[-MAX_LISTED:], key=attrgetter("at")))
        if read.include_pet
        else None,
        quiet_hours=state.quiet if read.include_pet else None,
    )
    digest = blake2b(snapshot.model_dump_json().encode(), digest_size=12)
    return snapshot.model_copy(update={"cursor": digest.hexdigest()})


def _latest_beats(state: State) -> tuple[Beat, ...]:
    recent = (beat for beat in state.beats if state.now < beat.at + BEAT_LASTS)
    latest = {beat.kind: beat for beat in sorted(recent, key=attrgetter("at"))}
    return tuple(latest[kind] for kind in sorted(latest))


def _face(state: State, mood: Mood, expression: Expression | None) -> Face | None:
    if mood is Mood.NEEDS_YOU:
        return "needs_you"
    if any(is_fresh_failure(outcome, state.now) for outcome in state.outcomes):
        return "error"
    if expression and expression.kind == "say":
        return "new_message"
    if mood is Mood.THINKING or state.seats:
        return "working"
    return "voice" if mood is Mood.IN_VOICE else None
