"""The yard's two canvases, and the surface that takes taps, keys and gamepad buttons."""

from functools import partial

from labkit.views.kit.canvas import Canvas
from labkit.views.kit.controls import Box
from labkit.views.kit.host import Callback
from labkit.views.kit.sketch import Sketch
from labkit.views.kit.surface import Gesture, Surface
from labkit.views.yard import scene
from labkit.views.yard.play import Play

SWING_SECONDS, FRAME_SECONDS = 0.35, 1 / 24


class YardPicture(Box):
    """The yard's picture. It is redrawn after an action and during a swing, unless hidden."""

    def __init__(self, play: Play) -> None:
        self._play, self._scenery, self._life = play, Canvas(), Canvas()
        self._stop_swing: Callback | None = None
        self._swung: object = None
        repaint = partial(play.host.call, self._paint)
        self._surface = Surface(repaint, self._on_gesture, tuple(play.state.keys))
        super().__init__("lab-picture lab-yard", self._scenery, self._life, self._surface)
        play.on_change.append(self._refresh)
        play.host.on_close(self._end_swing)

    def _on_gesture(self, gesture: Gesture) -> None:
        play = self._play
        if gesture.kind == "key" and gesture.key in play.state.keys:
            play.action(partial(play.obey, play.state.keys[gesture.key]))()
        elif gesture.kind == "tap":
            play.action(partial(self._tap, gesture.x * scene.WIDTH, gesture.y * scene.HEIGHT))()

    def _tap(self, x: float, y: float) -> None:
        """The first tap picks a task, and the next ones work at it."""
        play = self._play
        if (slot := scene.slot_at((x, y))) is not None:
            play.choose_slot(slot)
        elif (task := scene.task_at(play, (x, y))) == play.task:
            play.use()
        elif task:
            play.pick(task)

    def _refresh(self) -> None:
        play, yard = self._play, self._play.state
        carried = ", ".join(yard.name_of(yard.tools[each]) for each in yard.hotbar if each)
        self._surface.shortcuts = list(yard.keys)
        self._surface.description = (
            f"The yard. You stand at {yard.content.tasks[play.task].name}. Hotbar: {carried}. "
            "The keys are listed under Keys."
        )
        self._paint()
        viewport = self._surface.viewport
        is_new = play.last_use is not None and play.last_use is not self._swung
        if is_new and viewport and not viewport.reduced_motion:
            self._end_swing()
            self._swung = play.last_use
            self._stop_swing = play.host.every(FRAME_SECONDS, partial(self._swing, play.host.now()))

    def _swing(self, began: float) -> None:
        share = min(1, (self._play.host.now() - began) / SWING_SECONDS)
        self._show(self._life, partial(scene.life, self._play, share))
        if share == 1:
            self._end_swing()

    def _end_swing(self) -> None:
        if self._stop_swing:
            self._stop_swing()
            self._stop_swing = None

    def _paint(self) -> None:
        self._show(self._scenery, partial(scene.scenery, self._play))
        self._show(self._life, partial(scene.life, self._play, 0))

    def _show(self, canvas: Canvas, draw: partial[Sketch]) -> None:
        if not (viewport := self._surface.viewport) or not viewport.height:
            return
        scale, sketch, fitted = viewport.width / scene.WIDTH, draw(), Sketch()
        fitted.stamp(sketch, (0, 0), scale)
        fitted.labels = [
            each._replace(
                at=(each.at[0] * scale, each.at[1] * scale), size=each.size * max(0.7, scale)
            )
            for each in sketch.labels
        ]
        canvas.show(fitted, viewport.width, viewport.height, min(viewport.pixel_ratio, 3))
