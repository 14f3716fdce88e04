"""The model ``familiar``: somebody opens the room at any moment, and only watches."""

from collections.abc import Iterator
from itertools import pairwise

from pydantic import Field

from labkit.balance.case import Case, Experiment, seed_of
from labkit.core.fields import Number, Switch
from labkit.core.luck import Luck
from labkit.core.units import duration
from labkit.experiments.model import Measure
from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.fields import milliseconds
from labkit.workshop.rules import mind
from labkit.workshop.rules.clock import play_events as happenings
from labkit.workshop.rules.new_game import new_world as found

LONGEST_WAIT_MS = 6 * 3600 * 1000

Change = tuple[float, PipState]


class FamiliarParams(Case):
    SYSTEM = "familiar"

    arrives_within_minutes: Number = Field(
        default=10.0, ge=0, le=600, description="The viewer comes at any time in the first so many."
    )
    minutes: Number = Field(default=30.0, ge=1, le=600, title="Minutes watched")
    watched: Switch = Field(default=True, title="A view is open")


def arrival_ms(case: FamiliarParams, luck: Luck) -> int:
    return milliseconds(60 * case.arrives_within_minutes * luck.uniform("arrival"))


def _changes(case: FamiliarParams, luck: Luck, for_ms: int) -> Iterator[Change]:
    """Pip's state as the viewer comes, and each change of it, in seconds since then."""
    world, arrives = found(case.content, seed_of(luck)), arrival_ms(case, luck)
    world.is_drawn = False
    for _ in happenings(world, arrives):
        pass
    yield 0, (state := world.pip.state)
    if case.watched:
        mind.be_watched(world)
    for _ in happenings(world, arrives + for_ms):
        if world.pip.state is not state:
            yield (world.now - arrives) / 1000, (state := world.pip.state)


def _first_change(case: FamiliarParams, luck: Luck) -> dict[str, float]:
    changes = _changes(case, luck, LONGEST_WAIT_MS)
    next(changes)
    return {"first_change_seconds": next(changes, (LONGEST_WAIT_MS / 1000,))[0]}


def _tell_first_change(case: FamiliarParams, luck: Luck) -> list[str]:
    name, changes = case.content.familiar.name, _changes(case, luck, LONGEST_WAIT_MS)
    opening = f"A viewer comes {duration(arrival_ms(case, luck) / 1000)} into a new workshop."
    lines = [f"{opening} {name} is {next(changes)[1]}."]
    if change := next(changes, None):
        lines.append(f"Nothing changes for {duration(change[0])}. Then {name} is {change[1]}.")
    return lines


def _tell_lull(case: FamiliarParams, luck: Luck) -> list[str]:
    name, changes = case.content.familiar.name, _spells(case, luck)
    return [f"{duration(at)} in: {name} is {state} for {duration(n)}." for at, state, n in changes]


def _spells(case: FamiliarParams, luck: Luck) -> list[tuple[float, PipState, float]]:
    """When each state begins, and for how long the viewer sees it."""
    changes = list(_changes(case, luck, milliseconds(60 * case.minutes)))
    spans = pairwise([*changes, (60 * case.minutes, changes[-1][1])])
    return [(start, state, round(end - start, 3)) for (start, state), (end, _) in spans]


def time_use(case: FamiliarParams, luck: Luck) -> dict[str, float]:
    seconds, spent, longest = 60 * case.minutes, dict.fromkeys(PipState, 0.0), 0.0
    for _, state, length in _spells(case, luck):
        spent[state] += length
        longest = max(longest, length)
    shares = {f"{state}_share": each / seconds for state, each in spent.items()}
    return shares | {"longest_lull_seconds": longest}


LULL, SHARE = Measure(unit="seconds", margin=1, better="lower"), Measure(unit="share", margin=0.002)
FIRST_CHANGE = Experiment(_first_change, {"first_change_seconds": LULL}, _tell_first_change)
TIME_USE = Experiment(
    time_use,
    {f"{state}_share": SHARE for state in PipState} | {"longest_lull_seconds": LULL},
    _tell_lull,
)
CASE = FamiliarParams
EXPERIMENTS = (FIRST_CHANGE, TIME_USE)
