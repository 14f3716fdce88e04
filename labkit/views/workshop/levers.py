"""The designer's controls for time, absence, visitors and mood."""

from functools import partial

import ipywidgets as widgets

from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Box, Confirming, box, button, section
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Action
from labkit.workshop.definitions.fields import Mood
from labkit.workshop.realtime import RealtimeWorkshop
from labkit.workshop.rules.state import World

SPEEDS = {"Paused": 0, "Real time": 1, "× 5": 5, "× 20": 20, "× 60": 60}


class Levers(Box):
    def __init__(self, shop: RealtimeWorkshop, action: Action) -> None:
        self._shop, self._bindings = shop, Bindings(action)
        self._speed = speed = widgets.Dropdown(
            description="Speed", options=SPEEDS, value=shop.speed
        )
        self._hours = widgets.FloatText(2, description="Hours", step=0.5)
        self._mood = widgets.Dropdown(description="Mood", options=[(m.title(), m) for m in Mood])
        self._confidence = widgets.FloatSlider(
            description="Confidence", max=1, step=0.05, continuous_update=False
        )
        self._bindings.bind(speed, shop.set_speed)
        self._bindings.bind(self._mood, shop.set_mood)
        self._bindings.bind(self._confidence, shop.set_confidence)
        self._away = Remarks()
        self._start_over = Confirming(
            "Start over", "Yes: a new workshop and yard", action(shop.start_over)
        )
        self._leave = button("Leave", action(shop.visitor_leaves))
        visitors = [
            button("A friend", action(shop.visitor_enters)),
            button("A stranger", action(partial(shop.visitor_enters, known=False))),
            button("Speak", action(shop.visitor_speaks), "lab-repeats"),
            self._leave,
        ]
        absence = box("lab-row", self._hours, button("Go away", action(self._go_away)))
        super().__init__(
            "lab-stack lab-levers",
            section("Time", speed, absence, self._away, self._start_over),
            section(
                "Visitors and mood",
                box("lab-row lab-flow", *visitors),
                self._mood,
                self._confidence,
            ),
        )

    def _go_away(self) -> None:
        shop, hours = self._shop, self._hours.value
        if not 0 < hours < 1e9:
            self._away.say("Give a number of hours above zero.", classes="lab-warning")
            return
        shop.go_away(3600 * hours)
        most = shop.world.content.items.longest_absence_hours
        capped = f", of which {most:g} count" if hours > most else ""
        idle = "" if shop.finished_while_away else " Nothing was finished."
        self._away.say(f"Back after {hours:g} h{capped}.{idle}")

    def show(self, world: World) -> None:
        with self._bindings.refreshing():
            self._speed.value = self._shop.speed if self._shop.speed in SPEEDS.values() else 1
            self._mood.value = world.tinkerer.mood
            self._confidence.value = world.tinkerer.confidence
        self._leave.disabled = world.visitor is None
