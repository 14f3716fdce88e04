"""One evening's block on screen. Python draws the scenery, and the browser plays the people."""

from collections.abc import Callable

import traitlets

from labkit.core.shipped import shipped
from labkit.evening.recording import Recording
from labkit.views.evening.block.camera import Camera, Lens
from labkit.views.evening.block.scenery import Scene, draw_scenery
from labkit.views.evening.block.site import Site
from labkit.views.evening.block.tracks import props, tracks_of
from labkit.views.kit.canvas import Canvas
from labkit.views.kit.controls import Box, box, html, tag
from labkit.views.kit.esm import bundle
from labkit.views.kit.surface import Gesture, Surface

KEY_HELP = (
    "Arrows pan, + and − zoom, R turns, 0 resets, Page Up and Page Down change floor, "
    "N and P pick the next and previous neighbour, Space plays or pauses."
)
_OF_THE_LENS = ("width", "height", "scale", "text_size", "axes")


class People(Surface):
    """``tracks`` are sent once for an evening. ``shot`` says how they are seen."""

    _esm = bundle(shipped("widgets") / "block.js")
    clock = traitlets.Unicode().tag(sync=True)
    props = traitlets.Dict().tag(sync=True)
    tracks = traitlets.Dict().tag(sync=True)
    shot = traitlets.Dict().tag(sync=True)


class Picture(Box):
    """Sends each part only when it changes, and nothing while it is hidden."""

    def __init__(
        self,
        clock: str,
        on_viewport: Callable[[], None],
        on_gesture: Callable[["Picture", Gesture], None],
        keys: tuple[str, ...],
    ) -> None:
        self._painted: object = None
        self._recording: Recording | None = None

        def repaint() -> None:
            self._painted = None  # a view that has just appeared starts blank
            on_viewport()

        self._scenery, self._caption = Canvas(), html("lab-caption")
        self.surface = People(
            repaint,
            lambda gesture: on_gesture(self, gesture),
            keys,
            clock=clock,
            props=props(),
            description=KEY_HELP,
        )
        super().__init__(
            "lab-captioned", self._caption, box("lab-picture", self._scenery, self.surface)
        )
        self._site: Site | None = None
        self._lens: Lens | None = None

    def draw(
        self, recording: Recording, scene: Scene, camera: Camera, picked: str, caption: str
    ) -> None:
        self._caption.value = tag("p", caption)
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
        with self.surface.hold_sync():
            if recording is not self._recording:
                self._recording, self.surface.tracks = recording, tracks_of(self._site, recording)
            self.surface.shot = {
                **{name: getattr(self._lens, name) for name in _OF_THE_LENS},
                "floor": scene.floor,
                "is_preview": scene.preview,
                "picked": recording.run.number_of(picked),
                "name": scene.setup.roster.labels[picked],
                "caption": caption,
            }

    def resident_at(self, tap: Gesture) -> str | None:
        residents = self._recording.run.setup.roster.residents if self._recording else ()
        return residents[tap.target].id if 0 <= tap.target < len(residents) else None

    def room_at(self, tap: Gesture, height: float) -> int | None:
        if self._lens is None or self._site is None:
            return None
        point = (tap.x * self._lens.width, tap.y * self._lens.height)
        return self._site.room_under(self._lens.ground_at(point, height))
