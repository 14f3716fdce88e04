"""Furniture and other small objects, each drawn at its painter's position."""

from labkit.views.evening.block import palette
from labkit.views.evening.block.painter import SIDES, Painter
from labkit.views.kit.sketch import Colour


def table(paint: Painter, cloth: Colour = palette.PAPER) -> None:
    paint.box((0.25, 0.25, 0.45), palette.WOOD)
    paint.disc(0.62, palette.WOOD.mixed(palette.SHADE, 0.2), 0.42)
    paint.disc(0.62, cloth, 0.5)
    paint.disc(0.2, palette.TERRACOTTA, 0.52)
    paint.ball(0.1, palette.GLOW, 0.6)


def stool(paint: Painter) -> None:
    paint.box((0.34, 0.34, 0.25), palette.WOOD)


def stove(paint: Painter, width: float = 2) -> None:
    size = (width, 0.7, 0.6)
    paint.box(size, palette.PAPER, palette.STONE)
    paint.panel(size, (0, 1), (-0.75, 0.1, -0.1, 0.45), palette.IRON)
    paint.at(-0.42, 0, 0.6).mat(0.8, 0.55, palette.IRON)
    paint.at(-0.42, 0, 0.6).box((0.4, 0.36, 0.24), palette.TOMATO)
    paint.at(0.5, 0, 0.6).mat(0.5, 0.4, palette.GLASS)


def bed(paint: Painter, blanket: Colour) -> None:
    paint.box((1.15, 1.7, 0.3), palette.WOOD, palette.PAPER)
    paint.at(0, 0.26, 0.3).box((1.17, 1.18, 0.08), blanket)


def plant(paint: Painter) -> None:
    paint.box((0.32, 0.32, 0.3), palette.TERRACOTTA)
    paint.ball(0.3, palette.LEAVES[1], 0.6)
    paint.at(-0.08).ball(0.17, palette.LEAVES[2], 0.75)


def crates(paint: Painter) -> None:
    paint.box((0.75, 0.7, 0.5), palette.BOARDS)
    paint.at(up=0.5).box((0.5, 0.5, 0.36), palette.WOOD, palette.BOARDS)


def lockers(paint: Painter, colour: Colour) -> None:
    size = (1.3, 0.7, 1.3)
    paint.box(size, colour)
    for side in ((0, 1), (0, -1)):
        for left in (-0.58, 0.04):
            for foot in (0.1, 0.5, 0.9):
                door = colour.mixed(palette.PAPER, 0.55)
                paint.panel(size, side, (left, foot, left + 0.54, foot + 0.33), door)
                handle = (left + 0.38, foot + 0.12, left + 0.47, foot + 0.22)
                paint.panel(size, side, handle, palette.IRON)


def bench(paint: Painter) -> None:
    paint.box((1.4, 0.45, 0.3), palette.WOOD)


def fire_bowl(paint: Painter) -> None:
    paint.disc(0.75, palette.STONE.mixed(palette.SHADE, 0.25))
    paint.disc(0.75, palette.STONE, 0.2)
    paint.disc(0.5, palette.IRON, 0.22)


def lamp(paint: Painter) -> None:
    paint.box((0.12, 0.12, 1.9), palette.IRON)
    paint.ball(0.19, palette.GLOW, 2)


def tree(paint: Painter, look: float) -> None:
    size = 0.8 + 0.5 * (look * 7 % 1)
    leaves = palette.LEAVES[int(look * (len(palette.LEAVES) - 0.5))]
    paint.faded(0.14).at(0.3, 0.2).disc(size, palette.SHADE)
    paint.box((0.28, 0.28, 1.2), palette.WOOD)
    paint.ball(size, leaves.mixed(palette.SHADE, 0.16), 0.8 + size)
    paint.at(-0.1).ball(size * 0.86, leaves, 0.95 + size)
    paint.at(-0.35).ball(size * 0.4, leaves.mixed(palette.PAPER, 0.22), 1.35 + size)


def bins(paint: Painter) -> None:
    paint.box((0.9, 0.5, 0.6), palette.LEAVES[1], palette.IRON)


def bus_stop(paint: Painter) -> None:
    paint.box((0.1, 0.1, 1.7), palette.IRON)
    paint.ball(0.36, palette.PLAN, 1.9)
    paint.ball(0.2, palette.PAPER, 1.9)


def gatepost(paint: Painter) -> None:
    paint.box((0.4, 0.4, 1.2), palette.BRICK, palette.STONE)
    paint.ball(0.17, palette.GLOW, 1.4)


def awning(paint: Painter, width: float, depth: float, colour: Colour) -> None:
    """Stripes that slope down towards the front."""
    stripes = 7
    for stripe in range(stripes):
        left = width * (stripe / stripes - 0.5)
        right = left + width / stripes
        corners = [(left, 0, 0), (right, 0, 0), (right, depth, -0.3), (left, depth, -0.3)]
        paint.face(corners, palette.PAPER if stripe % 2 else colour)


def shop(paint: Painter, colour: Colour) -> None:
    size, front = (3.6, 2.4, 1.9), (0, 1)
    if not paint.sees(front):
        awning(paint.at(0, 1.2, 1.6), 3.8, 0.9, colour)
    paint.box(size, palette.PLASTER)
    for side in SIDES:
        paint.panel(size, side, (-0.8, 0.45, 0.3, 1.2), palette.GLASS)
    paint.panel(size, front, (0.7, 0, 1.4, 1.2), palette.WOOD)
    paint.at(up=1.9).box((3.9, 2.7, 0.22), colour)
    paint.at(up=2.12).mat(3.3, 2.1, colour.mixed(palette.SHADE, 0.15))
    if paint.sees(front):
        for across, produce in [(-1.3, palette.TOMATO), (-0.6, palette.GLOW), (0.1, palette.LAWN)]:
            paint.at(across, 1.5).box((0.6, 0.45, 0.32), palette.WOOD, produce)
        awning(paint.at(0, 1.2, 1.7), 3.8, 0.8, colour)
