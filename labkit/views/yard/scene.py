"""The yard as sketches, laid out on 1000 by 660 with the hotbar along the bottom."""

import math
from functools import cache

from labkit.tools.definitions.kinds import Task
from labkit.tools.rules import advice, hotbar, using
from labkit.tools.rules.state import HOTBAR_SLOTS, YardState
from labkit.views.evening.block.sprites import Pose, figure, look_of
from labkit.views.kit.sketch import Colour, Label, Point, Sketch, oblong, oval
from labkit.views.yard.icons import icon
from labkit.views.yard.parts import BARK, CREAM, GOLD, INK, WOOD, blob, drawn, rod, shard, slab
from labkit.views.yard.play import Play
from labkit.views.yard.props import prop

WIDTH, HEIGHT, GROUND = 1000, 660, 570
SLOT_WIDTH, FIRST_SLOT = 112, 52
REACH = 62

_INK, _CREAM, _GOLD = map(Colour.of, (INK, CREAM, GOLD))
_SOUND, _WORN = Colour.of("7fc4e8"), Colour.of("f08a4b")


def spot(at: tuple[float, float]) -> Point:
    return at[0] * WIDTH / 100, at[1] * GROUND / 100


@cache
def ground() -> Sketch:
    flowers = [
        blob((CREAM, GOLD, "e9a0b4", "8fb56a")[n % 4], n * 379 % WIDTH, 210 + n * n * 53 % 350, 2.6)
        for n in range(110)
    ]
    stream = (735, 150, 760, 230, 752, 300, 765, 370, 740, 440, 705, 490)
    return drawn(
        [
            slab("cfe6ee", 0, 0, WIDTH, 120),
            *(
                blob("ffffff", x, y, r, 12)
                for x, y, r in ((250, 26, 44), (285, 18, 28), (600, 30, 50))
            ),
            blob("b3cf9c", 140, 130, 260, 90),
            blob("9fc38a", 480, 140, 280, 90),
            blob("8fb880", 830, 140, 290, 105),
            slab("a9c97f", 0, 175, WIDTH, GROUND),
            blob("a9c97f", 560, 190, 330, 45),
            shard("918b88", 0, 95, 90, 70, 230, 84, 330, 100, 400, 160, 250, 185, 120, 205, 0, 200),
            shard("a9a39b", 0, 95, 90, 70, 230, 84, 330, 100, 200, 112, 70, 122),
            *flowers,
            rod("e3cf9f", 30, 110, 210, 240, 290, 400, 325, 560, 345, 700, 340),
            rod("e3cf9f", 26, 400, 325, 350, 450, 370, 570),
            rod("e3cf9f", 22, 815, 342, 885, 340, 885, 250, 815, 170),
            rod("d7dca8", 60, *stream),
            blob("d7dca8", 715, 500, 92, 54),
            rod("74b4cf", 46, *stream),
            blob("74b4cf", 715, 500, 82, 46),
            blob("8fc8dc", 735, 515, 40, 14),
            slab(BARK, 0, GROUND, WIDTH, HEIGHT),
            slab(WOOD, 0, GROUND, WIDTH, GROUND + 5),
        ]
    )


def task_at(play: Play, point: Point) -> str | None:
    def distance(key: str) -> float:
        x, y = spot(play.state.content.tasks[key].at)
        return math.dist(point, (x, y - 24))

    nearest = min(play.tasks, key=distance)
    return nearest if distance(nearest) <= REACH else None


