"""Draw solid objects in a room's local coordinates: across, towards the door, and up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from labkit.views.evening.block import palette
from labkit.views.evening.block.camera import Lens, Spot
from labkit.views.kit.sketch import Colour, Label, Point, Sketch, oblong, oval, strokes

SIDES: tuple[Point, ...] = ((0, -1), (1, 0), (0, 1), (-1, 0))


@dataclass(frozen=True, slots=True)
class Frame:
    """A position and the way it faces."""

    x: float = 0
    y: float = 0
    z: float = 0
    facing: Point = (0, 1)

    def direction(self, across: float, forward: float) -> Point:
        east, south = self.facing
        return across * south + forward * east, forward * south - across * east

    def spot(self, across: float, forward: float, up: float = 0) -> Spot:
        east, south = self.direction(across, forward)
        return self.x + east, self.y + south, self.z + up

    def moved(self, across: float = 0, forward: float = 0, up: float = 0) -> "Frame":
        return Frame(*self.spot(across, forward, up), self.facing)


@dataclass(frozen=True, slots=True)
class Painter:
    sketch: Sketch
    lens: Lens
    frame: Frame
    alpha: float = 1

    def on(self, frame: Frame) -> Self:
        return replace(self, frame=frame)

    def at(self, across: float = 0, forward: float = 0, up: float = 0) -> Self:
        return self.on(self.frame.moved(across, forward, up))

    def faded(self, alpha: float) -> Self:
        return replace(self, alpha=self.alpha * alpha)

    def pixel(self, across: float = 0, forward: float = 0, up: float = 0) -> Point:
        return self.lens.project(*self.frame.spot(across, forward, up))

    def sees(self, side: Point) -> bool:
        """Is a face that points in this direction visible to the viewer?"""
        return self.lens.nearness(*self.frame.direction(*side)) > 0.01

    def face(self, corners: Iterable[Spot], colour: Colour) -> None:
        self.sketch.fill([self.pixel(*corner) for corner in corners], colour, self.alpha)

    def flat(self, outline: Iterable[Point], colour: Colour, up: float = 0) -> None:
        self.face(((across, forward, up) for across, forward in outline), colour)

    def mat(self, width: float, depth: float, colour: Colour, up: float = 0) -> None:
        self.flat(oblong(-width / 2, -depth / 2, width / 2, depth / 2), colour, up)

    def disc(self, radius: float, colour: Colour, up: float = 0) -> None:
        self.flat(oval(0, 0, radius, radius, corners=16 if radius < 1 else 40), colour, up)

    def track(self, points: Sequence[Point], width: float, colour: Colour) -> None:
        """A path on the ground, with round corners."""
        for outline in strokes(points, width):
            self.flat(outline, colour)
        for point in points:
            self.at(*point).disc(width / 2, colour)

    def ball(self, radius: float, colour: Colour, up: float = 0) -> None:
        size = radius * self.lens.scale
        self.sketch.fill(oval(*self.pixel(up=up), size, size, corners=28), colour, self.alpha)

    def box(self, size: Spot, colour: Colour, top: Colour | None = None) -> None:
        """A box that stands centred on this spot: width, depth and height."""
        width, depth, height = size
        for side in filter(self.sees, SIDES):
            rightness = self.lens.rightness(*self.frame.direction(*side))
            shaded = colour.mixed(palette.SHADE, 0.17 + 0.12 * rightness)
            half = (depth if side[0] else width) / 2
            self.panel(size, side, (-half, 0, half, height), shaded)
        self.mat(width, depth, top or colour, height)

    def panel(
        self, size: Spot, side: Point, area: tuple[float, float, float, float], colour: Colour
    ) -> None:
        """Draw a door or window on a box's side, if visible. ``area``: left, foot, right, top."""
        if self.sees(side):
            x, y = side[0] * size[0] / 2, side[1] * size[1] / 2
            along_x, along_y = abs(side[1]), abs(side[0])
            self.face(
                ((x + at * along_x, y + at * along_y, up) for at, up in oblong(*area)), colour
            )

    def label(
        self, text: str, up: float = 0, ink: Colour = palette.INK, paper: Colour = palette.PAPER
    ) -> None:
        shown = text if len(text) <= 44 else f"{text[:43]}…"
        self.sketch.labels.append(Label(shown, self.pixel(up=up), self.lens.text_size, ink, paper))


Prop = tuple[Painter, Callable[[Painter], None]]


def back_to_front(props: Iterable[Prop]) -> None:
    """Draw each thing where its painter stands, the farthest first."""
    for painter, draw in sorted(
        props, key=lambda p: p[0].lens.nearness(p[0].frame.x, p[0].frame.y)
    ):
        draw(painter)
