"""What a sweep has found."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from labkit.core.errors import LabError
from labkit.core.table import Table
from labkit.core.units import counted, format_number, listed, money
from labkit.experiments.contest import headline
from labkit.experiments.effects import caveats, sameness_note
from labkit.experiments.matching import refine
from labkit.experiments.model import Model, Values
from labkit.experiments.paired import Matched
from labkit.experiments.progress import finish
from labkit.experiments.record import RunError
from labkit.experiments.results import Printed, frame_of
from labkit.experiments.sweeps import frontier
from labkit.experiments.sweeps.folder import ChunkFiles, SavedSweep, read_manifest
from labkit.experiments.sweeps.plan import designs_frame

MAX_FRESH_RUNS, MAX_ROWS_SHOWN = 1_000, 20
_FIGURES = ("mean", "low", "high", "difference", "difference_low", "difference_high")


@dataclass(frozen=True, repr=False, eq=False)
class Swept(Printed):
    """``fresh`` is the leading design against the original on new seeds, once that has been run."""

    PRESENTER = "labkit.views.explorer.answers.designs:present_sweep"

    files: ChunkFiles
    model: Model
    base: object
    budget: float | None
    changes: list[Values]
    totals: frontier.Totals
    fresh: Matched | None = None
    fresh_failure: str | None = None
    keepsake: object = None  # a temporary folder, which lasts as long as this does

    @property
    def saved(self) -> SavedSweep:
        return self.files.saved

    @property
    def outcome(self) -> str:
        return self.saved.plan.outcome or self.saved.measures[0]

    @property
    def cost(self) -> str | None:
        return self.saved.plan.cost

    @property
    def better(self) -> str | None:
        return self.saved.plan.better or self.model.measure(self.outcome).better

    @property
    def _sign(self) -> int:
        return -1 if self.better == "lower" else 1

    # As data

    @cached_property
    def summary(self) -> pl.DataFrame:
        """For each design and measure: its mean, and its difference from the original."""
        parts = []
        for name, levels in self.totals.levels.items():
            pairs = zip(levels, self.totals.effects[name], strict=True)
            rows = (
                (name, *level.row, each.difference.mean, *each.interval) for level, each in pairs
            )
            figures = frame_of(("measure", *_FIGURES), rows)
            values = designs_frame(list(self.saved.designs))
            clashing = {each: f"{each}_parameter" for each in figures.columns}
            parts.append(values.rename(clashing, strict=False).hstack(figures))
        return pl.concat(parts).sort("design", maintain_order=True)

    @property
    def runs(self) -> pl.DataFrame:
        """A row for each design and run."""
        return pl.concat(self.files.blocks())

    @cached_property
    def designs(self) -> pl.DataFrame:
        """Each design's outcome and cost, and whether it is on a front."""
        if self.cost in self.totals.levels:
            costs = [each.sample.mean for each in self.totals.levels[self.cost]]
        else:
            usual = self.model.read(self.base, self.cost) if self.cost else 0
            costs = [each.get(self.cost or "", usual) for each in self.changes]
        if not all(isinstance(each, int | float) for each in costs):
            raise LabError(f"The cost, {self.cost}, must be a number in every design.")
        return frontier.weigh(self.totals, self.outcome, costs, self._sign)

    @property
    def front(self) -> pl.DataFrame | None:
        """The designs that no other beats on both outcome and cost, the cheapest first."""
        if self.cost is None:
            return None
        on_it = self.designs.filter("front").sort("cost", "design")
        names = pl.Series("name", [self.title(each) for each in on_it["design"]], pl.String)
        return on_it.select("design", names, "outcome", "cost")

    @cached_property
    def ranked(self) -> pl.DataFrame:
        return frontier.within(self.designs, self.budget, self._sign)

    @property
    def leader(self) -> int | None:
        """The design with the best mean within the budget. It was partly lucky."""
        return next(iter(self.ranked["design"]), None)

    @property
    def harmless_leader(self) -> int | None:
        return next(iter(self.ranked.filter(harmed=0)["design"]), None)

    @cached_property
    def could_be_best(self) -> list[str]:
        """The names of the designs within the budget that no other clearly beats, leader first."""
        is_exact = self.model.deterministic
        found = frontier.could_be_best(
            self.files, self.ranked, self.outcome, self._sign, deterministic=is_exact
        )
        return list(dict.fromkeys(map(self.title, found)))

    def confirm(self, *, executor: Executor | None = None) -> Self:
        """Run the leader again on luck that the sweep never saw, since it was partly lucky."""
        if self.leader is None:
            return self
        plan = self.saved.plan
        runs = min(max(plan.runs, 100), MAX_FRESH_RUNS)
        arms = (self.base, self.model.varied(self.base, self.changes[self.leader]))
        try:
            fresh = finish(refine(self.model, arms, runs, plan.seed + 1, executor), runs)
        except RunError as error:
            return replace(self, fresh=error.result, fresh_failure=f"On fresh seeds: {error}")
        return replace(self, fresh=fresh)

    # In words

    def title(self, design: int) -> str:
        """What a design is called: by the model if it has words for it, else by its values."""
        if self.model.title:
            return self.model.title(self.base, self.changes[design])
        values = self.saved.designs[design].items()
        return ", ".join(f"{name} = {self.model.written(name, each)}" for name, each in values)

    @property
    def _essentials(self) -> str:
        return listed([name for name, each in self.model.measures.items() if each.essential])

    def flagged_title(self, design: int, harmed: int) -> str:
        title = self.title(design)
        return (
            f"{title} [{self._essentials} worse in {counted(harmed, 'run')}]" if harmed else title
        )

    def show_cost(self, cost: float) -> str:
        in_cents = self.model.measure(self.cost or "").unit == "cents"
        return money(round(cost), "") if in_cents else format_number(cost)

    @property
    def harm(self) -> str | None:
        """A warning, if the leading design makes something essential worse."""
        if self.leader is None or self.leader == self.harmless_leader:
            return None
        harmed, runs = self.ranked.select("harmed", "runs").row(0)
        other = "Every design within reach does so in some runs."
        if self.harmless_leader is not None:
            other = f"The best that never did is: {self.title(self.harmless_leader)}."
        return (
            f"Warning: the best design makes {self._essentials} worse in {harmed:,} of "
            f"{counted(runs, 'run')}. {other}"
        )

    @property
    def winner(self) -> str:
        within = "" if self.budget is None else f" within a budget of {self.show_cost(self.budget)}"
        if self.leader is None:
            return f"No design that always ran is{within or ' left'}."
        superlative = "Best" if self.better else f"Highest {self.outcome}"
        text = headline(self.could_be_best, superlative + within)
        if self.fresh:
            effect = self.fresh.effects[self.outcome]
            new, old = (format_number(each.mean) for each in (effect.changed, effect.original))
            text += (
                f" On {self.fresh.count:,} fresh runs of the leader, {self.outcome} is {new} "
                f"against the original’s {old}."
            )
        return text

    @property
    def answer(self) -> str:
        return " ".join(filter(None, (self.harm, self.winner)))

    @property
    def failures(self) -> str | None:
        saved, first = self.saved, self.totals.first_failure
        lost = len(saved.designs) * saved.plan.runs - int(self.totals.counts["runs"].sum())
        return first and (f"{counted(lost, 'run')} failed or did not run. The first was {first}")

    @property
    def notes(self) -> list[str]:
        """What the audit found, what failed, and what to bear in mind."""
        saved, notes = self.saved, list(self.saved.notes)
        if saved.rules != self.model.rules_version:
            notes.append(
                f"This sweep was made under version {saved.rules} of the model's rules. The fresh "
                f"runs are made under version {self.model.rules_version}, so they may differ."
            )
        notes += filter(None, [self.failures])
        if self.leader is not None:
            sample = self.totals.levels[self.outcome][self.leader].sample
            notes += caveats({"the leading design's outcome": sample}, self.ranked["runs"][0])
            if not (saved.notes or self.model.deterministic or self.model.vary):
                notes += sameness_note(f"The leader's {self.outcome}", [sample])
        return [*notes, *filter(None, [self.direction_hint, self.fresh_failure])]

    @property
    def direction_hint(self) -> str | None:
        return None if self.better else f'If less {self.outcome} is better, add better = "lower".'

    @property
    def _lead(self) -> str:
        return self.answer

    @property
    def table(self) -> Table:
        """The Pareto front if there is a cost, and otherwise the leading designs."""
        return self._front_table() if self.cost else self._leaders_table()

    def _table(self) -> Table:
        return replace(self.table, notes=self.notes)

    def _front_table(self) -> Table:
        """The cheapest first. Designs with the very same figures are shown once."""
        figures = ["outcome", "cost", "worst_off"]
        front = self.designs.filter("fair_front").unique(figures, keep="first", maintain_order=True)
        width = 5 if front["worst_off"].abs().sum() else 3
        rows = [
            (
                self.flagged_title(row["design"], row["harmed"]),
                format_number(row["outcome"]),
                self.show_cost(row["cost"]),
                format_number(row["worst_off"], signed=True),
                "cost" if row["front"] else "fairness",
            )[:width]
            for row in front.sort("cost", "design").head(MAX_ROWS_SHOWN).iter_rows(named=True)
        ]
        return Table(("Pareto front", self.outcome, "cost", "worst off", "on it for")[:width], rows)

    def _leaders_table(self) -> Table:
        levels, shown = self.totals.levels[self.outcome], self.ranked.head(MAX_ROWS_SHOWN)
        rows = [
            (self.flagged_title(design, harmed), format_number(mean), levels[design].spread())
            for design, harmed, mean in shown.select("design", "harmed", "outcome").rows()
        ]
        return Table((counted(self.saved.plan.runs, "run"), self.outcome, "95% interval"), rows)

    def __repr__(self) -> str:
        parts = (self.answer, repr(self.fresh) if self.fresh else "", self._table().as_text())
        return "\n\n".join(filter(None, parts))


def read_sweep(
    folder: Path,
    model: Model,
    base: object,
    budget: float | None,
    **more: Any,  # noqa: ANN401
) -> Swept:
    files = ChunkFiles(folder, read_manifest(folder))
    more.setdefault("changes", list(files.saved.designs))
    return Swept(files, model, base, budget, totals=frontier.total(files, model, base), **more)
