"""The saved work on one town. The town itself is a zip that the save names."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from labkit.core.errors import require_known
from labkit.core.fields import Name, Number, RulesVersion, Text, Whole
from labkit.core.units import counted
from labkit.core.validated_record import ValidatedRecord
from labkit.storage.saves import Fields, Saved
from labkit.town.definitions.assumptions import Assumptions, without_contradictions
from labkit.town.definitions.outlets import Outlet
from labkit.town.definitions.proposal import Proposal, Service
from labkit.town.definitions.services import Latitude, Longitude, services
from labkit.town.definitions.settings import MAX_OUTLETS, Currency
from labkit.town.definitions.typed_hours import with_leading_zeros
from labkit.town.definitions.upgrades import NEW_DEFAULTS, without_earlier_defaults
from labkit.town.planning.question import USUAL, USUAL_MOST, Question
from labkit.town.planning.shortlist import Shortlist
from labkit.views.town.state.edits import count_parts

TOWNS, KEY = "towns", "[0-9a-f]{20}"  # the folder of the zips, and what each is called
RUNS, MAX_PINS = (20, 100, 200, 400), 8
MAX_CANDIDATES, MAX_SITES = 10_000, 50  # of a saved search, well above what one gives
USUAL_BUDGET_CENTS = 300_000
ALLOWABLE = (*USUAL, "market", "convenience", "supermarket")
PLAYED = ("missed_dinners", "burden_cents", "subsidy_cents")


def _only_built_in(service: Any) -> Any:  # noqa: ANN401
    """Any other would be looked for as a file, which no upload may name."""
    if isinstance(service, dict) and isinstance(name := service.get("service"), str):
        require_known("service", name, services())
    return service


def only_built_in_services(fields: Any) -> Any:  # noqa: ANN401
    openings = fields.get("open") if isinstance(fields, dict) else None
    for each in openings if isinstance(openings, list | tuple) else [openings]:
        _only_built_in(each)
    return fields


OwnProposal = Annotated[Proposal, BeforeValidator(only_built_in_services)]


def _only_built_in_plans(part: Any) -> Any:  # noqa: ANN401
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    for each in inner:
        _only_built_in_plans(each)
    return only_built_in_services(part)


def _is_a_measure(name: str) -> str:
    require_known("measure", name, ALLOWABLE)
    return name


class PlanRequest(ValidatedRecord):
    """What the form of Best plan holds."""

    question: Question = Question(budget_cents=USUAL_BUDGET_CENTS)
    allowed: tuple[Annotated[str, AfterValidator(_is_a_measure)], ...] = Field(
        default=USUAL, max_length=len(ALLOWABLE)
    )

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if self.question.most > USUAL_MOST:
            raise ValueError(f"a plan has {USUAL_MOST} measures at most on this screen")
        return self


class Work(ValidatedRecord):
    """``outlets`` are the corrections, by ID. None removes an outlet, and a new ID adds one."""

    town: Annotated[str, Field(pattern=f"^{KEY}$")]
    notices: tuple[str, ...] = ()  # of its import, and of the tables that were uploaded since
    table_notices: dict[str, tuple[str, ...]] = Field(default_factory=dict, max_length=4)
    name: Name
    currency: Currency
    assumptions: Assumptions
    outlets: dict[str, Outlet | None] = Field(default_factory=dict, max_length=2 * MAX_OUTLETS)
    proposal: OwnProposal = Proposal()
    pins: tuple[OwnProposal, ...] = Field(default=(), max_length=MAX_PINS)
    runs: Annotated[Whole, Field(ge=min(RUNS), le=max(RUNS))] | None = None  # None is the usual
    by: Text | None = None
    report_title: str = Field(default="", max_length=200)
    planning: PlanRequest = PlanRequest()


class SavedSearch(ValidatedRecord):
    """A finished site search. ``inputs`` stands for the town and the rules that it was made with.

    Each measure in ``played`` has a row for each run: today first, and then each site.
    """

    inputs: Text
    service: Annotated[Service, BeforeValidator(_only_built_in)]
    draws: Whole
    candidates: tuple[tuple[Latitude, Longitude, Number], ...] = Field(
        min_length=1, max_length=MAX_CANDIDATES
    )
    short_list: tuple[tuple[str, Latitude, Longitude, Number, Number], ...] = Field(
        min_length=1, max_length=MAX_SITES
    )
    played: dict[str, Annotated[tuple[tuple[Number, ...], ...], Field(max_length=max(RUNS))]]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        sites = len({name for name, *_ in self.short_list})
        shapes = {(len(runs), len(row)) for runs in self.played.values() for row in runs or [()]}
        is_even = [width - 1 for _, width in shapes] == [sites] == [len(self.short_list)]
        is_even &= all(self.draws > 0 and runs % self.draws == 0 for runs, _ in shapes)
        if not is_even or self.played.keys() != set(PLAYED):
            raise ValueError("its runs do not match its sites")
        return self


class SavedPlan(ValidatedRecord):
    """The last search for a plan. Only a finished one has a ``shortlist``."""

    inputs: Text
    request: PlanRequest
    proposal: OwnProposal
    sentences: tuple[str, ...] = Field(min_length=1, max_length=10)
    shortlist: Annotated[Shortlist | None, BeforeValidator(_only_built_in_plans)] = None


def _in_the_morning(part: Any, key: str = "") -> Any:  # noqa: ANN401
    if isinstance(part, dict):
        return {name: _in_the_morning(each, name) for name, each in part.items()}
    if isinstance(part, list):
        return list(map(_in_the_morning, part))
    return with_leading_zeros(part) if key == "hours" and part else part


def _from_version_1(fields: Fields) -> Fields:
    """It had no search, read 1:00 as the morning, and had other assumptions."""
    work = _in_the_morning(fields["work"])
    were = without_earlier_defaults(work["assumptions"])
    mended = without_contradictions(were)
    notices = [
        f"{name} was {value}, which contradicted another assumption. It is now {mended[name]}."
        for name, value in were.items()
        if value != mended[name]
    ]
    if were != work["assumptions"]:
        notices.append(f"In this work, {NEW_DEFAULTS}")
    notices[:0] = work.get("notices", ())
    return fields | {"search": None, "work": work | {"assumptions": mended, "notices": notices}}


class SavedPlanning(Saved):
    FORMAT = "labkit.planning"
    UPGRADES = (_from_version_1,)

    rules: RulesVersion
    step: Text  # the one to open at
    work: Work
    offered: str | None = None  # the key of the last town that was named for this home
    search: SavedSearch | None = None
    plan: SavedPlan | None = None

    @property
    def description(self) -> str:
        work = self.work
        counts = len(work.outlets), count_parts(work.proposal), len(work.pins)
        nouns = "correction", "change", "pinned proposal"
        said = [counted(count, noun) for count, noun in zip(counts, nouns, strict=True) if count]
        return ", ".join([f"{work.name} ({work.town[:4]})", *said])
