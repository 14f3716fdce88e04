"""The event loop, which jumps from one due event to the next, in live play and in catch-up."""

from collections.abc import Callable, Iterator

from labkit.workshop.rules import mind, tinkering, tooling
from labkit.workshop.rules.state import World

Rule = Callable[[World], None]
Due = tuple[int | None, Rule]


def play_events(world: World, until: int) -> Iterator[None]:
    """Simulate up to and including ``until``, yielding after each event.

    Only integer counters change between events, so the step size cannot affect the result.
    """
    pip = world.pip
    while True:
        due: list[Due] = [
            *_tinkerer_due(world),
            (pip.echoes[0][0] if pip.echoes else None, mind.mirror),
            (pip.knocks_at, mind.knock_scroll),
            (pip.until, mind.move_on),
        ]
        state = world.tinkerer.state
        if not (rule := _play_first(world, due, until)):
            return
        _let_pip_see(world, rule, state)
        yield


def play_tinkerer_events(world: World, until: int) -> Iterator[None]:
    """A faster ``play_events`` that skips Pip, and any pastimes that cannot affect the work.

    This is for experiments. It leaves the world in a state that must not be displayed.
    """
    last = None if world.content.tinkerer.pastimes_change_pace else -1
    while _play_first(world, _tinkerer_due(world)[:last], until):
        yield


def _tinkerer_due(world: World) -> list[Due]:
    tinkerer = world.tinkerer
    return [
        (tinkering.tools_wear_at(world), tooling.wear_bench),
        (tinkering.finishes_at(world), tinkering.finish),
        (tinkerer.mood_until, tinkering.calm_down),
        (tinkerer.until, tinkering.next_spell),
        (tinkerer.stint.until, tinkering.next_pastime),
    ]


def _play_first(world: World, due: list[Due], until: int) -> Rule | None:
    """Play the next event that is due. On a tie, the one that is listed first wins."""
    at, rule = min(((at, rule) for at, rule in due if at is not None), key=lambda each: each[0])
    _pass(world, min(at, until) - world.now)
    if at > until:
        return None
    rule(world)
    return rule


def _pass(world: World, milliseconds: int) -> None:
    if pace := tinkering.pace(world):
        world.queue[0].done_us += pace * milliseconds
        world.bench_ms += milliseconds
    world.friendship_parts += world.content.items.friendship_per_minute * milliseconds
    world.now += milliseconds


def _let_pip_see(world: World, rule: Rule, state_before: str) -> None:
    if rule is tinkering.finish:
        mind.hear(world, world.content.room.places.tray)
    if world.tinkerer.state != state_before:
        mind.notice(world, world.tinkerer.stint.spot)
    if rule in (tinkering.next_spell, tinkering.next_pastime):
        mind.follow_tinkerer(world)
    mind.reconsider(world)
