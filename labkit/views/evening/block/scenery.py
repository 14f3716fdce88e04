"""Everything that stands still: the ground, the rooms, the shops, and a design's preview."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from labkit.core.units import clock, money
from labkit.evening.definitions.setup import Setup
from labkit.views.evening.block import furniture, palette, rooms
from labkit.views.evening.block.camera import Lens
from labkit.views.evening.block.painter import Frame, Painter, Prop, back_to_front
from labkit.views.evening.block.site import ROOM_DEPTH, ROOM_WIDTH, STOREY, Site, along
from labkit.views.kit.sketch import Sketch, oblong

LAMPS = ((-4.3, -3.3), (4.3, -3.3), (-4.3, 3.3), (4.3, 3.3))


@dataclass(frozen=True, slots=True)
class Scene:
    """What the scenery shows. Floor 0 is the ground floor."""

    setup: Setup
    floor: int
    preview: bool = False
    chosen_room: int | None = None


def draw_scenery(site: Site, lens: Lens, scene: Scene) -> Sketch:
    paint = Painter(Sketch(), lens, Frame())
    _ground(paint, site)
    if scene.setup.design.footpath:
        _footpath(paint, site, scene)
    yard, gate = paint.on(site.courtyard), paint.on(site.gate)
    props: list[Prop] = [
        (yard, furniture.fire_bowl),
        *((yard.at(*at), furniture.lamp) for at in LAMPS),
        *((yard.at(across, -3.9), furniture.bench) for across in (-1.9, 1.9)),
        *((gate.at(across, 0.1), furniture.gatepost) for across in (-1, 1)),
        (gate.at(2.4, 0.5), furniture.bins),
        (paint.on(site.work).at(4.6, -0.9), furniture.bus_stop),
        *((paint.on(at), partial(furniture.tree, look=look)) for at, look in site.trees),
        *((paint.on(at), partial(_room, number=n, scene=scene)) for n, at in site.rooms.items()),
        *((paint.on(at), partial(_shop, key=key, scene=scene)) for key, at in site.shops.items()),
    ]
    back_to_front(props)
    return paint.sketch


def _ground(paint: Painter, site: Site) -> None:
    left, top, right, bottom = site.bounds
    middle = paint.at((left + right) / 2, (top + bottom) / 2, -0.7)
    middle.box((right - left, bottom - top, 0.7), palette.SOIL, palette.GRASS)
    paint.flat(oblong(left, site.road_y - 0.9, right, site.road_y + 0.9), palette.ROAD)
    for shop, frame in site.shops.items():
        paint.track(site.road_to(shop), 1.5, palette.ROAD)
        paint.on(frame).at(0, 1).mat(4.4, 5, palette.PAVING)
    for dash in range(int(left) + 1, int(right), 2):
        paint.at(dash, site.road_y).mat(0.8, 0.1, palette.PAPER)
    paint.on(site.work).at(0.4).mat(9.4, 2.8, palette.PAVING)

    for one, other, _ in site.scenario.layout.paths:
        paint.track([site.waypoint(one), site.waypoint(other)], 2, palette.PAVING)
    for frame in site.rooms.values():
        paint.on(frame).at(0, 1.2).mat(ROOM_WIDTH + 1.2, ROOM_DEPTH + 2.4, palette.PAVING)
    yard = paint.on(site.courtyard)
    yard.disc(6.5, palette.PAVING)
    yard.disc(3.75, palette.STONE)
    yard.disc(3.55, palette.LAWN)
    yard.disc(1.25, palette.GRAVEL)
    for frame in (*site.rooms.values(), *site.shops.values()):
        size = (ROOM_WIDTH + 0.3, ROOM_DEPTH + 0.3) if frame in site.rooms.values() else (3.9, 2.7)
        shadow = Frame(frame.x + 0.35, frame.y + 0.25, 0, frame.facing)
        paint.on(shadow).faded(0.14).mat(*size, palette.SHADE)


def _price_tag(paint: Painter, name: str, cents: int, scene: Scene, up: float) -> None:
    price = money(cents, scene.setup.scenario.currency).removesuffix(".00")
    paint.label(f"Preview: {name[:24]} {price}", up, palette.PAPER, palette.PLAN)


def _footpath(paint: Painter, site: Site, scene: Scene) -> None:
    path = site.footpath()
    paint.track(path, 1.1, palette.GRAVEL)
    for step in range(2, 20):
        stone = paint.at(*along(path, step / 20))
        stone.disc(0.2, palette.PLAN if scene.preview else palette.PAPER)
    if scene.preview:
        cents = scene.setup.scenario.footpath.cost_cents
        _price_tag(paint.at(*along(path, 0.5)), "Footpath", cents, scene, -2.2)


def _room(paint: Painter, number: int, scene: Scene) -> None:
    setup = scene.setup
    placed = next((each for each in setup.placed if each.room == number), None)
    if scene.floor > 0:
        rooms.ground_storey(paint, placed.service if placed else None)
        household = (scene.floor - 1) * len(setup.scenario.layout.rooms) + number
        if household in setup.roster.households:
            rooms.home(paint.at(up=STOREY), palette.household_colour(household))
        else:
            rooms.roof(paint.at(up=STOREY))
    elif placed:
        rooms.service_room(paint, placed.service, preview=scene.preview)
    else:
        rooms.empty_room(paint)
        chosen = number == scene.chosen_room
        colours = (palette.PAPER, palette.PLAN) if chosen else (palette.INK, palette.PAPER)
        paint.label(f"Room {number}" if paint.lens.scale > 14 else str(number), 0, *colours)

    if scene.floor == 0 and (number == scene.chosen_room or (placed and scene.preview)):
        _footprint(paint)
    if placed and scene.preview:
        cents = placed.capital_cents + placed.stock_cents
        _price_tag(paint, placed.service.name, cents, scene, 3.4)
    elif placed and scene.floor == 0:
        paint.label(placed.service.name, 3.4)


def _footprint(paint: Painter) -> None:
    """A dashed outline around a room."""
    x, y = ROOM_WIDTH / 2 + 0.1, ROOM_DEPTH / 2 + 0.1
    for edge in pairwise([*oblong(-x, -y, x, y), (-x, -y)]):
        for dash in range(6):
            ends = [along(list(edge), (dash + share) / 6) for share in (0.15, 0.85)]
            paint.sketch.line([paint.pixel(*end, 0.2) for end in ends], 2.5, palette.PLAN)


def _shop(paint: Painter, key: str, scene: Scene) -> None:
    scenario, design = scene.setup.scenario, scene.setup.design
    shop, late = scenario.shops[key], scenario.late_hours
    index = list(scenario.shops).index(key)
    furniture.shop(paint, palette.HOUSEHOLDS[(3 + index) % len(palette.HOUSEHOLDS)])
    is_late = design.late_hours and late.shop == key
    paint.label(shop.name, 4.2 + 1.6 * (index // 2 % 2))
    if is_late and scene.preview:
        _price_tag(paint, "Later hours", late.cost_cents, scene, 2.2)
    elif paint.lens.scale > 14:
        paint.label(f"until {clock(late.close if is_late else shop.close)}", 2.3)
