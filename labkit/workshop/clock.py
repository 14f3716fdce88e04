"""Time: jump from one thing that is due to the next. Live play and catch-up both use this."""

from collections.abc import Callable, Iterator

from labkit.workshop import mind, tinkering, tooling
from labkit.workshop.state import World

Rule = Callable[[World], None]


def happenings(world: World, until: int) -> Iterator[None]:
    """Play up to and including ``until``, pausing after each thing that happens.

    Between happenings only sums of whole numbers grow, so how time is cut changes nothing.
    """
    while True:
        at, rule = _next_due(world)
        _pass(world, min(at, until) - world.now)
        if at > until:
            return
        rule(world)
        mind.reconsider(world)
        yield


def _pass(world: World, milliseconds: int) -> None:
    if pace := tinkering.pace(world):
        world.queue[0].done_us += pace * milliseconds
        world.bench_ms += milliseconds
    world.friendship_parts += world.content.items.friendship_per_minute * milliseconds
    world.now += milliseconds


def _next_due(world: World) -> tuple[int, Rule]:
    """Of things due in the same millisecond, the one that is listed first."""
    tinkerer, pip = world.tinkerer, world.pip
    due: list[tuple[int | None, Rule]] = [
        (tinkering.tools_wear_at(world), tooling.wear_bench),
        (tinkering.finishes_at(world), _finish),
        (tinkerer.mood_until, tinkering.calm_down),
        (tinkerer.until, _next_spell),
        (tinkerer.stint.until, _next_pastime),
        (pip.echoes[0][0] if pip.echoes else None, mind.mirror),
        (pip.knocks_at, mind.knock_scroll),
        (pip.until, mind.move_on),
    ]
    return min(((at, rule) for at, rule in due if at is not None), key=lambda each: each[0])


def _finish(world: World) -> None:
    tinkering.finish(world)
    mind.hear(world, world.content.room.places.tray)


def _next_spell(world: World) -> None:
    before = world.tinkerer.state
    tinkering.next_spell(world)
    if world.tinkerer.state != before:
        mind.notice(world, world.tinkerer.stint.spot)
    mind.follow_tinkerer(world)


def _next_pastime(world: World) -> None:
    tinkering.next_pastime(world)
    mind.follow_tinkerer(world)
