"""The map as a still SVG picture, for a report."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from labkit.town.data import TownData
from labkit.town.definitions.proposal import Proposal
from labkit.town.files.exports import SHORT_CREDIT
from labkit.town.map.geometry import Floats
from labkit.views.kit.chart import FAINT, GAIN, INK, PAPER
from labkit.views.kit.controls import tag, wrap
from labkit.views.town.bus_lines import LineKind, lines_of
from labkit.views.town.geometry import SCENERY, Buffers, Projection, geometry_of
from labkit.views.town.labels import RING_STEP, Rectangle, Room, shortened, size_of
from labkit.views.town.scene import Mark
from labkit.views.town.shading import UNSHADED, Shading

WIDTH, TALLEST, PADDING = 760, 640, 36
NEAR_METRES = 1_500  # an outlet that is further from the homes is left off the picture
MOST_DOTS, MOST_LABELS, MOST_CUTS_NAMED, LEAST_STRETCH = 20_000, 15, 40, 12
OUTSKIRTS = 0.005  # of a large town's homes, which may lie beyond each edge
LARGE_TOWN, SMALL_DOT = 2_000, 1.6
LAND, KERB, ROOF = "#eef0d8", "#c9b78f", "#dccfbd"
AREAS = {"works": "#e9e4d2", "park": "#d3e2b4", "wood": "#b9cf96", "water": "#b4d9e2"}
STREET_WIDTHS = (0.6, 0.6, 0.8, 2, 3.2)
MARKS = {"new": "#b4492d", "changed": "#b4492d", "tied": GAIN, "usual": "#4f7d45", "closed": INK}
MARK_NAMES = {"new": "New or changed", "changed": "New or changed", "closed": "Closed"}
MARK_NAMES |= {"usual": "Food outlet today", "tied": "Could be best", "beaten": "Clearly beaten"}
BORDER = "#5b4a7a"
LINES = {
    LineKind.CUT: ("Cut route", INK, 'stroke-width="2.5" stroke-dasharray="1 4"'),
    LineKind.NEW: ("New line", MARKS["new"], 'stroke-width="3"'),
}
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
                yield _path(
                    own, f'stroke="{colour}" stroke-width="{width + extra if kind > 2 else width}"'
                )
    if frame.scale > 0.15:
        yield _path([line for line, *_ in frame.lines(geometry["buildings"])], f'fill="{ROOF}"')


def _street_names(frame: Frame, streets: Buffers, room: Room) -> Iterator[str]:
    """Each on its street's longest straight stretch, if there is room."""
    stretches = [
        (math.dist(*ends), name, ends)
        for line, _, name in frame.lines(streets)
        for ends in zip(line.tolist(), line[1:].tolist(), strict=False)
        if name
    ]
    written = set[str]()
    for length, name, ends in sorted(stretches, reverse=True):
        if name in written or length < LEAST_STRETCH:
            continue
        (x1, y1), (x2, y2), (width, height) = *sorted(ends), size_of(name, 9)
        x, y, angle = (x1 + x2) / 2, (y1 + y2) / 2, math.atan2(y2 - y1, x2 - x1)
        across, down = abs(math.cos(angle)), abs(math.sin(angle))
        turned = width * across + height * down, width * down + height * across
        if length > width / 2 and room.take_if_free(Rectangle(x, y, *turned)):
            written.add(name)
            turn = f'transform="rotate({math.degrees(angle):.0f} {x:g} {y:g})"'
            yield _text(x, y + 3, name, f'{turn} font-size="9"')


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
        if radius > SMALL_DOT or not shade:  # or the rims of a crowd would hide its colour
            rim = FAINT if radius > SMALL_DOT else KERB
            yield _path(own, f'stroke="{rim}" stroke-width="{2 * radius + 0.6:.1f}"')
        yield _path(own, f'stroke="{colour}" stroke-width="{2 * radius:.1f}"')


def _is_touched(mark: Mark) -> bool:
    return mark.style in ("new", "changed", "closed")


def _radius(mark: Mark, count: int) -> float:
    if mark.part.kind == "site":
        return 10
    if mark.part.kind == "stop" or not _is_touched(mark):
        return 5 if count <= MOST_LABELS else 3
    return 8


