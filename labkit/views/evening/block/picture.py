"""One evening's block on screen: two canvases and the surface that takes gestures."""

import math
from collections import Counter
from collections.abc import Callable

from labkit.core.units import clock
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity
from labkit.views.evening.block.camera import Camera, Lens
from labkit.views.evening.block.life import Moment, draw_life
from labkit.views.evening.block.scenery import Scene, draw_scenery
from labkit.views.evening.block.site import Site
from labkit.views.kit.canvas import Canvas
from labkit.views.kit.controls import Box, html, tag
from labkit.views.kit.sketch import Point
from labkit.views.kit.surface import Gesture, Surface

KEY_HELP = (
    "Arrows pan, + and − zoom, R turns, 0 resets, Page Up and Page Down change floor, "
    "N and P pick the next and previous neighbour, Space plays or pauses."
)

_DOING = {
    Activity.WORK: "at work",
    Activity.WALK: "walking",
    Activity.QUEUE: "queueing",
    Activity.SHOP: "shopping",
    Activity.COOK: "cooking",
    Activity.EAT: "eating",
    Activity.SHIFT: "on shift",
    Activity.WAIT: "waiting",
    Activity.COURTYARD: "in the courtyard",
    Activity.REST: "resting",
}


class Picture(Box):
    """Repaints scenery only when it changes, people on every frame, and nothing while hidden."""

    def __init__(
        self,
        on_viewport: Callable[[], None],
        on_gesture: Callable[["Picture", Gesture], None],
        keys: tuple[str, ...],
    ) -> None:
        self._painted: object = None

        def repaint() -> None:
            self._painted = None  # a view that has just appeared starts blank
            on_viewport()

        self._scenery, self._life = Canvas(), Canvas()
        self._caption = html("lab-caption")
        self.surface = Surface(repaint, lambda gesture: on_gesture(self, gesture), keys)
        super().__init__("lab-picture", self._scenery, self._life, self._caption, self.surface)
        self._site: Site | None = None
        self._lens: Lens | None = None
        self._targets: dict[str, Point] = {}

    def draw(
        self, run: Run, scene: Scene, camera: Camera, moment: Moment, picked: str | None
    ) -> None:
        viewport = self.surface.viewport
        if viewport is None or viewport.height == 0:
            return
        size = (viewport.width, viewport.height, min(viewport.pixel_ratio, 3))
        if self._site is None or self._site.scenario != scene.setup.scenario:
            self._site = Site(scene.setup.scenario)
        if self._lens is None or self._painted != (scene, camera, size):
            self._painted = (scene, camera, size)
            self._lens = Lens(camera, self._site.extent, viewport.width, viewport.height)
            self._scenery.show(draw_scenery(self._site, self._lens, scene), *size)
        if viewport.reduced_motion:
            moment = Moment(math.floor(moment.minute))
        sketch, self._targets = draw_life(
            self._site, self._lens, run, floor=scene.floor, moment=moment, picked=picked
        )
        self._life.show(sketch, *size)

    def describe(self, run: Run, caption: str) -> None:
        """Say in words what the picture shows."""
        self._caption.value = tag("span", caption)
        counts = Counter(person.activity for person in run.evening.people)
        doing = ", ".join(f"{count} {_DOING[activity]}" for activity, count in counts.most_common())
        self.surface.description = f"{caption}, {clock(run.evening.now)}: {doing}. {KEY_HELP}"

    def resident_at(self, tap: Gesture) -> str | None:
        if self._lens is None or not self._targets:
            return None
        point = (tap.x * self._lens.width, tap.y * self._lens.height)
        nearest = min(self._targets, key=lambda who: math.dist(self._targets[who], point))
        reach = max(self._lens.scale * 0.9, 16)
        return nearest if math.dist(self._targets[nearest], point) <= reach else None

    def room_at(self, tap: Gesture, height: float) -> int | None:
        if self._lens is None or self._site is None:
            return None
        point = (tap.x * self._lens.width, tap.y * self._lens.height)
        return self._site.room_under(self._lens.ground_at(point, height))
