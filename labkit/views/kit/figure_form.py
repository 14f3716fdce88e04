"""A form of numbers and ranges, each by its dotted name."""

from collections.abc import Callable, Container, Mapping
from functools import partial

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.core.number_text import read_figure, show_figure
from labkit.views.kit.controls import Box, box, button, close_tree, html, reveal, set_class, tag
from labkit.views.kit.host import Host
from labkit.views.kit.remarks import Remarks

# For each heading, its fields' labels by name.
Groups = Mapping[str, Mapping[str, str]]


class FigureForm(Box):
    """A refused edit stays as typed, and is tried again with the next one."""

    def __init__(
        self,
        host: Host,
        apply: Callable[[dict[str, object]], object],
        read: Callable[[str], object] = read_figure,
    ) -> None:
        self._host, self._apply, self._read = host, apply, read
        self._groups: Groups = {}
        self._fields: dict[str, widgets.Text] = {}
        self._shown: dict[str, str] = {}
        self._pending: dict[str, str] = {}
        self._fault, self._rows = Remarks(), box("lab-stack")
        self._discard = button("Discard the edit", lambda: host.call(self._start_over))
        super().__init__(
            "lab-stack", box("lab-stack lab-fault", self._fault, self._discard), self._rows
        )
        reveal(self._discard, shown=False)

    def show(
        self, groups: Groups, value_of: Callable[[str], object], marked: Container[str] = ()
    ) -> None:
        if groups != self._groups:
            self._build(groups)
        for name, field in self._fields.items():
            self._shown[name] = show_figure(value_of(name))
            field.value = self._pending.get(name, self._shown[name])
            set_class(field, "lab-changed", on=name in marked)

    def _build(self, groups: Groups) -> None:
        old, rows = self._rows.children, []
        self._groups, self._fields = groups, {}
        self._start_over()
        for heading, labels in groups.items():
            for name, label in labels.items():
                field = widgets.Text(description=label, tooltip=name, continuous_update=False)
                field.observe(partial(self._typed, name), "value")
                self._fields[name] = field
            entries = (box("lab-entry", self._fields[name]) for name in labels)
            rows.append(box("lab-group", html(value=tag("h4", heading)), box("lab-form", *entries)))
        self._rows.children = rows
        for row in old:
            close_tree(row)

    def _typed(self, name: str, _event: object) -> None:
        typed = self._fields[name].value
        if typed != self._pending.get(name, self._shown[name]):
            self._host.call(partial(self._edit, name, typed))

    def _edit(self, name: str, typed: str) -> None:
        self._pending[name] = typed
        try:
            self._apply({each: self._read(text) for each, text in self._pending.items()})
        except LabError as error:
            lines = getattr(error, "faults", None) or [str(error)]
            self._fault.say(*lines, "Nothing has changed.", classes="lab-warning")
            reveal(self._discard, shown=True)
        else:
            self._start_over()

    def _start_over(self) -> None:
        self._pending.clear()
        self._fault.say()
        reveal(self._discard, shown=False)
        for name, field in self._fields.items():
            field.value = self._shown[name]
