"""A form for the ranges and weights. A sound edit applies at once and is saved as content."""

import re
from functools import partial

import ipywidgets as widgets

from labkit.core.errors import LabError, quote
from labkit.core.units import parse_decimal
from labkit.views.controls import box, button, classed, close_tree, html, reveal, tag
from labkit.views.host import Host
from labkit.views.remarks import Remarks
from labkit.workshop import Content
from labkit.workshop.folder import FieldPath, tune
from labkit.workshop.kept import KeptWorkshop

_BETWEEN = re.compile(r"\s*(?:to|–|\.\.|;|,\s|(?<=\d)\s*-)\s*|(?<=\d)\s+(?=\d)")
_FAMILIAR = {
    "nap_seconds": "Nap",
    "watched_nap_seconds": "Nap if watched",
    "wandering_seconds": "Wander",
    "investigating_seconds": "Investigate",
    "bored_seconds": "Bored",
    "mischief": "Mischief, 0 to 1",
}

# For each heading, its fields by path: a label and the present figures.
Groups = dict[str, dict[FieldPath, tuple[str, tuple[float, ...]]]]


def _groups(content: Content) -> Groups:
    groups: Groups = {}
    states = content.tinkerer.states
    for name, habit in states.items():
        path = ("tinkerer", "states", name)
        groups[f"{content.tinkerer.name}, {name}"] = {
            (*path, "seconds"): ("Seconds", habit.seconds),
            **{(*path, "next", to): (f"Then {to}", (habit.next.get(to, 0),)) for to in states},
        }
    figures = content.familiar.model_dump()
    groups[f"{content.familiar.name}, in seconds"] = {
        ("familiar", key): (
            label,
            figures[key] if isinstance(figures[key], tuple) else (figures[key],),
        )
        for key, label in _FAMILIAR.items()
    }
    return groups


def _read(typed: str) -> object:
    """One number, or two with "to", a dash, or a comma and a space between them."""
    if re.search(r"[1-9]\d*,\d{3}(?!\d)", typed):
        raise LabError(f"{quote(typed)} could mean two things. Write 1000, or 1.5.")
    try:
        ends = [parse_decimal(each) for each in _BETWEEN.split(typed.strip("[] "))]
    except ValueError:
        raise LabError(f"{quote(typed)} is not a number, or a range such as 20 to 60.") from None
    numbers = [int(each) if each == int(each) else float(each) for each in ends]
    return numbers if len(numbers) > 1 else numbers[0]


class Tuning(widgets.Box):  # type: ignore[misc]
    """A refused edit stays as typed, and is tried again with the next one."""

    def __init__(self, host: Host, shop: KeptWorkshop) -> None:
        self._host, self._shop = host, shop
        self._content: Content | None = None
        self._fields: dict[FieldPath, widgets.Text] = {}
        self._shown: dict[FieldPath, str] = {}
        self._pending: dict[FieldPath, str] = {}
        self._layout_of: object = None
        self._share, self._fault, self._form = html(), Remarks(), box("lab-stack")
        self._discard = button("Discard the edit", lambda: host.call(self._start_over))
        super().__init__([self._share, self._fault, self._discard, self._form])
        classed(self, "lab-card lab-tuning")
        reveal(self._discard, shown=False)

    def show(self, content: Content) -> None:
        if content is self._content:
            return
        self._content, groups, character = content, _groups(content), content.tinkerer
        self._share.value = tag(
            "h3", f"{character.name} works {character.working_share():.1%} of the time"
        ) + tag("p", f"Ranges and weights. Edits are saved in {self._shop.folder}.", "lab-faint")
        if list(groups) != self._layout_of:
            self._build(groups)
        for fields in groups.values():
            for path, (_, figures) in fields.items():
                self._shown[path] = " to ".join(f"{each:.10g}" for each in figures)
                self._fields[path].value = self._pending.get(path, self._shown[path])

    def _build(self, groups: Groups) -> None:
        old, rows = self._form.children, []
        self._layout_of, self._fields, self._pending = list(groups), {}, {}
        for heading, fields in groups.items():
            for path, (label, _) in fields.items():
                self._fields[path] = widgets.Text(description=label, continuous_update=False)
                self._fields[path].observe(partial(self._typed, path), "value")
            entries = (box("lab-entry", self._fields[path]) for path in fields)
            rows.append(box("lab-group", html(value=tag("h4", heading)), box("lab-form", *entries)))
        self._form.children = rows
        for row in old:
            close_tree(row)

    def _typed(self, path: FieldPath, _event: object) -> None:
        typed = self._fields[path].value
        if typed != self._pending.get(path, self._shown[path]):
            self._host.call(partial(self._edit, path, typed))

    def _edit(self, path: FieldPath, typed: str) -> None:
        self._pending[path] = typed
        try:
            content = tune(self._shop.folder, {p: _read(t) for p, t in self._pending.items()})
            self._shop.use(content)
        except LabError as error:
            lines = getattr(error, "faults", None) or [str(error)]
            self._fault.say(*lines, "Nothing has changed.", classes="lab-warning")
            reveal(self._discard, shown=True)
        else:
            self._start_over()

    def _start_over(self) -> None:
        self._pending.clear()
        self._content = None
        self._fault.say()
        reveal(self._discard, shown=False)
        self.show(self._shop.world.content)
