"""Bring a file: upload it, or name it."""

from collections.abc import Callable

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.core.files import File
from labkit.views.controls import box, button, classed
from labkit.views.evening.player import Player
from labkit.views.host import Callback
from labkit.views.remarks import Remarks
from labkit.views.transfer import Download, Upload


class Bringer(widgets.Box):  # type: ignore[misc]
    """``remarks`` shows what ``on_file`` says or raises."""

    def __init__(
        self,
        player: Player,
        what: str,
        on_file: Callable[[File], None],
        templates: dict[str, Callable[[], File]],
        *,
        accept: str,
        most_bytes: int,
    ) -> None:
        self.remarks = Remarks()
        path = widgets.Text(description=f"Path of {what}", placeholder="or the path of a file")

        def action(work: Callable[[], object]) -> Callback:
            return player.action(self.remarks.catching(work))

        def read_named() -> None:
            # File managers put quotes around a path that they copy.
            if not (name := path.value.strip().strip("\"'")):
                raise LabError("Type the path of a file first.")
            on_file(File.read(name, most_bytes=most_bytes))

        upload = Upload(f"Upload {what}", action, on_file, accept=accept, most_bytes=most_bytes)
        downloads = (Download(label, player.action, make) for label, make in templates.items())
        super().__init__(
            [
                box("lab-row lab-wrap", upload, *downloads),
                box(
                    "lab-row",
                    classed(path, "lab-unlabelled lab-grow"),
                    button("Read", action(read_named)),
                ),
                self.remarks,
            ]
        )
        classed(self, "lab-stack")
