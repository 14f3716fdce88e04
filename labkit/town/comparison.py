"""A proposal against the town as it is today, on the same luck."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from labkit.core.arguments import whole
from labkit.core.luck import Luck
from labkit.core.table import Table
from labkit.core.units import counted, listed
from labkit.experiments.auditing import Audit
from labkit.experiments.effects import Effect, effects_table
from labkit.experiments.matching import matched, refine
from labkit.experiments.model import Model
from labkit.experiments.paired import Matched
from labkit.experiments.results import Presentable, frame_of
from labkit.experiments.statistics import Verdict
from labkit.experiments.workers.chunks import MAX_RUNS
from labkit.importing.files import PathLike
from labkit.town.definitions.proposal import Proposal
from labkit.town.files.results import as_rows, write_places
from labkit.town.map.extract import CREDIT
from labkit.town.model import chunk_runs, group_columns, layout_of, observe, setup_of, town_model
from labkit.town.population.groups import GROUPS
from labkit.town.population.residents import YES
from labkit.town.report import wording
from labkit.town.report.provenance import LIMITS, answer_notes
from labkit.town.report.why import RUNS_TO_FIND_A_TYPICAL_ONE, Why, explain, typical_run
from labkit.town.report.wording import Outcome, amount, group_title, outcome_of
from labkit.town.rules.changes import Changes
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import BUDGET, BURDEN, MISSED, SUBSIDY
from labkit.town.setups import proposal_of
from labkit.town.town import Town, town_of

LEAST_RUNS_SHOWN = 5
OUTCOMES = (MISSED, BURDEN, "spending_cents", "food_minutes")
COSTED = {"outlet", "name", "hours", "price_cents", "rent_cents", "capital_cents", "life_years"}
_VERDICTS = {
    Outcome.GAINS: "It gains",
    Outcome.LOSES: "It loses",
    Outcome.UNDECIDED: "It neither clearly gains nor loses",
}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Presentable):
    """Each figure is for one week. ``matched`` has the runs."""

    PRESENTER = "labkit.views.town.answers:present_comparison"

    town: Town
    proposal: Proposal
    matched: Matched
    by: tuple[str, ...]

    @property
    def count(self) -> int:
        return self.matched.count

    @property
    def summary(self) -> pl.DataFrame:
        return self.matched.summary

    @cached_property
    def group_effects(self) -> dict[str, dict[str, Effect]]:
        """By group and outcome, per household."""
        found: dict[str, dict[str, Effect]] = {}
        effects = self.matched.group_effects
        for column, value, outcome in sorted(effects, key=lambda key: self.by.index(key[0])):
            if column not in GROUPS or value == YES:
                group = column if column in GROUPS else f"{column}={value}"
                found.setdefault(group, {})[outcome] = effects[column, value, outcome]
        return found

    @cached_property
    def groups(self) -> pl.DataFrame:
        """The mean of a household in each group."""
        members = {group: self.town.residents.members(group).sum() for group in self.group_effects}
        rows = (
            (group, measure, *effect.row)
            for group, effects in self.group_effects.items()
            for measure, effect in effects.items()
        )
        frame = frame_of(("group", "measure", *Matched.COLUMNS), rows)
        return frame.with_columns(households=pl.col("group").replace_strict(members))

    @cached_property
    def households(self) -> pl.DataFrame:
        """Each one's ``outcome``, and its means with the proposal and their differences."""
        effects = map(self.matched.individual_effects, (MISSED, BURDEN))
        columns: dict[str, object] = {"outcome": list(map(str, map(outcome_of, *effects)))}
        for name in OUTCOMES:
            _, columns[name], columns[f"{name}_difference"] = self.matched.individual_means(name)
        return self.town.households.select("id", "lat", "lon").hstack(pl.DataFrame(columns))

    def _accounts(self, name: str) -> pl.DataFrame:
        return self.matched.series.filter(series=name).drop("series", "step")

    @property
    def outlets(self) -> pl.DataFrame:
        """The sales of each outlet that the town has today, in cents."""
        return self.town.outlets.select(
            "id", name=pl.Series([e.title for e in self.town.shops])
        ).hstack(self._accounts("sales"))

    @cached_property
    def budget(self) -> pl.DataFrame:
        """What makes up the subsidy. It is divided only by what is clearly above zero."""
        effects = self.matched.effects
        subsidy, portions, missed = (effects[n] for n in (SUBSIDY, "portions_served", MISSED))
        lines = dict(zip(BUDGET, self._accounts("budget")["changed"], strict=True))
        lines["Subsidy"] = cents = subsidy.changed.mean
        if cents > 0 and portions.verdict is Verdict.HIGHER:
            lines["Subsidy for each portion"] = cents / portions.changed.mean
        if cents > 0 and missed.verdict is Verdict.LOWER:
            lines["Subsidy for each missed dinner avoided"] = cents / -missed.difference.mean
        return pl.DataFrame({"line": list(lines), "cents": list(lines.values())})

    @property
    def is_harm(self) -> bool:
        return any(
            self.matched.effects[name].verdict is Verdict.HIGHER for name in (MISSED, BURDEN)
        )

    def _people_sentence(self) -> str:
        households = self.households
        gainers, losers = (
            households.filter(outcome=each) for each in (Outcome.GAINS, Outcome.LOSES)
        )
        sentence = (
            f"Of {counted(households.height, 'household')}, {gainers.height:,} clearly "
            f"gain{'s' * (gainers.height == 1)} and {losers.height:,} clearly "
            f"lose{'s' * (losers.height == 1)}"
        )
        if hungrier := (losers[f"{MISSED}_difference"] > 0).sum():
            sentence += f", {hungrier:,} of them by missing more dinners"
        undecided = households.filter(outcome=Outcome.UNDECIDED).height
        return sentence + f"; for {undecided:,} the runs do not tell" * bool(undecided) + "."

    def _uncosted_sentence(self) -> str:
        """Name changed outlets with costs that the budget omits, such as a move or more stock."""
        changes, assumptions = Changes.of(self.town, self.proposal), self.town.settings.assumptions
        titles = [
            old.title
            for at, change in changes.changed.items()
            for old in [self.town.shops[at].filled]
            if change.stated.keys() - COSTED or old.price(assumptions) < (old.food_cents or 0)
        ]
        if not titles:
            return ""
        return (
            f"The cost of changing {listed(titles, 3)} is not counted, but for longer hours, a "
            "lower price, and any rent or capital that the proposal states."
        )

    @cached_property
    def sentences(self) -> list[str]:
        effects, currency = self.matched.effects, self.town.settings.currency
        sentences = [
            wording.hunger_sentence(f"“{self.proposal.name}”", effects[MISSED]),
            wording.reason_sentence(effects),
            wording.burden_sentence(effects[BURDEN], effects[MISSED], currency),
            self._people_sentence(),
            wording.cost_sentence(effects[SUBSIDY], currency),
            self._uncosted_sentence(),
        ]
        return list(filter(None, sentences))

    @property
    def answer(self) -> str:
        return " ".join(self.sentences)

    def unused_notes(self) -> Iterator[str]:
        """The parts of the proposal that can do nothing, which are likely to be mistakes."""
        if self.proposal == Proposal(name=self.proposal.name):
            yield "The proposal is empty, so this shows the town as it is today."
        layout = self._layout(self.proposal)
        reached = set(
            layout.start.options["outlet"][layout.start.options["sure_days"] > 0].tolist()
        )
        for at, outlet in enumerate(layout.changes.outlets):
            if at >= len(self.town.shops) and at not in reached:
                yield f"Nobody can get to {outlet.title} while it is open. Check where and when."
        for each in self.proposal.voucher:
            if not self.town.residents.members(each.group).any():
                yield f"No household is in the group {each.group}, so its voucher goes to nobody."

    @property
    def notes(self) -> list[str]:
        return [
            *self.unused_notes(),
            *self.matched.notes,
            *answer_notes(self.town),
            LIMITS,
            CREDIT,
        ]

    def _layout(self, proposal: Proposal) -> Layout:
        return layout_of(self.town, setup_of(self.town, proposal))

    def why(self, household: str | int, run: int | None = None) -> Why:
        """A household's week without and with the proposal: in a typical run, or the one given."""
        row, result = self.town.residents.row_of(household), self.matched
        own = self.households.row(row, named=True)
        usual = {name: own[f"{name}_difference"] for name in OUTCOMES}
        runs = range(min(result.count, RUNS_TO_FIND_A_TYPICAL_ONE))
        lucks = [
            Luck(result.seed, n)
            for n in (runs if run is None else [whole("run", run, 0, MAX_RUNS)])
        ]
        luck = typical_run(self._layout(Proposal()), self._layout(self.proposal), row, lucks, usual)
        shows = {name: wording.shows(self.town.settings.currency, name)[1] for name in OUTCOMES}
        missed, _, spending, minutes = (shows[name](usual[name]) for name in OUTCOMES)
        verdict = "The proposal hardly affects it, if at all."
        if own["outcome"] != Outcome.UNCHANGED:
            verdict = (
                f"{_VERDICTS[own['outcome']]}. In an average week, its missed dinners change by "
                f"{missed}, its spending by {spending} and its time on food by {minutes} min."
            )
        return explain(self.town, self._layout, self.proposal, row, luck, verdict)

    def write(self, path: PathLike) -> None:
        """Write ``households`` as CSV, Parquet or GeoJSON, by the suffix."""
        write_places(self.households, path)

    def to_dict(self) -> dict[str, object]:
        frames = ("summary", "groups", "budget", "outlets")
        tables = {name: as_rows(getattr(self, name)) for name in frames}
        return {"answer": self.answer, **tables, "notes": self.notes}

    @property
    def tables(self) -> dict[str, Table]:
        """For people, by title."""
        currency, effects = self.town.settings.currency, self.matched.effects
        shows = partial(wording.shows, currency)
        seen = {
            n: e for n, e in effects.items() if n == MISSED or e.original.mean or e.changed.mean
        }
        measures = effects_table(
            (f"A week, over {counted(self.matched.count, 'run')}", "Today"), seen, shows
        )
        groups = [
            (
                group_title(group),
                *(wording.change_in(each[n], shows(n)[1]) for n in (MISSED, BURDEN)),
                outcome_of(each[MISSED], each[BURDEN]),
            )
            for group, each in self.group_effects.items()
        ]
        sales = [
            (name, amount(old, currency), amount(new, currency), verdict)
            for _, name, old, new, change, *_, verdict in self.outlets.sort(
                "difference"
            ).iter_rows()
            if change
        ]
        lines = [
            (line, amount(cents, currency)) for line, cents in self.budget.iter_rows() if cents
        ]
        tables = {
            "In numbers": replace(measures, notes=()),
            "Groups": Table(("Change for a household", "Missed dinners", "Burden", ""), groups),
            "The weekly budget": Table(("Cost a week", ""), lines),
            "Existing outlets": Table(("Sales a week", "Today", "Changed", "Verdict"), sales),
        }
        return {title: each for title, each in tables.items() if each.rows}

    def __repr__(self) -> str:
        return "\n\n".join(
            [self.answer, *(e.as_text() for e in self.tables.values()), "\n".join(self.notes)]
        )

    def _repr_html_(self) -> str:
        first, *others, last = *self.tables.values(), Table((), [], self.notes)
        return "".join(
            [first.as_html(caption=self.answer), *(e.as_html() for e in (*others, last))]
        )


