"""For each field, the column of an uploaded table that holds it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import ipywidgets as widgets

from labkit.core.columns import Columns
from labkit.core.files import File
from labkit.views.bindings import Bindings
from labkit.views.controls import box, classed, offer, reveal
from labkit.views.transfer import Action

Chosen = Mapping[str, str | None]


class ColumnPickers(widgets.Box):  # type: ignore[misc]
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
        super().__init__([box("lab-entry", each) for each in self._pickers.values()])
        classed(self, "lab-form")
        self.forget()

    @property
    def has_a_file(self) -> bool:
        return self._last is not None

    def forget(self) -> None:
        self._last = None
        reveal(self, shown=False)

    def read(self, file: File, chosen: Chosen | None = None) -> None:
        chosen = chosen or {}
        columns = self._find(file, chosen)
        self._last = file, chosen
        headers = [(header, header) for header in dict.fromkeys(columns.headers)]
        with self._bindings.refreshing():
            for field, picker in self._pickers.items():
                offer(picker, [("None", ""), *headers], columns.mapping.get(field, ""))
        reveal(self, shown=True)
        self._take(columns, file.name)

    def _choose(self, field: str, header: str) -> None:
        if self._last:
            file, chosen = self._last
            self.read(file, {**chosen, field: header or None})
