"""A control that takes a file, either as an upload or by its path."""

from collections.abc import Callable
from pathlib import Path

from labkit.importing.files import File
from labkit.views.evening.player import Player
from labkit.views.kit.controls import Box, box
from labkit.views.kit.paths import path_row
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Download, Upload


class FileInput(Box):
    """``remarks`` shows what ``on_file`` says or raises."""

    def __init__(
        self,
        player: Player,
        what: str,
        on_file: Callable[[File], None],
        templates: dict[str, Callable[[], File]],
        *,
        accept: str,
        max_bytes: int,
    ) -> None:
        self.remarks = Remarks()
        action = self.remarks.within(player.action)

        def read(path: Path) -> None:
            on_file(File.read(path, max_bytes=max_bytes))

        upload = Upload(f"Upload {what}", action, on_file, accept=accept, max_bytes=max_bytes)
        downloads = (Download(label, player.action, make) for label, make in templates.items())
        named = path_row(
            player.host, f"Path of {what}", "or the path of a file", "Read", action, read
        )
        super().__init__(
            "lab-stack", box("lab-row lab-wrap", upload, *downloads), named, self.remarks
        )
