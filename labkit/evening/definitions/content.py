"""The scenarios, packs and residents that an evening can be made from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from types import MappingProxyType

from labkit.core.arguments import look_up
from labkit.core.shipped import shipped
from labkit.evening.definitions.library import Library
from labkit.evening.definitions.overlay import overlay
from labkit.evening.definitions.pack import Pack
from labkit.evening.definitions.roster import Roster
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.service import Service
from labkit.importing.documents import read_document
from labkit.storage.home import Home

DEFAULT_SCENARIO = "courtyard"


@dataclass(frozen=True, slots=True)
class Content:
    """Scenarios, packs and residents, as one immutable value."""

    scenarios: Mapping[str, Scenario]
    packs: tuple[Pack, ...]
    roster: Roster
    installed: tuple[Pack, ...] = ()

    @staticmethod
    @cache
    def shipped() -> "Content":
        """Load the content that comes with labkit."""
        folder = shipped("content")
        files = {path.stem: path for path in sorted(folder.glob("evening/scenarios/*.toml"))}
        first = files.pop(DEFAULT_SCENARIO)
        base = Scenario.from_data(read_document(first), source=str(first))
        others = {
            name: overlay(base, read_document(path), source=str(path))
            for name, path in files.items()
        }
        residents = folder / "evening" / "residents.toml"
        return Content(
            scenarios=MappingProxyType({DEFAULT_SCENARIO: base, **others}),
            packs=tuple(
                Pack.from_data(read_document(path), source=str(path))
                for path in sorted(folder.glob("packs/*/manifest.json"))
            ),
            roster=Roster.from_data(read_document(residents), source=str(residents)),
        )

    @staticmethod
    def load(home: Home) -> "Content":
        """Load the content that comes with labkit, plus the packs installed in ``home``."""
        content = Content.shipped()
        return replace(content, installed=Library(Home(home), content.packs).packs)

    @property
    def services(self) -> dict[str, Service]:
        packs = self.packs + self.installed
        return {service.id: service for pack in packs for service in pack.services}

    def service(self, service_id: str) -> Service:
        return look_up(self.services, service_id, "service")

    def scenario(self, name: str) -> Scenario:
        return look_up(self.scenarios, name, "scenario")

    def __repr__(self) -> str:
        return (
            f"Content(scenarios={list(self.scenarios)}, services={list(self.services)}, "
            f"residents={len(self.roster.residents)})"
        )