def _label(
    room: Room, spot: Sequence[float], radius: float, text: str, *, is_needed: bool
) -> Iterator[str]:
    """One that is needed goes as far off as it must, with a line to its mark."""
    (x, y), text, size = spot, shortened(text), 12 if is_needed else 10
    rings = WIDTH // RING_STEP if is_needed else 1
    if place := room.beside(x, y, radius, size_of(text, size, is_bold=is_needed), rings):
        ends = place.x - place.width / 2, place.x + place.width / 2
        near = np.clip(x, *ends), np.clip(y, place.y - place.height / 2, place.y + place.height / 2)
        if math.dist(near, spot) > radius + RING_STEP / 2:
            yield _path([np.array([spot, near]).round(1)], f'stroke="{INK}" stroke-width="1"')
        weight = ' font-weight="700"' if is_needed else ""
        yield _text(
            round(place.x, 1), round(place.y + 0.35 * size, 1), text, f'font-size="{size}"{weight}'
        )


def _marks(
    room: Room, marks: Sequence[Mark], pixels: Floats, routes: Mapping[str, Floats]
) -> tuple[list[str], list[str]]:
    """The marks, and labels for all that a proposal touches, such as the ``routes`` it cuts."""
    circles, needed = [], [(spot, 2.0, name) for name, spot in routes.items()]
    for mark, (x, y) in sorted(
        zip(marks, pixels.tolist(), strict=True), key=lambda e: e[0].style != "usual"
    ):
        colour, radius = MARKS.get(mark.style, FAINT), _radius(mark, len(marks))
        circles.append(
            f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}" stroke-width="1.5"/>'
        )
        if mark.part.kind == "site" and room.take_if_free(Rectangle(x, y, 12, 11)):
            circles.append(_text(x, y + 4, mark.icon, 'fill="#fff" stroke="none" font-size="11"'))
        elif mark.part.kind == "site":
            needed.append((np.array([x, y]), radius, mark.icon))
        elif mark.style == "closed":
            circles.append(f'<path d="M{x - 3.5:g} {y - 3.5:g}l7 7m0 -7l-7 7" stroke-width="2"/>')
        if _is_touched(mark) and (mark.part.kind != "stop" or mark.icon == "1"):
            needed.append((np.array([x, y]), radius, mark.label))
    for mark, (x, y) in zip(marks, pixels.tolist(), strict=True):
        if mark.style != "usual" or len(marks) <= MOST_LABELS:
            room.take(Rectangle(x, y, *[2 * _radius(mark, len(marks))] * 2))
    labels = (_label(room, spot.tolist(), gap, text, is_needed=True) for spot, gap, text in needed)
    return circles, [part for each in labels for part in each]


