"""A form derived from a model's fields, in clock times and money."""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import Any

import ipywidgets as widgets
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from labkit.core.errors import InputError, quote
from labkit.core.units import clock, money, parse_decimal, parse_money
from labkit.core.validation import unit_of
from labkit.importing.cells import read_time
from labkit.views.kit.controls import Box, html, reveal, tag
from labkit.views.kit.sketch import Colour

MAX_SLIDER_VALUE = 200

Bind = Callable[[widgets.Widget, Callable[[Any], object]], widgets.Widget]


def _bound(field: FieldInfo, name: str) -> Any:  # noqa: ANN401
    """The least one stated, since a field can tighten the most that its type allows."""
    values = [getattr(each, name, None) for each in field.metadata]
    return min((value for value in values if value is not None), default=None)


class Entry(Box):
    """One field: its control, and what is wrong with it."""

    def __init__(self, field: FieldInfo) -> None:
        self._field, self._unit = field, unit_of(field)
        self.currency = ""
        self.control = self._make_control()
        self.control.description, self.control.tooltip = field.title, field.description
        self._fault = html()
        super().__init__(
            "lab-entry lab-wide" if isinstance(self.control, widgets.Textarea) else "lab-entry",
            self.control,
            self._fault,
        )
        self.complain(None)

    def _make_control(self) -> widgets.Widget:
        kind, least, most = (
            self._field.annotation,
            _bound(self._field, "ge"),
            _bound(self._field, "le"),
        )
        if isinstance(kind, type) and issubclass(kind, Enum):
            return widgets.Dropdown(options=[(each.value.capitalize(), each) for each in kind])
        if self._unit == "colour":
            return widgets.ColorPicker(concise=True)
        if kind is int and (least, most) == (0, 1):
            return widgets.Checkbox(indent=False)
        if kind is int and self._unit is None and most <= MAX_SLIDER_VALUE:
            return widgets.IntSlider(least, min=least, max=most, continuous_update=False)
        if kind is str and _bound(self._field, "max_length") > 100:
            return widgets.Textarea(rows=2, continuous_update=False)
        return widgets.Text(continuous_update=False)

    def show(self, value: Any) -> None:  # noqa: ANN401
        if self._unit == "clock":
            value = clock(value)
        elif self._unit == "cents":
            value = money(value, self.currency)
        elif self._unit == "colour":
            value = Colour.of(value).css
        elif isinstance(self.control, widgets.Checkbox):
            value = bool(value)
        elif isinstance(self.control, widgets.Text) and not isinstance(value, str):
            value = f"{value:.10g}"
        self.control.value = value

    def read(self, typed: Any) -> object:  # noqa: ANN401
        """The value for the model. Raises ValueError."""
        if self._unit == "clock":
            return clock(read_time(typed.strip()))
        if self._unit == "cents":
            cents, most = parse_money(typed, self.currency), _bound(self._field, "le")
            if not 0 <= cents <= most:
                raise ValueError(
                    f"is not from {money(0, self.currency)} to {money(most, self.currency)}"
                )
            return cents
        if self._field.annotation in (int, float):
            return float(parse_decimal(typed) if isinstance(typed, str) else typed)
        return typed

    def complain(self, fault: str | None) -> None:
        self._fault.value = tag("p", fault or "", "lab-warning")
        reveal(self._fault, shown=fault is not None)


class Form(Box):
    """A refused edit stays as typed, with its fault, and is tried again with the next one."""

    def __init__(
        self,
        model: type[BaseModel],
        names: Iterable[str],
        bind: Bind,
        apply: Callable[[dict[str, object]], object],
    ) -> None:
        self._apply = apply
        self._entries = {name: Entry(model.model_fields[name]) for name in names}
        self.pending: dict[str, object] = {}
        for name, entry in self._entries.items():
            bind(entry.control, partial(self._edit, name))
        super().__init__("lab-form", *self._entries.values())

    def show(self, values: BaseModel, currency: str) -> None:
        for name, entry in self._entries.items():
            entry.currency = currency
            if name not in self.pending:
                entry.show(getattr(values, name))

    def discard_edits(self) -> None:
        self.pending.clear()
        self._complain({})

    def _edit(self, name: str, typed: object) -> None:
        self.pending[name] = typed
        changes, faults = {}, {}
        for each, value in self.pending.items():
            try:
                changes[each] = self._entries[each].read(value)
            except ValueError as error:
                faults[each] = f"{quote(value)} {error}."
        try:
            if changes:
                self._apply(changes)
            self.pending = {each: self.pending[each] for each in faults}
        except InputError as error:
            for fault in error.faults:
                field = str(fault.path[-1]) if fault.path else ""
                faults |= {field: fault.message} if field in self._entries else {name: fault}
        self._complain(faults)

    def _complain(self, faults: dict[str, str]) -> None:
        for name, entry in self._entries.items():
            entry.complain(faults.get(name))
