"""The drawer for starting afresh and for going back to an earlier save."""

import ipywidgets as widgets

from labkit.views.controls import box, button, classed, html, offer, reveal, tag
from labkit.views.evening.player import Player


class SavesDrawer(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._player, self._open = player, False
        scenarios = player.game.content.scenarios
        self._scenario = widgets.Dropdown(
            options=[(each.name, key) for key, each in scenarios.items()], description="Place"
        )
        self._earlier = widgets.Dropdown(description="Earlier")
        self._reopen = box(
            "lab-row", self._earlier, button("Open it", player.action(self._go_back))
        )
        fresh = button("Start a fresh evening", player.action(self._start_fresh), "lab-primary")
        note = tag("p", "Play is saved as you go. A fresh evening keeps this one as a backup.")
        super().__init__(
            [html("lab-note", note), box("lab-row", self._scenario, fresh), self._reopen]
        )
        classed(self, "lab-card lab-row lab-wrap lab-drawer")
        self.handle = button("Saves", player.action(self._toggle), "lab-saves")
        player.on_change.append(self._refresh)

    def _toggle(self) -> None:
        self._open = not self._open

    def _start_fresh(self) -> None:
        game = self._player.game
        game.start_fresh(game.content.scenario(self._scenario.value))
        self._replaced()

    def _go_back(self) -> None:
        self._player.game.reopen(self._earlier.value)
        self._replaced()

    def _replaced(self) -> None:
        self._player.look_afresh()
        self._open = False

    def _refresh(self) -> None:
        reveal(self, shown=self._open)
        if self._open:
            shelf = self._player.game.shelf
            slots = {
                slot.number: f"Evening {slot.number}, saved {slot.written:%d %b %H:%M}"
                for slot in shelf.slots()
                if slot.number != shelf.number
            }
            chosen = (
                self._earlier.value if self._earlier.value in slots else next(iter(slots), None)
            )
            offer(self._earlier, [(label, number) for number, label in slots.items()], chosen)
            reveal(self._reopen, shown=bool(slots))
