"""A proposal against the town as it is today, on the same luck."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from labkit.core.arguments import whole
from labkit.core.table import Table
from labkit.core.units import listed
from labkit.experiments.analyses.matched import refine
from labkit.experiments.auditing import Audit
from labkit.experiments.results import Presentable
from labkit.experiments.statistics.intervals import Verdict
from labkit.experiments.workers.chunks import MAX_RUNS
from labkit.importing.files import PathLike
from labkit.town.data import TownData
from labkit.town.definitions.proposal import Proposal
from labkit.town.files.exports import as_rows, write_places
from labkit.town.map.extract import CREDIT
from labkit.town.map.zones import ZONE
from labkit.town.model import (
    changes_of,
    chunk_runs,
    group_columns,
    inputs_of,
    observe,
    setup_of,
    town_model,
    worlds_for,
)
from labkit.town.parameters import Setup
from labkit.town.results import wording
from labkit.town.results.comparison_figures import OUTCOMES, ComparisonFigures
from labkit.town.results.comparison_tables import tables_of
from labkit.town.results.groups import outcomes_sentence
from labkit.town.results.provenance import answer_notes, doubts, limits
from labkit.town.results.why import Setting, Why, explain, typical_run
from labkit.town.results.wording import Outcome
from labkit.town.results.zones import with_shapes
from labkit.town.rules.measures import BURDEN, MISSED, SUBSIDY
from labkit.town.rules.playing import unreachable

LEAST_RUNS_SHOWN = 6
RUNS, FEWER_RUNS, LARGE_TOWN = 200, 100, 10_000
LUCK_ALONE = "These intervals cover luck alone, with every assumption and every drawn person fixed."
OF_A_CUT = (
    "A cut's saving counts the hours that are no longer driven on the map, and neither the fares "
    "nor the other journeys that are lost."
)
COSTED = {"outlet", "name", "hours", "price_cents", "rent_cents", "capital_cents", "life_years"}
_VERDICTS = {
    Outcome.GAINS: "It gains",
    Outcome.LOSES: "It loses",
    Outcome.UNDECIDED: "It neither clearly gains nor loses",
}


def unused_parts(town: TownData, proposal: Proposal) -> Iterator[str]:
    """The parts of a proposal that can do nothing, which are likely to be mistakes."""
    if proposal == Proposal(name=proposal.name):
        yield "The proposal is empty, so this shows the town as it is today."
    inputs = inputs_of(town, setup_of(town, proposal))
    for outlet in (inputs.changes.outlets[at] for at in unreachable(inputs)):
        yield f"Nobody can get to {outlet.title} while it is open. Check where and when."
    if proposal.bus and not len(inputs.start.added_buses.connections):
        yield "No new bus goes from near any home to near an outlet, and back. Check its stops."
    for each in proposal.voucher:
        if not town.residents.members(each.group).any():
            yield f"No household is in the group {each.group}, so its voucher goes to nobody."


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(ComparisonFigures, Presentable):
    """Its figures, with the answer in words and the story of any household."""

    PRESENTER = "labkit.views.town.appraisals:present_comparison"

    @property
    def is_harm(self) -> bool:
        return any(
            self.matched.effects[name].verdict is Verdict.HIGHER for name in (MISSED, BURDEN)
        )

    def _uncosted_sentence(self) -> str:
        """Name changed outlets with costs that the budget omits, such as a move or more stock."""
        changes, assumptions = changes_of(self.town, self.proposal), self.town.settings.assumptions
        titles = [
            old.title
            for at, change in changes.changed.items()
            for old in [self.town.filled_shops[at]]
            if change.stated.keys() - COSTED or old.price(assumptions) < (old.food_cents or 0)
        ]
        if not titles:
            return ""
        return (
            f"The cost of changing {listed(titles, 3)} is not counted, but for longer hours, a "
            "lower price, and any rent or capital that the proposal states."
        )

    @property
    def cost_notes(self) -> list[str]:
        """What its subsidy leaves out."""
        notes = self._uncosted_sentence(), OF_A_CUT if self.proposal.cut else ""
        return list(filter(None, notes))

    def decider_sentence(self) -> str:
        """Of the dinners, unless it is only the burden that clearly changes."""
        effects = self.matched.effects
        is_burden = effects[BURDEN].has_direction and not effects[MISSED].has_direction
        measure = BURDEN if is_burden else MISSED
        return wording.decider_sentence(effects[measure], self.explained_by_money(measure))

    @cached_property
    def sentences(self) -> list[str]:
        effects, currency = self.matched.effects, self.town.settings.currency
        sentences = [
            wording.hunger_sentence(f"“{self.proposal.name}”", effects[MISSED]),
            wording.reason_sentence(effects),
            wording.burden_sentence(effects[BURDEN], effects[MISSED], currency),
            outcomes_sentence(self.households),
            wording.cost_sentence(effects[SUBSIDY], currency, is_a_cut=bool(self.proposal.cut)),
            *self.cost_notes,
            LUCK_ALONE if self.is_fixed else self.decider_sentence(),
        ]
        return list(filter(None, sentences))

    @property
    def answer(self) -> str:
        return " ".join(self.sentences)

    @property
    def warnings(self) -> list[str]:
        return [*unused_parts(self.town, self.proposal), *doubts(self.town)]

    @property
    def notes(self) -> list[str]:
        return [
            *unused_parts(self.town, self.proposal),
            *map(wording.with_labels, self.matched.notes),
            *answer_notes(self.town),
            limits(self.town, has_buses=self._has_buses),
            CREDIT,
        ]

    def _setting(self, run: int) -> Setting:
        (today, _), luck = self.matched.setting_of(run)
        assert isinstance(today, Setup)
        world = None if self.is_fixed else self.matched.world_of(run)
        return Setting(lambda each: inputs_of(self.town, today.replace(proposal=each)), luck, world)

    def why(self, household: str | int, run: int | None = None) -> Why:
        """A household's week without and with the proposal: in a typical run, or the one given."""
        row, result = self.town.residents.row_of(household), self.matched
        own = self.households.row(row, named=True)
        usual = {name: own[f"{name}_difference"] for name in OUTCOMES}
        runs: Sequence[int] = range(result.count)
        if run is not None:
            runs = [whole("run", run, 0, MAX_RUNS)]
        setting = typical_run(map(self._setting, runs), self.proposal, row, usual)
        shows = {name: wording.shows(self.town.settings.currency, name)[1] for name in OUTCOMES}
        missed, _, spending, minutes = (shows[name](usual[name]) for name in OUTCOMES)
        verdict = "The proposal hardly affects it, if at all."
        if own["outcome"] != Outcome.UNCHANGED:
            verdict = (
                f"{_VERDICTS[own['outcome']]}. In an average week, its missed dinners change by "
                f"{missed}, its spending by {spending} and its time on food by {minutes} min."
            )
        return explain(self.town, setting, self.proposal, row, verdict)

    @property
    def places(self) -> pl.DataFrame:
        return (
            with_shapes(self.town, self.zones) if self.is_by_zone else self.households_with_groups
        )

    def write(self, path: PathLike) -> None:
        """Write the households, or by zone the zones, in the format that the suffix names."""
        write_places(self.places, self.warnings, path)

    def to_dict(self) -> dict[str, object]:
        frames = (
            "summary",
            "chance",
            "deciders",
            "groups",
            "budget",
            "outlets",
            "customers",
            "modes",
            "trip_lengths",
            *(["zones"] if self.town.zones else []),
        )
        tables = {name: as_rows(getattr(self, name)) for name in frames}
        return {
            "answer": self.answer,
            **tables,
            "interval": self.matched.interval_name,
            "assumed_groups": self.assumed_groups,
            "notes": self.notes,
        }

    @property
    def tables(self) -> dict[str, Table]:
        """For people, by title."""
        return tables_of(self)

    def _as_text(self) -> str:
        return "\n\n".join(
            [self.answer, *(e.as_text() for e in self.tables.values()), "\n".join(self.notes)]
        )

    def _repr_html_(self) -> str:
        first, *others, last = *self.tables.values(), Table((), [], self.notes)
        return "".join(
            [first.as_html(caption=self.answer), *(e.as_html() for e in (*others, last))]
        )


