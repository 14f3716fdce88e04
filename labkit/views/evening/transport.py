"""The time controls. The browser keeps the clock, and the player hears what is done to it."""

from typing import Any

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.evening.definitions.hours import END, START
from labkit.views.evening.player import SPEEDS, ClockReport, Player
from labkit.views.kit.controls import classed
from labkit.views.kit.esm import bundle

STEP_MINUTES = 15


class Transport(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "transport.js")
    clock = traitlets.Unicode().tag(sync=True)
    limits = traitlets.Dict().tag(sync=True)
    time = traitlets.Dict().tag(sync=True)

    def __init__(self, player: Player) -> None:
        self._player = player
        limits = {"first": START, "last": END, "step": STEP_MINUTES, "speeds": [*SPEEDS.items()]}
        super().__init__(clock=player.clock_id, limits=limits, time=self._time())
        classed(self, "lab-time-row")
        self.on_msg(self._receive)
        player.on_time.append(self._refresh)

    def _receive(self, _widget: object, said: dict[str, Any], _buffers: object) -> None:
        self._player.host.call(lambda: self._player.hear(ClockReport(**said)))

    def _time(self) -> dict[str, object]:
        """The clock's state. The browser reads it on loading, then only when the cue changes."""
        player = self._player
        return {
            "cue": player.cue.number,
            "seeks": player.cue.seeks,
            "minute": player.game.minute,
            "is_playing": player.playing,
            "speed": player.speed,
            "report": player.last_report,
        }

    def _refresh(self) -> None:
        self.time = self._time()
