"""The map as a still SVG picture, for a report."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from labkit.town.files.results import SHORT_CREDIT
from labkit.town.map.geometry import Floats
from labkit.town.place import Place
from labkit.views.kit.chart import FAINT, GAIN, INK, PAPER
from labkit.views.kit.controls import tag, wrap
from labkit.views.town.geometry import SCENERY, Buffers, Projection, geometry_of
from labkit.views.town.scene import Mark
from labkit.views.town.shading import Shading

WIDTH, TALLEST, PADDING = 760, 640, 36
NEAR_METRES = 1_500  # an outlet that is further from the homes is left off the picture
MOST_DOTS, MOST_LABELS, LETTER = 20_000, 15, 5.6
LAND, KERB, ROOF = "#eef0d8", "#c9b78f", "#dccfbd"
AREAS = {"works": "#e9e4d2", "park": "#d3e2b4", "wood": "#b9cf96", "water": "#b4d9e2"}
STREET_WIDTHS = (0.6, 0.6, 0.8, 2, 3.2)
MARKS = {"new": "#b4492d", "changed": "#b4492d", "tied": GAIN, "usual": "#4f7d45"}
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SWATCH = '<i style="background:{}"></i>'


class Frame(NamedTuple):
    corner: Floats  # in metres
    scale: float  # pixels for a metre
    height: int

    @classmethod
    def around(cls, spots: Floats) -> "Frame":
        size, room = np.ptp(spots, axis=0) + 60, np.array([WIDTH, TALLEST]) - 2 * PADDING
        scale = float(min(*(room / size), 2))
        height = round(size[1] * scale) + 2 * PADDING
        middle = (spots.min(axis=0) + spots.max(axis=0)) / 2
        return cls(middle - np.array([WIDTH, height]) / 2 / scale, scale, height)

    def pixels(self, spots: Floats) -> Floats:
        return ((spots - self.corner) * self.scale).round(1)

    def lines(self, shapes: Buffers) -> Iterator[tuple[Floats, int, str]]:
        """Those that touch the picture, each with its kind and its name."""
        points = self.pixels(np.frombuffer(shapes["points"], "<f4").reshape(-1, 2))
        lines = np.split(points, np.frombuffer(shapes["starts"], "<u4")[1:-1])
        for at, (kind, line) in enumerate(zip(shapes["kinds"], lines, strict=False)):
            if (line.max(axis=0) > 0).all() and (line.min(axis=0) < (WIDTH, self.height)).all():
                yield line, kind, shapes["names"][at] if shapes["names"] else ""


def _path(lines: Sequence[Floats], style: str) -> str:
    outline = "".join("M" + " ".join(map("{:g}".format, line.ravel().tolist())) for line in lines)
    return f'<path d="{outline}" {style}/>' if lines else ""


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(text)}</text>'


def _ground(frame: Frame, geometry: Buffers) -> Iterator[str]:
    for line, kind, _ in sorted(frame.lines(geometry["scenery"]), key=lambda each: each[1]):
        fill = AREAS.get(SCENERY[kind])
        yield _path(
            [line], f'fill="{fill}"' if fill else f'stroke="{AREAS["water"]}" stroke-width="2"'
        )
    streets = list(frame.lines(geometry["streets"]))
    for colour, extra in ((KERB, 1), (PAPER, 0)):
        for kind, width in enumerate(STREET_WIDTHS):
            if extra or kind > 2:
                own = [line for line, each, _ in streets if each == kind]
                yield _path(own, f'stroke="{colour}" stroke-width="{width + extra * (kind > 2)}"')
    if frame.scale > 0.15:
        yield _path([line for line, *_ in frame.lines(geometry["buildings"])], f'fill="{ROOF}"')


def _street_names(frame: Frame, streets: Buffers) -> Iterator[str]:
    """Each on its street's longest straight stretch, if there is room."""
    stretches = [
        (math.dist(*ends), name, ends)
        for line, _, name in frame.lines(streets)
        for ends in zip(line.tolist(), line[1:].tolist(), strict=False)
        if name
    ]
    written: dict[str, tuple[float, float]] = {}
    for length, name, ends in sorted(stretches, reverse=True):
        (x1, y1), (x2, y2) = sorted(ends)
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        has_room = name not in written and length > 0.6 * LETTER * len(name)
        if has_room and all(math.dist((x, y), each) > 70 for each in written.values()):
            written[name], angle = (x, y), math.degrees(math.atan2(y2 - y1, x2 - x1))
            yield _text(
                x, y + 3, name, f'transform="rotate({angle:.0f} {x:g} {y:g})" font-size="9"'
            )


