"""Shops, prices, travel times and funds, from a form or a scenario file."""

from functools import partial

from pydantic import BaseModel

from labkit.core.dotted import members_of
from labkit.evening.definitions.overlay import overlay
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.files.scenarios import parse_scenario, scenario_file
from labkit.importing.documents import MEGABYTE
from labkit.importing.files import File
from labkit.views.evening.player import Player
from labkit.views.evening.service_workshop.file_input import FileInput
from labkit.views.kit.controls import Box, box, close_tree, html, tag
from labkit.views.kit.form import Form, titled_fields

Path = tuple[str, ...]

_GROUPS: dict[Path, str] = {
    ("funds",): "Funds",
    ("wages",): "Wages",
    ("courtyard",): "The gathering",
    ("footpath",): "The footpath",
    ("late_hours",): "Later hours",
    ("utilities",): "Utilities for the evening",
}


def _at(owner: BaseModel, path: Path) -> BaseModel:
    return _at(members_of(owner)[path[0]], path[1:]) if path else owner


class PlaceCard(Box):
    def __init__(self, player: Player) -> None:
        self._player = player
        self.scenario = player.game.setup.scenario
        self._forms: dict[Path, Form] = {}
        self._file_input = FileInput(
            player,
            "a scenario",
            self._read,
            {"Download as a template": lambda: scenario_file(self.scenario)},
            accept=".toml,.json",
            max_bytes=MEGABYTE,
        )
        self._groups = box("lab-stack")
        note = tag("p", "A scenario file can also add shops or change the layout.", "lab-faint")
        super().__init__(
            "lab-card", html(value=tag("h3", "The place") + note), self._file_input, self._groups
        )

    @property
    def is_sound(self) -> bool:
        return not any(form.pending for form in self._forms.values())

    def _read(self, file: File) -> None:
        self.take(parse_scenario(file))
        self._file_input.remarks.say(f"Read {file.name}.", *file.encoding_doubts())

    def take(self, scenario: Scenario) -> None:
        """Start the forms over, one for each shop and each group of figures."""
        self.scenario, self._forms = scenario, {}
        shops = {("shops", key): f"Shop {n}" for n, key in enumerate(scenario.shops, 1)}
        parts = []
        for path, title in ({(): ""} | shops | _GROUPS).items():
            self._forms[path] = Form(self._player.action, partial(self._edit, path))
            parts.append(box("lab-group", html(value=tag("h4", title)), self._forms[path]))
        old, self._groups.children = self._groups.children, parts
        for part in old:
            close_tree(part)

    def _edit(self, path: Path, changes: dict[str, object]) -> None:
        for key in reversed(path):
            changes = {key: changes}
        self.scenario = overlay(self.scenario, changes, source="The place")

    def refresh(self, figures: Scenario) -> None:
        """``figures`` is the draft, grown to its residents."""
        for path, form in self._forms.items():
            part = _at(figures, path)
            form.show(titled_fields(type(part)), partial(getattr, part), currency=figures.currency)
