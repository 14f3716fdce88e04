"""The ``familiar`` model: a viewer opens the room at a random moment and only watches."""

from collections.abc import Iterator
from itertools import pairwise

from pydantic import Field

from labkit.core.fields import Number, Switch
from labkit.core.luck import Luck
from labkit.core.units import duration
from labkit.experiments.content_params import ContentParams, seed_of
from labkit.experiments.model import Measure, Model
from labkit.workshop.definitions.content import Content
from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.fields import milliseconds
from labkit.workshop.rules import mind
from labkit.workshop.rules.clock import play_events
from labkit.workshop.rules.new_game import new_world

LONGEST_WAIT_MS = 6 * 3600 * 1000

Change = tuple[float, PipState]


class FamiliarParams(ContentParams):
    SYSTEM = "familiar"

    content: Content
    arrives_within_minutes: Number = Field(
        default=10.0, ge=0, le=600, description="The viewer comes at any time in the first so many."
    )
    minutes: Number = Field(default=30.0, ge=1, le=600, title="Minutes watched")
    watched: Switch = Field(default=True, title="A view is open")


def arrival_ms(params: FamiliarParams, luck: Luck) -> int:
    return milliseconds(60 * params.arrives_within_minutes * luck.uniform("arrival"))


def _changes(params: FamiliarParams, luck: Luck, for_ms: int) -> Iterator[Change]:
    """Yield (seconds since the viewer arrived, Pip's state), on arrival and at each change."""
    world, arrives = new_world(params.content, seed_of(luck)), arrival_ms(params, luck)
    world.is_drawn = False
    for _ in play_events(world, arrives):
        pass
    yield 0, (state := world.pip.state)
    if params.watched:
        mind.be_watched(world)
    for _ in play_events(world, arrives + for_ms):
        if world.pip.state is not state:
            yield (world.now - arrives) / 1000, (state := world.pip.state)


def first_change(params: FamiliarParams, luck: Luck) -> dict[str, float]:
    changes = _changes(params, luck, LONGEST_WAIT_MS)
    next(changes)
    return {"first_change_seconds": next(changes, (LONGEST_WAIT_MS / 1000,))[0]}


def _tell_first_change(params: FamiliarParams, luck: Luck) -> list[str]:
    name, changes = params.content.familiar.name, _changes(params, luck, LONGEST_WAIT_MS)
    opening = f"A viewer comes {duration(arrival_ms(params, luck) / 1000)} into a new workshop."
    lines = [f"{opening} {name} is {next(changes)[1]}."]
    if change := next(changes, None):
        lines.append(f"Nothing changes for {duration(change[0])}. Then {name} is {change[1]}.")
    return lines


def _tell_lull(params: FamiliarParams, luck: Luck) -> list[str]:
    name, changes = params.content.familiar.name, _spells(params, luck)
    return [f"{duration(at)} in: {name} is {state} for {duration(n)}." for at, state, n in changes]


def _spells(params: FamiliarParams, luck: Luck) -> list[tuple[float, PipState, float]]:
    """List each state that the viewer sees as (start, state, length), in seconds."""
    changes = list(_changes(params, luck, milliseconds(60 * params.minutes)))
    spans = pairwise([*changes, (60 * params.minutes, changes[-1][1])])
    return [(start, state, round(end - start, 3)) for (start, state), (end, _) in spans]


def time_use(params: FamiliarParams, luck: Luck) -> dict[str, float]:
    seconds, spent, longest = 60 * params.minutes, dict.fromkeys(PipState, 0.0), 0.0
    for _, state, length in _spells(params, luck):
        spent[state] += length
        longest = max(longest, length)
    shares = {f"{state}_share": each / seconds for state, each in spent.items()}
    return shares | {"longest_lull_seconds": longest}


LULL, SHARE = Measure(unit="seconds", margin=1, better="lower"), Measure(unit="share", margin=0.002)
FIRST_CHANGE = Model(
    first_change, measures={"first_change_seconds": LULL}, story=_tell_first_change
)
TIME_USE = Model(
    time_use,
    measures={f"{state}_share": SHARE for state in PipState} | {"longest_lull_seconds": LULL},
    story=_tell_lull,
)
PARTS = (FIRST_CHANGE, TIME_USE)
