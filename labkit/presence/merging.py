"""Merges several programs' presence into one state, which is projected like a single one."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from labkit.presence.projection import State, leading
from labkit.presence.protocol import Activity, Snapshot
from labkit.presence.work import RUNNING


def state_of(snapshot: Snapshot, now: datetime) -> State:
    """Rebuild a state from a snapshot that includes every optional part."""
    question = snapshot.pending_owner_item
    return State(
        now,
        snapshot.activities or (),
        snapshot.active_seats,
        (question,) if question else (),
        snapshot.expression,
        snapshot.beats or (),
        snapshot.outcomes or (),
    )


def merged(own: State, name: str, others: Mapping[str, State]) -> State:
    """Merge programs' states. A child program's name begins with its parent's name."""
    states = {**others, name: own}
    activities, starts = list[tuple[str, Activity]](), dict[str, datetime]()
    for each, state in states.items():
        for activity in state.activities:
            if activity.kind == "leading" and state.seats:
                starts[each] = activity.since or own.now
            else:
                activities.append((each, activity))
    shown = [activity for each, activity in activities if not _only_waits(each, activity, starts)]
    if seats := sum(state.seats for state in states.values()):
        shown.append(leading(seats, min(starts.values(), default=None)))
    expressions = (state.expression for state in states.values() if state.expression)
    return replace(
        own,
        activities=tuple(shown),
        seats=seats,
        questions=tuple(each for state in states.values() for each in state.questions),
        expression=max(expressions, key=lambda each: each.id, default=None),  # IDs rise with time
        beats=tuple(each for state in states.values() for each in state.beats),
        outcomes=tuple(each for state in states.values() for each in state.outcomes),
    )


def _only_waits(program: str, activity: Activity, starts: Mapping[str, datetime]) -> bool:
    """Is this the cell or command that started a running sweep, and so is only waiting for it?"""
    return activity.label.startswith(RUNNING) and any(
        leader.startswith(f"{program}-") and (activity.since or start) <= start
        for leader, start in starts.items()
    )
