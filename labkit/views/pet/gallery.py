"""Shows every animation of a sprite sheet, and lets users preview their own sheet."""

import anywidget
import traitlets

from labkit.core.shipped import shipped
from labkit.importing.documents import MEGABYTE
from labkit.importing.files import File
from labkit.presence.sheets import MAX_PICTURE_BYTES, Sheet, sheet_of
from labkit.views.kit.controls import Box, box, html, stylesheet, tag
from labkit.views.kit.esm import bundle
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Upload
from labkit.views.pet.figure import STYLE


class _Wall(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "gallery.js")
    css = traitlets.Unicode(STYLE).tag(sync=True)
    sheet = traitlets.Dict().tag(sync=True)


class Gallery(Box):
    def __init__(self, sheet: Sheet) -> None:
        self._wall, self._remarks = _Wall(sheet=sheet.for_browser()), Remarks()
        self._show(sheet)
        upload = Upload(
            "Preview your own sheet",
            self._remarks.catching,
            self._preview,
            accept=".json,.png",
            max_bytes=MAX_PICTURE_BYTES + MEGABYTE,
            multiple=True,
        )
        note = tag("p", "Choose an Aseprite export's JSON and PNG together.")
        header = box("lab-header", html("lab-title", tag("h1", "Animations") + note), upload)
        super().__init__("lab", stylesheet(), box("lab-page", header, self._remarks, self._wall))

    def _preview(self, *files: File) -> None:
        self._show(sheet_of(files))

    def _show(self, sheet: Sheet) -> None:
        self._wall.sheet = sheet.for_browser()
        self._remarks.say(*filter(None, [sheet.notice]))

    def __repr__(self) -> str:
        return f"{len(self._wall.sheet['animations'])} animations (run this cell to see them)"
