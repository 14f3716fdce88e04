"""Drawings as lists of parts. ``OWN`` is a placeholder for the drawn object's own colour."""

from collections.abc import Iterable

from labkit.views.kit.sketch import Colour, Point, Sketch, oblong, oval, strokes

OWN = ""
WOOD, BARK, STONE, SLATE = "b98250", "6e462b", "a9a39b", "6f6a6c"
LEAF, CREAM, INK, GOLD = "7fb069", "fff4dc", "3d2f2a", "f2c14e"

Part = list[tuple[list[Point], str]]


def _points(flat: tuple[float, ...]) -> list[Point]:
    return list(zip(flat[::2], flat[1::2], strict=True))


def blob(colour: str, x: float, y: float, across: float, down: float = 0) -> Part:
    return [(oval(x, y, across, down or across, corners=20 if across > 8 else 10), colour)]


def slab(colour: str, left: float, top: float, right: float, bottom: float) -> Part:
    return [(oblong(left, top, right, bottom), colour)]


def shard(colour: str, *corners: float) -> Part:
    return [(_points(corners), colour)]


def rod(colour: str, width: float, *along: float) -> Part:
    """A line with round joints."""
    points = _points(along)
    joints = [oval(x, y, width / 2, width / 2, corners=8) for x, y in points]
    return [(each, colour) for each in (*strokes(points, width), *joints)]


def drawn(parts: Iterable[Part], own: str = STONE) -> Sketch:
    sketch = Sketch()
    for part in parts:
        for points, colour in part:
            sketch.fill(points, Colour.of(colour or own))
    return sketch
