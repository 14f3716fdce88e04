"""People, drawn once for each look and pose. A figure is about one unit tall, its feet at 0, 0."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from labkit.core.luck import Luck
from labkit.views.evening.block import palette
from labkit.views.kit.sketch import Colour, Point, Sketch, oblong, oval

HAIRCUTS = 4


class Pose(Enum):
    STAND = auto()
    WALK = auto()
    CARRY = auto()
    COOK = auto()
    EAT = auto()
    CHEER = auto()


@dataclass(frozen=True, slots=True)
class Look:
    shirt: Colour
    skin: Colour
    hair: Colour
    haircut: int


@lru_cache(maxsize=4096)
def look_of(resident_id: str, household: int) -> Look:
    def pick(what: str, choices: int) -> int:
        return int(Luck(0).uniform(what, resident_id) * choices)

    return Look(
        shirt=palette.household_colour(household),
        skin=palette.SKINS[pick("skin", len(palette.SKINS))],
        hair=palette.HAIRS[pick("hair", len(palette.HAIRS))],
        haircut=pick("haircut", HAIRCUTS),
    )


def sleeve(shirt: Colour) -> Colour:
    return shirt.mixed(palette.SHADE, 0.2)


# Where the left and the right hand are, on each of two beats.
_HANDS: dict[Pose, tuple[tuple[Point, Point], tuple[Point, Point]]] = {
    Pose.STAND: (((-0.24, -0.26), (0.24, -0.26)),) * 2,
    Pose.WALK: (((-0.29, -0.3), (0.18, -0.25)), ((-0.18, -0.25), (0.29, -0.3))),
    Pose.CARRY: (((-0.27, -0.3), (0.28, -0.3)), ((-0.18, -0.25), (0.28, -0.32))),
    Pose.COOK: (((-0.24, -0.3), (0.33, -0.46)), ((-0.24, -0.3), (0.25, -0.52))),
    Pose.EAT: (((-0.16, -0.3), (0.2, -0.34)), ((-0.16, -0.3), (0.14, -0.56))),
    Pose.CHEER: (((-0.24, -0.26), (0.34, -0.68)), ((-0.24, -0.26), (0.28, -0.38))),
}


@lru_cache(maxsize=4096)
def figure(look: Look, pose: Pose, beat: int) -> Sketch:
    sketch = Sketch()
    sketch.fill(oval(0, 0, 0.26, 0.09), palette.SHADE, 0.22)
    stride = (0.15 if beat else 0.03) if pose in (Pose.WALK, Pose.CARRY) else 0.08
    for side in (-1, 1):
        sketch.line([(side * 0.07, -0.25), (side * stride, 0)], 0.11, palette.INK)
    sketch.fill([(-0.13, -0.58), (0.13, -0.58), (0.2, -0.18), (-0.2, -0.18)], look.shirt)
    if pose is Pose.COOK:
        sketch.fill([(-0.08, -0.5), (0.08, -0.5), (0.14, -0.16), (-0.14, -0.16)], palette.PAPER)
    sketch.stamp(head(look), (0, -0.75), 1)
    for side, hand in zip((-1, 1), _HANDS[pose][beat], strict=True):
        sketch.line([(side * 0.13, -0.52), hand], 0.09, sleeve(look.shirt))
        sketch.fill(oval(*hand, 0.055, 0.055, corners=8), look.skin)
    _hold(sketch, pose)
    return sketch


def _hold(sketch: Sketch, pose: Pose) -> None:
    if pose is Pose.CARRY:
        sketch.fill(oval(0.3, -0.36, 0.06, 0.11), palette.LEAVES[1])
        sketch.fill(oval(0.41, -0.32, 0.06, 0.06), palette.TOMATO)
        sketch.fill(oblong(0.22, -0.3, 0.5, -0.04), palette.WOOD)
    elif pose is Pose.COOK:
        sketch.fill(oblong(-0.14, -1.08, 0.14, -0.9), palette.PAPER)
        sketch.fill(oval(0, -1.1, 0.21, 0.1), palette.PAPER)
    elif pose is Pose.EAT:
        sketch.fill(oval(-0.04, -0.33, 0.15, 0.06), palette.GLOW)
        sketch.fill([(-0.21, -0.32), (0.13, -0.32), (0.05, -0.2), (-0.13, -0.2)], palette.PAPER)


@lru_cache(maxsize=4096)
def head(look: Look) -> Sketch:
    """Draw a head centred on (0, 0)."""
    sketch = Sketch()
    behind = [
        None,
        oval(0, 0.05, 0.26, 0.27),
        oval(-0.04, -0.26, 0.1, 0.1),
        oval(0, -0.07, 0.29, 0.25),
    ]
    if outline := behind[look.haircut]:
        sketch.fill(outline, look.hair)
    sketch.fill(oval(0, 0, 0.21, 0.21), look.skin)
    sketch.fill([*oval(0, -0.01, 0.23, 0.23)[8:], (0.22, -0.04), (-0.06, -0.1)], look.hair)
    for x in (-0.04, 0.11):
        sketch.fill(oval(x, 0.03, 0.026, 0.036, corners=8), palette.INK)
    return sketch


@lru_cache(maxsize=4096)
def badge(look: Look) -> Sketch:
    """A face in a ring, for somebody who is on another floor."""
    sketch = Sketch()
    sketch.fill(oval(0, 0, 0.36, 0.36), look.shirt)
    sketch.fill(oval(0, 0, 0.3, 0.3), palette.PAPER)
    sketch.stamp(head(look), (0, 0.02), 0.95)
    return sketch