def _homes(frame: Frame, spots: Floats, shading: Shading) -> Iterator[str]:
    """Those at one address form a disc. A line of no length with round ends is a dot."""
    radius = min(max(5 * frame.scale**0.65, 1.1), 6)
    address = np.unique(spots, axis=0, return_inverse=True)[1].ravel()
    order, earlier = np.argsort(address, kind="stable"), np.empty(len(spots))
    earlier[order] = np.arange(len(spots)) - np.searchsorted(address[order], address[order])
    turn, reach = earlier * GOLDEN_ANGLE, 1.2 * radius * np.sqrt(earlier + 1) * (earlier > 0)
    dots = frame.pixels(spots) + reach[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    every = slice(None, None, math.ceil(len(spots) / MOST_DOTS))
    for shade, colour in enumerate(shading.legend.values()):
        own = [
            np.array([each, each]) for each in dots[every][shading.classes[every] == shade].round(1)
        ]
        yield _path(own, f'stroke="{FAINT}" stroke-width="{2 * radius + 0.6:.1f}"')
        yield _path(own, f'stroke="{colour}" stroke-width="{2 * radius:.1f}"')


def _marks(marks: Sequence[Mark], pixels: Floats) -> Iterator[str]:
    named = [each for each in marks if each.part.kind != "site"][-MOST_LABELS:]
    for mark, (x, y) in zip(marks, pixels.tolist(), strict=True):
        colour, is_site = MARKS.get(mark.style, FAINT), mark.part.kind == "site"
        yield f'<circle cx="{x}" cy="{y}" r="{7 + 3 * is_site}" fill="{colour}" stroke-width="2"/>'
        if is_site:
            yield _text(x, y + 4, mark.icon, 'fill="#fff" stroke="none"')
        elif mark in named:
            yield _text(x, y - 12, mark.label)


def _margin(frame: Frame) -> str:
    power = 10 ** math.floor(math.log10(110 / frame.scale))
    metres = next(each * power for each in (5, 2, 1) if each * power * frame.scale <= 110)
    length, y = metres * frame.scale, frame.height - 8
    return (
        f'<path d="M10 {y - 4}v4h{length:.1f}v-4" fill="none" stroke="{INK}" stroke-width="1"/>'
        + _text(10 + length / 2, y - 4, f"{metres:,g} m", 'font-size="10"')
        + _text(WIDTH - 8, y, SHORT_CREDIT, 'font-size="10" text-anchor="end"')
    )


def map_picture(place: Place, shading: Shading, marks: Sequence[Mark]) -> str:
    """With its legend."""
    geometry, projection = (
        geometry_of(place.map, place.residents),
        Projection.around(place.residents.points),
    )
    homes, spots = (
        projection.metres(place.residents.points),
        projection.metres([e.point for e in marks]),
    )
    is_near = (spots > homes.min(axis=0) - NEAR_METRES) & (spots < homes.max(axis=0) + NEAR_METRES)
    frame = Frame.around(np.vstack([homes, spots[is_near.all(axis=1)]]))
    keys = (
        wrap("span", [_SWATCH.format(colour), escape(f"{label}: {count:,}")], "town-key")
        for (label, colour), count in zip(shading.legend.items(), shading.counts, strict=True)
        if count
    )
    return "".join(
        [
            f'<svg class="town-picture" viewBox="0 0 {WIDTH} {frame.height}" role="img" ',
            f'aria-label="A map of {escape(place.settings.name)}">',
            f'<rect width="100%" height="100%" fill="{LAND}"/>',
            '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
            *_ground(frame, geometry),
            *_homes(frame, homes, shading),
            f'</g><g fill="{INK}" stroke="{PAPER}" stroke-width="2.5" paint-order="stroke" ',
            'stroke-linejoin="round" text-anchor="middle">',
            *_street_names(frame, geometry["streets"]),
            _margin(frame),
            '<g font-size="12" font-weight="700">',
            *_marks(marks, frame.pixels(spots)),
            "</g></g></svg>",
            wrap("div", [tag("strong", shading.title), *keys], "town-legend"),
        ]
    )
