"""Everything that moves: the people, the fire and the failing light."""

import math
from dataclasses import dataclass

from labkit.evening.definitions.hours import END
from labkit.evening.rules.run import Run
from labkit.views.evening.block import palette, sprites
from labkit.views.evening.block.camera import Lens
from labkit.views.evening.block.crowd import Crowd, Figure
from labkit.views.evening.block.painter import Frame, Painter
from labkit.views.evening.block.scenery import LAMPS
from labkit.views.evening.block.site import Site
from labkit.views.kit.sketch import Label, Point, Sketch, oblong, oval

SUNSET = 18 * 60 + 30


@dataclass(frozen=True, slots=True)
class Moment:
    """A fractional minute of the evening, and the real seconds that drive small animations."""

    minute: float
    seconds: float = 0


def draw_life(
    site: Site, lens: Lens, run: Run, *, floor: int, moment: Moment, picked: str | None
) -> tuple[Sketch, dict[str, Point]]:
    """Return the sketch, and the point at which each resident can be tapped."""
    paint = Painter(Sketch(), lens, Frame())
    _light(paint, site, run, moment)
    crowd = Crowd(site, run, floor, moment.minute, picked)
    height = max(lens.scale * (1.15 if crowd.is_large else 1.4), 15)
    for spot, text in crowd.counts:
        paint.at(*spot).label(text)
    targets = {}
    for figure in sorted(crowd.figures, key=lambda f: (f.pose is None, lens.nearness(*f.spot[:2]))):
        resident_id = figure.person.resident.id
        name = run.setup.roster.labels[resident_id] if resident_id == picked else None
        targets[resident_id] = _person(paint, figure, height, moment, name)
    return paint.sketch, targets


def _person(
    paint: Painter, figure: Figure, height: float, moment: Moment, name: str | None
) -> Point:
    sketch, lens, resident = paint.sketch, paint.lens, figure.person.resident
    x, y = lens.project(*figure.spot)
    look = sprites.look_of(resident.id, resident.household)
    if figure.pose is None:
        if name:
            sketch.fill(oval(x, y, height * 0.42, height * 0.42), palette.ACCENT)
        sketch.stamp(sprites.badge(look), (x, y), height * 0.85)
        middle = y
    else:
        if name:
            sketch.fill(oval(x, y, height * 0.46, height * 0.24), palette.ACCENT)
            sketch.fill(oval(x, y, height * 0.36, height * 0.17), palette.PAPER)
        tempo = 5 if figure.pose in (sprites.Pose.WALK, sprites.Pose.CARRY) else 1.8
        beat = int(moment.seconds * tempo + figure.person.turn * 0.37) % 2
        mirrored = lens.rightness(*figure.heading) < 0
        sketch.stamp(sprites.figure(look, figure.pose, beat), (x, y), height, mirrored=mirrored)
        middle = y - height / 2
    if name:
        at = (x, middle - height * 0.65 - lens.text_size)
        sketch.labels.append(Label(name, at, lens.text_size, palette.PAPER, palette.ACCENT))
    return x, middle


def _light(paint: Painter, site: Site, run: Run, moment: Moment) -> None:
    lens, yard = paint.lens, paint.on(site.courtyard)
    dusk = max(0, (moment.minute - SUNSET) / (END - SUNSET))
    if dusk:
        paint.sketch.fill(oblong(0, 0, lens.width, lens.height), palette.DUSK, 0.33 * dusk)
        for at in LAMPS:
            for radius in (0.9, 0.5):
                yard.at(*at).faded(0.3 * dusk).ball(radius, palette.GLOW, 2)
            yard.at(*at).ball(0.19, palette.GLOW, 2)
    gathering = run.setup.scenario.courtyard
    if gathering.open <= moment.minute < gathering.close:
        for radius in (3.6, 2.6, 1.6):
            yard.faded(0.13).disc(radius, palette.GLOW)
        flicker = math.sin(moment.seconds * 9) * 0.08
        x, y = yard.pixel(up=0.25)
        for size, colour in ((1, palette.TOMATO), (0.62, palette.GLOW)):
            flame = [
                (-0.3, 0.1),
                (-0.42, -0.25),
                (flicker, -1 - flicker),
                (0.42, -0.25),
                (0.3, 0.1),
            ]
            reach = size * lens.scale
            paint.sketch.fill([(x + dx * reach, y + dy * reach) for dx, dy in flame], colour)