def runs_for(town: TownData, runs: int | None, *, fixed: bool) -> int:
    """The runs asked for, or the usual number. A large town's totals owe little to luck."""
    if runs is not None:
        return runs
    return FEWER_RUNS if fixed or town.households.height > LARGE_TOWN else RUNS


def comparisons(
    town: TownData,
    proposal: Proposal,
    runs: int | None,
    by: Sequence[str] | str,
    executor: Executor | None,
    *,
    seed: int = 0,
    fixed: bool = False,
) -> Generator[Comparison, None, None]:
    """The comparison so far, after every few runs."""
    columns, arms = group_columns(town, by), (setup_of(town), setup_of(town, proposal))
    outlets = len(changes_of(town, proposal).outlets)
    labelled = [each for each in columns if not (town.zones and each == ZONE)]  # zones have series
    model = replace(town_model(town), function=partial(observe, town, labelled, outlets=outlets))
    worlds = worlds_for(model, runs_for(town, runs, fixed=fixed), seed, fixed=fixed)
    pace = Audit(chunk_runs=chunk_runs(town))
    with closing(refine(model, arms, worlds.runs, seed, executor, None, pace, worlds)) as steps:
        for result in steps:
            if result.count >= min(worlds.runs, LEAST_RUNS_SHOWN):
                yield Comparison(town, proposal, result, columns)