def _shop_names(room: Room, marks: Sequence[Mark], pixels: Floats) -> Iterator[str]:
    """In a large town, only of some supermarkets, by which to find one's way."""
    usual = [
        (e, spot) for e, spot in zip(marks, pixels.tolist(), strict=True) if e.style == "usual"
    ]
    if len(usual) > MOST_LABELS:
        usual = [each for each in usual if each[0].icon == "supermarket"]
    for mark, spot in usual[:: len(usual) // MOST_LABELS + 1]:
        yield from _label(room, spot, _radius(mark, len(marks)), mark.label, is_needed=False)


def _margin(frame: Frame) -> str:
    power = 10 ** math.floor(math.log10(110 / frame.scale))
    metres = next(each * power for each in (5, 2, 1) if each * power * frame.scale <= 110)
    length, y = metres * frame.scale, frame.height - 8
    return (
        f'<path d="M10 {y - 4}v4h{length:.1f}v-4" fill="none" stroke="{INK}" stroke-width="1"/>'
        + _text(10 + length / 2, y - 4, f"{metres:,g} m", 'font-size="10"')
        + _text(WIDTH - 8, y, SHORT_CREDIT, 'font-size="10" text-anchor="end"')
    )


def _zones(frame: Frame, zones: Buffers, shading: Shading) -> Iterator[str]:
    points = frame.pixels(np.frombuffer(zones["rings"]["points"], "<f4").reshape(-1, 2))
    rings = np.split(points, np.frombuffer(zones["rings"]["starts"], "<u4")[1:-1])
    owners, colours = (
        np.frombuffer(zones["owners"], "<u4"),
        dict(enumerate(shading.legend.values())),
    )
    classes = np.full(len(owners), UNSHADED) if shading.zones is None else shading.zones[owners]
    for shade in np.unique(classes).tolist():
        style = f'fill="{colours.get(shade, "none")}" fill-opacity=".65" fill-rule="evenodd"'
        own = [ring for ring, each in zip(rings, classes, strict=True) if each == shade]
        yield _path(own, f'{style} stroke="{BORDER}" stroke-width=".6"')


def _zone_names(frame: Frame, zones: Buffers, room: Room, first: Sequence[int]) -> Iterator[str]:
    """Of a few zones all, and of many only the ``first``."""
    middles = frame.pixels(np.frombuffer(zones["middles"], "<f4").reshape(-1, 2)).tolist()
    for at in range(len(middles)) if len(middles) <= MOST_LABELS else first:
        (x, y), size = middles[at], size_of(name := shortened(zones["names"][at]), 11)
        place = Rectangle(x, y, *size)
        if found := place if room.take_if_free(place) else room.beside(x, y, 0, size, 2):
            style = f'font-size="11" font-style="italic" fill="{BORDER}"'
            yield _text(round(found.x, 1), round(found.y + 4, 1), name, style)


def _cut_routes(place: TownData, proposal: Proposal, frame: Frame) -> dict[str, Floats]:
    """For each, a spot on it near the middle of the picture."""
    spots = {}
    for cut in proposal.cut[:MOST_CUTS_NAMED]:
        if lines := [
            line
            for line, kind, _ in frame.lines(lines_of(place, (), (cut,)))
            if kind == LineKind.CUT
        ]:
            middles = np.array([line.mean(axis=0) for line in lines])
            off = np.abs(middles - (WIDTH / 2, frame.height / 2)).sum(axis=1)
            spots[f"Route {cut.route} (cut)"] = middles[off.argmin()].round(1)
    return spots


def map_picture(
    place: TownData,
    shading: Shading,
    marks: Sequence[Mark],
    proposal: Proposal | None = None,
    named_zones: Sequence[int] = (),
) -> str:
    """With its legend. If the ``shading`` has zones, they stand in place of the homes."""
    geometry, projection = geometry_of(place), Projection.around(place.residents.points)
    homes, spots = (
        projection.metres(place.residents.points),
        projection.metres([e.point for e in marks]),
    )
    is_large = len(homes) > LARGE_TOWN
    low, high = np.quantile(homes, (OUTSKIRTS, 1 - OUTSKIRTS) if is_large else (0, 1), axis=0)
    is_near = (spots > low - NEAR_METRES) & (spots < high + NEAR_METRES)
    is_shown = is_near.all(axis=1) | np.array([e.style != "usual" for e in marks], dtype=bool)
    frame = Frame.around(np.vstack([low, high, spots[is_shown]]))
    room, pixels = Room(WIDTH, frame.height), frame.pixels(spots)
    room.take(Rectangle(WIDTH / 2, frame.height - 10, WIDTH, 22))  # the scale and the credit
    is_by_zone, proposal = shading.zones is not None, proposal or Proposal()
    counts = (
        shading._replace(classes=shading.zones).counts()
        if shading.zones is not None
        else shading.counts(place.weights)
    )
    legend = {
        f"{label}: {count:,}": colour
        for (label, colour), count in zip(shading.legend.items(), counts, strict=False)
        if count
    }
    buses, lines = [], list(frame.lines(lines_of(place, proposal.bus, proposal.cut)))
    for kind, (label, colour, style) in LINES.items():
        if own := [line for line, each, _ in lines if each == kind]:
            buses.append(_path(own, f'stroke="{colour}" {style}'))
            legend[label] = colour
    legend |= {MARK_NAMES[e.style]: MARKS.get(e.style, FAINT) for e in marks}
    circles, labels = _marks(room, marks, pixels, _cut_routes(place, proposal, frame))
    if is_by_zone:
        labels += _zone_names(frame, geometry["zones"], room, named_zones)
    labels += _shop_names(room, marks, pixels)
    if not is_by_zone:
        labels += _street_names(frame, geometry["streets"], room)
    keys = (
        wrap("span", [_SWATCH.format(colour), escape(label)], "town-key")
        for label, colour in legend.items()
    )
    return "".join(
        [
            f'<svg class="town-picture" viewBox="0 0 {WIDTH} {frame.height}" role="img" ',
            f'aria-label="A map of {escape(place.settings.name)}">',
            f'<rect width="100%" height="100%" fill="{LAND}"/>',
            f'<svg width="{WIDTH}" height="{frame.height}">',  # which cuts off what lies beyond
            '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
            *_ground(frame, geometry),
            *(
                _zones(frame, geometry["zones"], shading)
                if is_by_zone
                else _homes(frame, homes, shading)
            ),
            *buses,
            f'</g><g fill="{INK}" stroke="{PAPER}" stroke-width="2.5" paint-order="stroke" ',
            'stroke-linejoin="round" text-anchor="middle">',
            *circles,
            *labels,
            _margin(frame),
            "</g></svg></svg>",
            wrap(
                "div",
                [tag("strong", f"{shading.title} (zones)" if is_by_zone else shading.title), *keys],
                "town-legend",
            ),
        ]
    )
