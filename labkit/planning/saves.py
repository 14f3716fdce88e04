"""The saved work on one town. The town itself is a zip that the save names."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from labkit.core.authored import Authored
from labkit.core.errors import require_known
from labkit.core.fields import Name, RulesVersion, Text, Whole
from labkit.core.units import counted
from labkit.planning.edits import count_parts
from labkit.storage.saves import Saved
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.outlets import Outlet
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.services import services
from labkit.town.definitions.settings import MAX_OUTLETS, Currency

TOWNS, KEY = "towns", "[0-9a-f]{20}"  # the folder of the zips, and what each is called
RUNS, MAX_PINS = (20, 100, 400), 8


def only_built_in_services(fields: Any) -> Any:  # noqa: ANN401
    """Any other would be looked for as a file, which no upload may name."""
    openings = fields.get("open") if isinstance(fields, dict) else None
    for each in openings if isinstance(openings, list | tuple) else [openings]:
        if isinstance(each, dict) and isinstance(name := each.get("service"), str):
            require_known("service", name, services())
    return fields


OwnProposal = Annotated[Proposal, BeforeValidator(only_built_in_services)]


class Work(Authored):
    """``outlets`` are the corrections, by ID. None removes an outlet, and a new ID adds one."""

    town: Annotated[str, Field(pattern=f"^{KEY}$")]
    notices: tuple[str, ...] = ()  # of its import
    name: Name
    currency: Currency
    assumptions: Assumptions
    outlets: dict[str, Outlet | None] = Field(default_factory=dict, max_length=2 * MAX_OUTLETS)
    proposal: OwnProposal = Proposal()
    pins: tuple[OwnProposal, ...] = Field(default=(), max_length=MAX_PINS)
    runs: Whole = Field(default=100, ge=min(RUNS), le=max(RUNS))
    by: Text | None = None


class SavedPlanning(Saved):
    FORMAT = "labkit.planning"

    rules: RulesVersion
    step: Text  # the one to open at
    work: Work
    offered: str | None = None  # the key of the last town that was named for this home

    @property
    def description(self) -> str:
        work = self.work
        counts = len(work.outlets), count_parts(work.proposal), len(work.pins)
        nouns = "correction", "change", "pinned proposal"
        said = [counted(count, noun) for count, noun in zip(counts, nouns, strict=True) if count]
        return ", ".join([f"{work.name} ({work.town[:4]})", *said])
