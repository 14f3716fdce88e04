"""A picture as plain data: coloured polygons, back to front, and labels on top."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

Point = tuple[float, float]


class Colour(NamedTuple):
    red: int
    green: int
    blue: int

    @classmethod
    def of(cls, text: str) -> "Colour":
        """Read 3, 4, 6 or 8 hexadecimal digits. Transparency is dropped."""
        digits = text.removeprefix("#")
        return cls(
            *bytes.fromhex(digits if len(digits) > 4 else "".join(2 * d for d in digits))[:3]
        )

    def mixed(self, other: "Colour", share: float) -> "Colour":
        return Colour(*(round(a + (b - a) * share) for a, b in zip(self, other, strict=True)))

    @property
    def css(self) -> str:
        return f"#{bytes(self).hex()}"


class Label(NamedTuple):
    text: str
    at: Point
    size: float
    ink: Colour
    paper: Colour

    @property
    def width(self) -> float:
        """An estimate: only the browser can measure text, and it is told to fit this."""
        return (len(self.text) * 0.57 + 1.4) * self.size


@cache
def _circle(corners: int) -> list[Point]:
    angles = (step * math.tau / corners for step in range(corners))
    return [(math.cos(angle), math.sin(angle)) for angle in angles]


def oval(x: float, y: float, across: float, down: float, *, corners: int = 16) -> list[Point]:
    """The outline of an ellipse with these two radii."""
    return [(x + across * cos, y + down * sin) for cos, sin in _circle(corners)]


def oblong(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def strokes(points: Sequence[Point], width: float) -> Iterable[list[Point]]:
    """A thick line, as one polygon for each segment."""
    for (x0, y0), (x1, y1) in pairwise(points):
        length = math.hypot(x1 - x0, y1 - y0) or 1
        dx, dy = (y0 - y1) / length * width / 2, (x1 - x0) / length * width / 2
        yield [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)]


@dataclass(slots=True)
class Sketch:
    """Held in parallel lists, as a canvas takes it in one batch."""

    points: list[Point] = field(default_factory=list)
    corners: list[int] = field(default_factory=list)
    colours: list[Colour] = field(default_factory=list)
    alphas: list[float] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def fill(self, points: Sequence[Point], colour: Colour, alpha: float = 1) -> None:
        self.points += points
        self.corners.append(len(points))
        self.colours.append(colour)
        self.alphas.append(alpha)

    def line(self, points: Sequence[Point], width: float, colour: Colour) -> None:
        for polygon in strokes(points, width):
            self.fill(polygon, colour)

    def paths(self) -> Iterator[tuple[str, Colour, float]]:
        """Each polygon as an SVG path, with its colour and opacity."""
        points = iter(self.points)
        for corners, colour, alpha in zip(self.corners, self.colours, self.alphas, strict=True):
            outline = " ".join("{:.3f},{:.3f}".format(*next(points)) for _ in range(corners))
            yield f"M{outline}Z", colour, alpha

    def stamp(self, other: "Sketch", at: Point, scale: float) -> None:
        """Add a copy of another sketch, moved and scaled."""
        left, top = at
        self.points += [(left + x * scale, top + y * scale) for x, y in other.points]
        self.corners += other.corners
        self.colours += other.colours
        self.alphas += other.alphas
