"""The tinkerer's behaviour: spells, pastimes, work and moods. Pip never affects it."""

import math

from labkit.core.units import divide_up
from labkit.workshop.definitions.fields import Mood, Point, draw_ms, milliseconds
from labkit.workshop.rules.state import Commission, Place, Remark, Stint, World
from labkit.workshop.rules.tooling import bench_pace


def reluctance(world: World) -> float:
    return world.kind_of(world.queue[0].item).reluctance if world.queue else 1


def next_spell(world: World) -> None:
    tinkerer = world.tinkerer
    weights = world.content.tinkerer.weights_after(tinkerer.state, reluctance(world))
    mark = world.luck.uniform("next", tinkerer.spell) * sum(weights.values())
    for state, weight in weights.items():  # noqa: B007 (the one that it stops at is the choice)
        if (mark := mark - weight) < 0:
            break
    begin_spell(world, state)


def begin_spell(world: World, state: str) -> None:
    tinkerer = world.tinkerer
    tinkerer.state, tinkerer.since = state, world.now
    tinkerer.spell, tinkerer.stints = tinkerer.spell + 1, 0
    tinkerer.stretch = world.content.tinkerer.stretch(state, reluctance(world))
    time_spell(world)
    next_pastime(world)


def time_spell(world: World) -> None:
    """Set the spell's end. If its range was edited, the same random draw gives a new length."""
    tinkerer = world.tinkerer
    share = world.luck.uniform("spell", tinkerer.spell)
    length = draw_ms(world.habit.seconds, share, tinkerer.stretch)
    tinkerer.until = max(world.now, tinkerer.since + length)


def next_pastime(world: World) -> None:
    """Start the state's next pastime. They come in order, beginning with a random one."""
    tinkerer, character, luck = world.tinkerer, world.content.tinkerer, world.luck
    choices = (not world.queue and world.habit.idle_pastimes) or world.habit.pastimes
    first = int(luck.uniform("pastime", tinkerer.spell) * len(choices))
    pastime = choices[(first + tinkerer.stints) % len(choices)]
    tinkerer.stints += 1
    origin, spot = position(world), world.content.room.spots[pastime.spot]
    arrives = world.now + milliseconds(math.dist(origin, spot) / character.walking_speed)
    stay = draw_ms(character.pastime_seconds, luck.uniform("stay", tinkerer.spell, tinkerer.stints))
    tinkerer.stint = Stint(pastime, origin, spot, world.now, arrives, arrives + stay)
    if pastime.pose == "tidy":
        world.scroll_fell_at = None
    is_at_ease = (tinkerer.mood, tinkerer.confidence) == (Mood.CALM, character.confidence)
    if pastime.feeling and is_at_ease and tinkerer.stints <= len(choices):  # once in a spell
        feel(world, pastime.feeling)


def position(world: World) -> Point:
    stint = world.tinkerer.stint
    if world.now >= stint.arrives:
        return stint.spot
    share = (world.now - stint.since) / (stint.arrives - stint.since)
    x, y, z = (a + share * (b - a) for a, b in zip(stint.origin, stint.spot, strict=True))
    return x, y, z


def pace(world: World) -> int:
    """Return the microseconds of work that he does per millisecond, which is at most 1,000."""
    if not (world.queue and world.habit.works):
        return 0
    return round(1000 * world.content.tinkerer.pace.get(world.tinkerer.mood, 1) * bench_pace(world))


def finishes_at(world: World) -> int | None:
    """Return when the first commission in the queue would be done at his current pace."""
    if not (rate := pace(world)):
        return None
    head = world.queue[0]
    return world.now + divide_up(max(0, world.work_us(head) - head.done_us), rate)


def tools_wear_at(world: World) -> int | None:
    if not (world.queue and world.habit.works):
        return None
    use_ms = milliseconds(world.content.tinkerer.bench.seconds_per_use)
    return world.now + max(0, use_ms - world.bench_ms)


def take_on(world: World, commission: Commission) -> None:
    world.queue.append(commission)
    if world.kind_of(commission.item).reluctance >= world.content.tinkerer.dreads_from:
        feel(world, "dread")
    if len(world.queue) == 1 and world.habit.idle_pastimes:
        next_pastime(world)


def finish(world: World) -> None:
    """Move the finished item to the tray. The work takes effect when the item is collected."""
    commission = world.queue.pop(0)
    world.tray.append(commission)
    world.items[commission.item].place = Place.TRAY
    world.finished += 1
    feel(world, commission.task)
    if not world.queue and world.habit.idle_pastimes:
        next_pastime(world)


def feel(world: World, cause: str) -> None:
    if feeling := world.content.tinkerer.feelings.get(cause):
        set_mood(world, feeling.mood, feeling.confidence)
        world.tinkerer.mood_until = world.now + milliseconds(feeling.seconds)
    say(world, cause)


def calm_down(world: World) -> None:
    set_mood(world, Mood.CALM, world.content.tinkerer.confidence)


def set_mood(world: World, mood: Mood, confidence: float) -> None:
    """Set the tinkerer's mood until something changes it. Pip copies it after a delay."""
    tinkerer = world.tinkerer
    if mood is not tinkerer.mood:
        arrives = world.now + milliseconds(world.content.familiar.mirror_seconds)
        echoes = world.pip.echoes
        echoes.append((max(arrives, echoes[-1][0]) if echoes else arrives, mood))
    tinkerer.mood, tinkerer.confidence, tinkerer.mood_until = mood, confidence, None


def say(world: World, occasion: str) -> None:
    if lines := world.content.tinkerer.lines.get(occasion):
        if not isinstance(lines, str):
            lines = lines[int(world.luck.uniform("line", world.now) * len(lines))]
        world.tinkerer.remark = Remark(lines, world.now)
