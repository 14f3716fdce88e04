"""The evening's save formats. A setup and a minute are enough to replay the whole state."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from labkit.core.authored import Authored
from labkit.core.fields import RulesVersion, Switch, Text, Whole
from labkit.core.units import clock, counted
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import EveningTime
from labkit.evening.definitions.pack import PackId
from labkit.evening.definitions.roster import Roster
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup, require_affordable
from labkit.storage.saves import Fields, Saved

MAX_REPORTS, MAX_HISTORY = 8, 20


def _affordable(setup: Setup) -> Setup:
    require_affordable(setup)
    return setup


AffordableSetup = Annotated[Setup, AfterValidator(_affordable)]


class Report(Authored):
    """A trial that reached 22:00."""

    number: Whole = Field(ge=1)
    design: Design
    run: Annotated[Whole, Field(ge=0)] | None = None
    rules: RulesVersion


def add_rules(fields: Fields) -> Fields:
    """Upgrade a save that has no rules version. Only version 1 existed when it was written."""
    return fields | {"rules": 1}


def _add_rules_to_reports(fields: Fields) -> Fields:
    return add_rules(fields) | {"reports": [add_rules(each) for each in fields["reports"]]}


class SavedTrial(Saved):
    FORMAT = "labkit.evening.trial"
    UPGRADES = (add_rules,)

    rules: RulesVersion
    setup: AffordableSetup
    minute: EveningTime


class Neighbourhood(Authored):
    scenario: Scenario
    roster: Roster


class SavedGame(Saved):
    """The whole loop: the design, whether it is on trial, the clock, reports, prototype."""

    FORMAT = "labkit.evening.game"
    UPGRADES = (_add_rules_to_reports,)

    rules: RulesVersion
    setup: AffordableSetup
    on_trial: Switch
    minute: EveningTime
    reports: tuple[Report, ...] = Field(max_length=MAX_REPORTS)
    history: tuple[Design, ...] = Field(default=(), description="The designs that Undo leads to.")
    prototype: Service | None
    draft: Neighbourhood | None = Field(default=None, description="Brought, but not yet played.")
    packs: dict[PackId, Text] = Field(description="The installed packs' fingerprints.")

    @model_validator(mode="after")
    def _reports_can_be_replayed(self) -> Self:
        if len({report.number for report in self.reports}) < len(self.reports):
            raise ValueError("two reports have the same number")
        for report in self.reports:
            require_affordable(self.setup.replace(design=report.design))
        return self

    @property
    def description(self) -> str:
        setup = self.setup
        details = [
            setup.scenario.name,
            counted(len(setup.roster.residents), "resident"),
            *[f"seed {setup.seed}"] * bool(setup.seed),
            *[f"on trial at {clock(self.minute)}"] * self.on_trial,
            *[counted(len(self.reports), "report")] * bool(self.reports),
            *([f"prototype {self.prototype.name}"] if self.prototype else []),
        ]
        return f"{setup.title} ({', '.join(details)})"
