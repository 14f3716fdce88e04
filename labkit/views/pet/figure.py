"""The pet's widget. The browser polls for presence itself, so a busy kernel does not stop it."""

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.presence.operator import Operator
from labkit.presence.projection import project
from labkit.presence.protocol import read_of_everything
from labkit.presence.sheets import Sheet
from labkit.views.kit.esm import bundle

STYLE = (shipped("widgets") / "pet/pet.css").read_text(encoding="utf-8")


class Figure(anywidget.AnyWidget):
    """The pet. Given a ``route``, it polls that on the page's own server and sits in a header."""

    _esm = bundle(shipped("widgets") / "pet.js")
    css = traitlets.Unicode(STYLE).tag(sync=True)
    sheet = traitlets.Dict().tag(sync=True)
    notice = traitlets.Unicode().tag(sync=True)
    token = traitlets.Unicode().tag(sync=True)
    port = traitlets.Int().tag(sync=True)
    route = traitlets.Unicode().tag(sync=True)
    snapshot = traitlets.Dict().tag(sync=True)

    def __init__(
        self, sheet: Sheet, operator: Operator, token: str, *, port: int = 0, route: str = ""
    ) -> None:
        super().__init__(
            sheet=sheet.for_browser(),
            notice=sheet.notice,
            token=token,
            port=port,
            route=route,
            snapshot=project(operator.feed.state(), read_of_everything()).on_the_wire(),
        )
        self.add_class("lab-pet")

    def __repr__(self) -> str:
        return "Clankie (run this cell in JupyterLab to see the pet)"
