"""Projects positions in tiles (east, south, up) to pixels on the canvas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from labkit.views.kit.sketch import Point

Spot = tuple[float, float, float]

TILT = 0.68  # how tall a tile of ground looks
RISE = 0.78  # how tall a tile of wall looks


@dataclass(frozen=True, slots=True)
class Camera:
    """How the viewer has turned the model. Panning is in fractions of the canvas."""

    degrees: float = 18
    zoom: float = 1
    pan: Point = (0, 0)

    def turned(self, degrees: float) -> Self:
        return replace(self, degrees=(self.degrees + degrees) % 360)

    def panned(self, x: float, y: float) -> Self:
        reach = self.zoom / 2  # far enough to centre an edge, never to lose the block
        across, down = (
            min(max(each, -reach), reach) for each in (self.pan[0] + x, self.pan[1] + y)
        )
        return replace(self, pan=(across, down))

    def zoomed(self, factor: float, about: Point = (0.5, 0.5)) -> Self:
        """Zoom, keeping what is under ``about`` where it is."""
        zoom = min(max(self.zoom * factor, 0.7), 6)
        x, y = ((about[i] - 0.5 - self.pan[i]) * (1 - zoom / self.zoom) for i in (0, 1))
        return replace(self, zoom=zoom).panned(x, y)


class Lens:
    """A camera, fitted so that ``extent`` fills a canvas of this size at zoom 1."""

    def __init__(self, camera: Camera, extent: Sequence[Spot], width: int, height: int) -> None:
        self.width, self.height = width, height
        self._cos = math.cos(math.radians(camera.degrees))
        self._sin = math.sin(math.radians(camera.degrees))
        self.scale, self._left, self._top = 1.0, 0.0, 0.0
        xs, ys = zip(*(self.project(*spot) for spot in extent), strict=True)
        self.scale = camera.zoom * min(width / (max(xs) - min(xs)), height / (max(ys) - min(ys)))
        self._left = width * (0.5 + camera.pan[0]) - self.scale * (max(xs) + min(xs)) / 2
        self._top = height * (0.5 + camera.pan[1]) - self.scale * (max(ys) + min(ys)) / 2

    def project(self, x: float, y: float, z: float = 0) -> Point:
        return (
            self._left + self.scale * (x * self._cos - y * self._sin),
            self._top + self.scale * ((x * self._sin + y * self._cos) * TILT - z * RISE),
        )

    def nearness(self, x: float, y: float) -> float:
        """Return how near a point is to the viewer. A direction facing them is positive."""
        return x * self._sin + y * self._cos

    @property
    def axes(self) -> list[Point]:
        """The origin's pixel, and the steps from it of a tile east, south and up."""
        left, top = self.project(0, 0, 0)
        ends = (self.project(*each) for each in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        return [(left, top), *((x - left, y - top) for x, y in ends)]

    def rightness(self, x: float, y: float) -> float:
        return x * self._cos - y * self._sin

    def ground_at(self, point: Point, z: float = 0) -> Point:
        """Return the position at height ``z`` that appears at this pixel."""
        right = (point[0] - self._left) / self.scale
        near = ((point[1] - self._top) / self.scale + z * RISE) / TILT
        return right * self._cos + near * self._sin, near * self._cos - right * self._sin

    @property
    def text_size(self) -> float:
        return min(max(self.scale * 0.5, 10), 14)