def slot_at(point: Point) -> int | None:
    index = int((point[0] - FIRST_SLOT) // SLOT_WIDTH)
    return index if point[1] > GROUND and 0 <= index < HOTBAR_SLOTS else None


def scenery(play: Play) -> Sketch:
    """Draw everything that does not move, from back to front."""
    yard, sketch = play.state, Sketch()
    sketch.stamp(ground(), (0, 0), 1)
    x, y = spot(yard.content.tasks[play.task].at)
    sketch.fill(oval(x, y - 2, 54, 20, corners=28), _CREAM, 0.6)
    things = [
        (spot(task.at), prop(task.shape, task.colour, is_done=using.is_over(yard, key)), 1.0)
        for key in play.tasks
        for task in [yard.content.tasks[key]]
    ]
    for n, (who, neighbour) in enumerate(yard.content.neighbours.items(), 2):
        helps = who in yard.helpers
        beside = (x + 44 + 24 * list(yard.helpers).index(who), y + 12) if helps else None
        pose = Pose.CHEER if helps else Pose.CARRY if who in yard.loans else Pose.STAND
        things.append((beside or spot(neighbour.at), figure(look_of(who, n), pose, 0), 52))
    for at, thing, scale in sorted(things, key=lambda each: each[0][1]):
        sketch.stamp(thing, at, scale)
    for index in range(HOTBAR_SLOTS):
        _slot(sketch, yard, index)
    return sketch


def _slot(sketch: Sketch, yard: YardState, index: int) -> None:
    left, top = FIRST_SLOT + index * SLOT_WIDTH + 4, GROUND + 11
    right, bottom = left + SLOT_WIDTH - 8, HEIGHT - 6
    if index == yard.slot:
        sketch.fill(oblong(left - 4, top - 4, right + 4, bottom + 4), _GOLD)
    sketch.fill(oblong(left, top, right, bottom), Colour.of("4a2f22"))
    if tool := yard.tools.get(yard.hotbar[index] or ""):
        middle = ((left + right) / 2 + 6, top + 31)
        sketch.fill(oval(*middle, 33, 28), Colour.of("e9d6b0"))
        sketch.stamp(icon(yard.kind_of(tool).shape, yard.colour_of(tool)), middle, 1)
        _meter(sketch, (left + 6, bottom - 10), right - left - 12, tool.condition, is_wear=True)
        if not tool.durability:
            x, y = middle
            sketch.line(
                [(x - 20, y - 22), (x + 4, y - 4), (x - 4, y + 4), (x + 20, y + 22)], 5, _WORN
            )


def _meter(sketch: Sketch, at: Point, width: float, share: float, *, is_wear: bool) -> None:
    x, y = at
    sketch.fill(oblong(x - 1, y - 1, x + width + 1, y + 7), _INK)
    colour = _GOLD if not is_wear else _SOUND if share > 0.25 else _WORN
    sketch.fill(oblong(x, y, x + width * share, y + 6), colour)


def life(play: Play, swing: float) -> Sketch:
    """Draw the player, markers and labels. ``swing`` runs from 0 to 1 during a use."""
    yard, sketch = play.state, Sketch()
    task = yard.content.tasks[play.task]
    x, y = spot(task.at)
    if goal := advice.next_task(yard):
        wanted = yard.content.tasks[goal]
        across, down = spot(wanted.at)
        tip = down + min(y for _, y in prop(wanted.shape, wanted.colour, is_done=False).points)
        arrow = [(across - 11, tip - 20), (across + 11, tip - 20), (across, tip - 2)]
        sketch.line([*arrow, *arrow[:2]], 5, _INK)
        sketch.fill(arrow, _GOLD)
    stand = (max(22, x - 52), y + 10)
    sketch.stamp(figure(look_of("you", 1), Pose.WALK, 0), stand, 58)
    if tool := hotbar.held(yard):
        held = icon(yard.kind_of(tool).shape, yard.colour_of(tool))
        _turned(sketch, held, (stand[0] + 12, stand[1] - 18), math.sin(math.pi * swing) * 1.1)
    if play.task in yard.progress:
        _meter(
            sketch, (x - 32, y + 8), 64, min(1, yard.progress[play.task] / task.work), is_wear=False
        )
    for n in range(6 if 0.3 < swing < 1 else 0):
        out, angle = 60 * swing, -0.3 - n / 2
        chip = oval(x + out * math.cos(angle), y - 24 + out * math.sin(angle), 4, 4, corners=5)
        sketch.fill(chip, _GOLD if n % 2 else _CREAM, 1.3 - swing)
    sketch.labels += _labels(play, task)
    return sketch


def _turned(sketch: Sketch, tool: Sketch, grip: Point, angle: float) -> None:
    cos, sin = math.cos(angle), math.sin(angle)
    points = [
        ((x + 15) * cos - (y - 18) * sin, (x + 15) * sin + (y - 18) * cos) for x, y in tool.points
    ]
    sketch.stamp(Sketch(points, tool.corners, tool.colours, tool.alphas), grip, 0.75)


def _labels(play: Play, task: Task) -> list[Label]:
    yard, (x, y) = play.state, spot(task.at)
    labels = [Label(task.name, (x, min(y + 31, GROUND - 14)), 14, _INK, _CREAM)]
    if use := play.last_use:
        text = f"+{yard.content.listed(use.gained)}" if use.gained else f"+{use.work:.0f} work"
        labels.append(Label("Crack!" if use.broke else text, (x + 62, y - 62), 14, _INK, _GOLD))
    for key, command in yard.keys.items():
        if command.startswith("slot ") and len(key) == 1:
            left = FIRST_SLOT + (int(command.removeprefix("slot ")) - 1) * SLOT_WIDTH
            labels.append(Label(key.upper(), (left + 18, GROUND + 24), 11, _CREAM, _INK))
    return labels
