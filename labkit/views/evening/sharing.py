"""Share the current design as a link, and open a link that was pasted or visited."""

import anywidget
import ipywidgets as widgets
import traitlets

from labkit.core.errors import LabError
from labkit.core.shipped import shipped
from labkit.evening.files.links import link_for
from labkit.views.evening.player import Player
from labkit.views.kit.controls import Box, box, button, classed, reveal
from labkit.views.kit.esm import bundle
from labkit.views.kit.remarks import Remarks


class _Link(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "link.js")
    target = traitlets.Unicode().tag(sync=True)


class Sharing(Box):
    def __init__(self, player: Player) -> None:
        self._player, self._note = player, Remarks()
        self._link = classed(_Link(), "lab-link lab-grow lab-roomy")
        self._link.on_msg(lambda _widget, visited, _buffers: self._follow(visited))
        pasted = widgets.Text(description="Somebody's link", placeholder="or paste somebody’s link")
        follow = button("Open the link", player.action(lambda: player.follow(pasted.value)))
        pasting = box(
            "lab-row lab-grow lab-roomy", classed(pasted, "lab-unlabelled lab-grow"), follow
        )
        super().__init__(
            "lab-stack lab-sharing", box("lab-row lab-wrap", self._link, pasting), self._note
        )

    def _follow(self, visited: dict[str, str]) -> None:
        """The browser sends what is in its address, which a server is never told."""
        self._player.action(lambda: self._player.follow(visited["link"]))()
        self._link.send(visited)

    def refresh(self) -> None:
        game = self._player.game
        try:
            self._link.target = f"evening#design={link_for(game.setup, game.prototype)}"
        except LabError as error:
            self._link.target = ""
            self._note.say(str(error), classes="lab-warning")
        else:
            own = ", and your residents’ names" * (game.setup.roster != game.content.roster)
            self._note.say(f"The link holds this design, its prototype, scenario and seed{own}.")
        reveal(self._link, shown=bool(self._link.target))
