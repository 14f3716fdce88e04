"""The parts of Aseprite's JSON export that a pet needs. Other fields are ignored."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from labkit.core.authored import Authored
from labkit.core.fields import Switch, Text, Whole

Place = Annotated[Whole, Field(ge=0, le=16_384)]
Extent = Annotated[Whole, Field(ge=1, le=16_384)]


class _Exported(Authored):
    model_config = ConfigDict(extra="ignore", alias_generator=to_camel)


class Size(_Exported):
    w: Extent
    h: Extent


class Rectangle(Size):
    x: Place
    y: Place

    def fits(self, width: int, height: int) -> bool:
        return self.x + self.w <= width and self.y + self.h <= height


class Frame(_Exported):
    frame: Rectangle
    duration: Annotated[Whole, Field(ge=1, le=65_535, description="In milliseconds.")]
    rotated: Switch = False
    sprite_source_size: Rectangle | None = None
    source_size: Size | None = None

    @property
    def box(self) -> Rectangle:
        """The frame's rectangle in the picture, without Aseprite's Inner Padding."""
        outer, inner = self.frame, self.sprite_source_size or self.frame
        padding, odd = divmod(outer.w - inner.w, 2)
        if padding <= 0 or odd or outer.h - inner.h != 2 * padding:
            return outer
        return inner.replace(x=outer.x + padding, y=outer.y + padding)


class Tag(_Exported):
    name: Text
    first: Annotated[Place, Field(alias="from")]
    last: Annotated[Place, Field(alias="to")]
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: Annotated[int, Field(ge=0, le=65_535)] = 0

    def order(self) -> list[int]:
        """List the frames in playing order. Each pass of a ping-pong counts as one repeat."""
        there = list(range(self.first, self.last + 1))
        if self.direction.endswith("reverse"):
            there.reverse()
        if not self.direction.startswith("pingpong") or len(there) == 1:
            return there * max(1, self.repeat)
        if not self.repeat:
            return there + there[-2:0:-1]
        ways = (there[-2::-1] if n % 2 else there[1:] for n in range(1, self.repeat))
        return there + [index for way in ways for index in way]


class Bounds(_Exported):
    x: Whole
    y: Whole
    w: Place
    h: Place


class SliceKey(_Exported):
    """It holds from its frame until the next key's. An empty one means that there is none."""

    frame: Place
    bounds: Bounds


class Slice(_Exported):
    name: Text
    keys: tuple[SliceKey, ...] = ()
