"""How an uploaded table is read: its encoding, and the column that holds each field."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.importing.columns import Columns
from labkit.importing.files import File
from labkit.importing.sheets import is_workbook
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Box, box, offer, reveal
from labkit.views.kit.transfer import Action

Chosen = Mapping[str, str | None]

ENCODING_LABEL = "Text encoding"
ENCODINGS = {
    "Automatic": "",
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Arabic (Windows-1256)": "cp1256",
    "Baltic (Windows-1257)": "cp1257",
    "Central European (Windows-1250)": "cp1250",
    "Chinese, simplified (GB18030)": "gb18030",
    "Chinese, traditional (Big5)": "cp950",
    "Cyrillic (Windows-1251)": "cp1251",
    "Greek (Windows-1253)": "cp1253",
    "Hebrew (Windows-1255)": "cp1255",
    "Japanese (Shift JIS)": "cp932",
    "Korean (Windows-949)": "cp949",
    "Thai (Windows-874)": "cp874",
    "Turkish (Windows-1254)": "cp1254",
    "Vietnamese (Windows-1258)": "cp1258",
    "Western (DOS 850)": "cp850",
    "Western (Mac Roman)": "mac_roman",
    "Western (Windows-1252)": "cp1252",
}


class ColumnPickers(Box):
    """``take`` is called for a new file and for each new choice. It may refuse."""

    def __init__(
        self,
        fields: Iterable[str],
        find: Callable[[File, Chosen], Columns],
        take: Callable[[Columns, str], object],
        action: Action,
    ) -> None:
        self._find, self._take, self._bindings = find, take, Bindings(action)
        self._last: tuple[File, Chosen] | None = None
        self._pickers = {field: widgets.Dropdown() for field in fields}
        for field, picker in self._pickers.items():
            picker.description = f"Column for {field.removesuffix('_seconds').replace('_', ' ')}"
            self._bindings.bind(picker, partial(self._choose, field))
        self._encoding = widgets.Dropdown(description=ENCODING_LABEL, options=[*ENCODINGS.items()])
        self._bindings.bind(self._encoding, self._choose_encoding)
        self._text = box("lab-entry", self._encoding)
        self._columns = box("lab-form", *(box("lab-entry", e) for e in self._pickers.values()))
        super().__init__("lab-stack", self._text, self._columns)
        self.forget()

    @property
    def has_a_file(self) -> bool:
        return self._last is not None

    def forget(self) -> None:
        self._last = None
        reveal(self, shown=False)

    def read(self, file: File, chosen: Chosen | None = None) -> None:
        """The encoding is offered first, since with a wrong one no columns may be found."""
        file, chosen = file.with_encoding(file.encoding, f"“{ENCODING_LABEL}” below"), chosen or {}
        self._last = file, chosen
        with self._bindings.refreshing():
            self._encoding.value = file.encoding or ""
        reveal(self._text, shown=not is_workbook(file))
        reveal(self, shown=True)
        try:
            columns = self._find(file, chosen)
        except LabError:
            reveal(self._columns, shown=False)
            raise
        headers = [(header, header) for header in dict.fromkeys(columns.headers)]
        with self._bindings.refreshing():
            for field, picker in self._pickers.items():
                offer(picker, [("None", ""), *headers], columns.mapping.get(field, ""))
        reveal(self._columns, shown=True)
        self._take(columns, file.name)

    def _choose_encoding(self, encoding: str) -> None:
        if self._last:
            file, chosen = self._last
            # Any other header is now spelt differently.
            kept = {field: header for field, header in chosen.items() if (header or "").isascii()}
            self.read(file.with_encoding(encoding or None), kept)

    def _choose(self, field: str, header: str) -> None:
        if self._last:
            file, chosen = self._last
            self.read(file, {**chosen, field: header or None})