def _with_accounts(town: Town, by: tuple[str, ...]) -> Model:
    return replace(town_model(town), function=partial(observe, town, by, with_accounts=True))


def compare(
    town: Town | PathLike,
    proposal: Proposal | PathLike,
    *,
    runs: int = 100,
    seed: int = 0,
    by: Sequence[str] | str = (),
    executor: Executor | None = None,
) -> Comparison:
    """Play a week with and without a proposal, many times, and say who gains and who loses.

    ``by`` names further columns of the households to break the answer down by.
    """
    place, plan = town_of(town), proposal_of(proposal, Path())
    columns, runs = group_columns(place, by), whole("runs", runs, 2, MAX_RUNS)
    model = _with_accounts(place, columns)
    result = matched(model, {}, {"proposal": plan}, runs=runs, seed=seed, executor=executor)
    return Comparison(place, plan, result, columns)


def comparisons(
    town: Town, proposal: Proposal, runs: int, by: Sequence[str], executor: Executor | None
) -> Generator[Comparison, None, None]:
    """What ``compare`` gives, after every few runs."""
    columns = group_columns(town, by)
    arms, pace = (setup_of(town), setup_of(town, proposal)), Audit(chunk_runs=chunk_runs(town))
    with closing(
        refine(_with_accounts(town, columns), arms, runs, 0, executor, None, pace)
    ) as steps:
        for result in steps:
            if result.count >= min(runs, LEAST_RUNS_SHOWN):
                yield Comparison(town, proposal, result, columns)
