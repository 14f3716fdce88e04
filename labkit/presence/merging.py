"""Several programs' presence as one state, to go through the same projection."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from labkit.presence.projection import State, leading
from labkit.presence.protocol import Outcome, Snapshot


def state_of(snapshot: Snapshot, now: datetime) -> State:
    """Read back a snapshot that opted into everything."""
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


def merged(own: State, name: str, others: Mapping[str, State], past: Iterable[Outcome]) -> State:
    """A program's name begins with that of the program which started it."""
    states = {**others, name: own}
    leaders = [each for each, state in states.items() if state.seats]
    activities, starts = [], []
    for each, state in states.items():
        only_waits = any(leader.startswith(f"{each}-") for leader in leaders)
        for activity in state.activities:
            if activity.kind == "leading" and state.seats:
                starts.append(activity.since or own.now)
            elif not (activity.kind == "working" and only_waits):
                activities.append(activity)
    if seats := sum(state.seats for state in states.values()):
        activities.append(leading(seats, min(starts, default=None)))
    expressions = (state.expression for state in states.values() if state.expression)
    return replace(
        own,
        activities=tuple(activities),
        seats=seats,
        questions=tuple(each for state in states.values() for each in state.questions),
        expression=max(expressions, key=lambda each: each.id, default=None),  # IDs rise with time
        beats=tuple(each for state in states.values() for each in state.beats),
        outcomes=(*past, *(each for state in states.values() for each in state.outcomes)),
    )
