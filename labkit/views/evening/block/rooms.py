"""Rooms with their near walls cut away, and where people stand in them."""

import math
from functools import partial

from labkit.evening.definitions.service import Offer, Service
from labkit.views.evening.block import furniture, palette
from labkit.views.evening.block.painter import SIDES, Painter, Prop, back_to_front
from labkit.views.evening.block.site import ROOM_DEPTH, ROOM_WIDTH, STOREY
from labkit.views.kit.sketch import Colour, Point

FRONT = (0, 1)
HOME_STOVE, HOME_TABLE = (-0.9, -0.75), (-0.4, 0.8)
COUNTER = (0.9, -0.8)
DINING_TABLES = ((-1.15, 0.6), (1.15, 0.6))


def _around(centre: Point, seats: int) -> list[Point]:
    """As crowd.js seats the diners."""
    angles = (math.tau * seat / seats - math.pi / 2 for seat in range(seats))
    return [(centre[0] + 0.92 * math.cos(a), centre[1] + 0.92 * math.sin(a)) for a in angles]


def _cutaway(paint: Painter, floor: Colour, wall: Colour, props: list[Prop]) -> None:
    paint.mat(ROOM_WIDTH, ROOM_DEPTH, floor)
    for board in range(-3, 4):
        paint.at(0, board / 2).mat(ROOM_WIDTH, 0.035, floor.mixed(palette.SHADE, 0.1))
    for side in SIDES:
        if not paint.sees(side):
            _wall(paint, side, 1.1, wall)
    back_to_front(props)
    for side in filter(paint.sees, SIDES):
        _wall(paint, side, 0.2, wall)


def _wall(paint: Painter, side: Point, height: float, colour: Colour) -> None:
    size = (0.16, ROOM_DEPTH, height) if side[0] else (ROOM_WIDTH + 0.16, 0.16, height)
    paint = paint.at(side[0] * ROOM_WIDTH / 2, side[1] * ROOM_DEPTH / 2)
    paint.box(size, colour, palette.PAPER)
    inside = (-side[0], -side[1])
    if height < 1:
        return
    if side == FRONT:
        paint.panel(size, inside, (-0.4, 0, 0.4, 0.95), palette.WOOD)
    else:
        paint.panel(size, inside, (0.2, 0.4, 1.4, 0.98), palette.PAPER)
        paint.panel(size, inside, (0.28, 0.47, 1.32, 0.91), palette.GLASS)


def home(paint: Painter, colour: Colour) -> None:
    rug = colour.mixed(palette.PAPER, 0.45)

    def dining(paint: Painter) -> None:
        paint.disc(1.05, rug)
        furniture.table(paint)

    props: list[Prop] = [
        (paint.at(-1.2, -1.5), furniture.stove),
        (paint.at(1.65, -1), partial(furniture.bed, blanket=colour)),
        (paint.at(*HOME_TABLE), dining),
        (paint.at(1.9, 1.45), furniture.plant),
    ]
    _cutaway(paint, palette.BOARDS, palette.PLASTER.mixed(colour, 0.14), props)


def empty_room(paint: Painter) -> None:
    props: list[Prop] = [
        (paint.at(-1.7, -1.3), furniture.crates),
        (paint.at(1.9, -1.4), furniture.plant),
    ]
    _cutaway(paint, palette.STONE, palette.PLASTER, props)


def service_room(paint: Painter, service: Service, *, preview: bool) -> None:
    colour = Colour.of(service.color)
    fit = paint.faded(0.72) if preview else paint
    props: list[Prop]
    if service.kind is Offer.MEAL:
        cloth = colour.mixed(palette.PAPER, 0.15)
        props = [(fit.at(0.9, -1.5), partial(furniture.stove, width=2.6))]
        props += [(fit.at(-1.6, -1.4), furniture.crates)]
        props += [(fit.at(*at), partial(furniture.table, cloth=cloth)) for at in DINING_TABLES]
        props += [(fit.at(*at), furniture.stool) for e in DINING_TABLES for at in _around(e, 3)]
    else:
        bank = partial(furniture.lockers, colour=colour)
        props = [(fit.at(across, -1.45), bank) for across in (-1.4, 0, 1.4)]
        props += [(fit.at(1.9, 1.4), furniture.plant), (fit.at(-1.5, 1.4), furniture.bench)]
    _cutaway(paint, colour.mixed(palette.PAPER, 0.7), palette.PLASTER, props)


def ground_storey(paint: Painter, service: Service | None) -> None:
    """A room from outside, as the storey that the homes stand on."""
    size = (ROOM_WIDTH + 0.16, ROOM_DEPTH + 0.16, STOREY)
    paint.box(size, palette.BRICK, palette.PAPER)
    for side in SIDES:
        for left in (-1.7, 0.8):
            paint.panel(size, side, (left, 0.4, left + 0.9, 1.05), palette.PAPER)
            glass = palette.GLOW if service else palette.GLASS
            paint.panel(size, side, (left + 0.08, 0.47, left + 0.82, 0.98), glass)
    paint.panel(size, FRONT, (-0.4, 0, 0.4, 1.05), palette.WOOD)
    if service:
        furniture.awning(paint.at(0, size[1] / 2, STOREY), 4.2, 0.8, Colour.of(service.color))


def roof(paint: Painter) -> None:
    """Draw the roof of a room that has no home on the floor in view."""
    paint.box((ROOM_WIDTH + 0.4, ROOM_DEPTH + 0.4, 0.2), palette.TERRACOTTA)
