"""What a sweep has found, with its winner run again on fresh seeds."""

from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from labkit.core.table import Table
from labkit.core.units import counted, figure, money
from labkit.experiments import frontier
from labkit.experiments.matching import RunError, matched
from labkit.experiments.model import Model
from labkit.experiments.paired import Matched
from labkit.experiments.sweep_folder import SavedSweep, read_manifest

MOST_CONFIRMING_RUNS, MOST_ROWS_SHOWN = 1_000, 20


@dataclass(frozen=True, repr=False)
class Findings:
    saved: SavedSweep
    model: Model
    base: object
    outcome: str
    cost: str | None
    budget: float | None
    designs: pl.DataFrame
    failures: list[str]
    best: int | None
    confirmed: Matched | None

    def title(self, design: int) -> str:
        """What a design is called: by the model if it has words for it, else by its values."""
        values = self.saved.designs[design]
        plain = ", ".join(f"{name} = {value}" for name, value in values.items())
        return self.model.title(self.base, values) if self.model.title else plain

    def show_cost(self, cost: float) -> str:
        in_cents = self.model.measure(self.cost or "").unit == "cents"
        return money(round(cost), "") if in_cents else figure(cost)

    @property
    def answer(self) -> str:
        within = "" if self.budget is None else f" within a budget of {self.show_cost(self.budget)}"
        if self.best is None:
            return f"No design that always ran is{within or ' left'}."
        if self.confirmed is None:
            return f"Best{within}: {self.title(self.best)}. It could not be run on fresh seeds."
        row = self.confirmed.summary.filter(measure=self.outcome).row(0, named=True)
        return (
            f"Best{within}: {self.title(self.best)}. On {self.confirmed.count:,} fresh runs, "
            f"{self.outcome} is {figure(row['changed'])} against {figure(row['original'])}."
        )

    @property
    def front(self) -> Table:
        """The Pareto front, cheapest first. Designs with the very same figures are shown once."""
        figures = ["outcome", "cost", "worst_off"]
        front = self.designs.filter("fair_front").unique(figures, keep="first", maintain_order=True)
        rows = [
            (
                self.title(row["design"]),
                figure(row["outcome"]),
                self.show_cost(row["cost"]),
                figure(row["worst_off"], signed=True),
                "cost" if row["front"] else "fairness",
            )
            for row in front.sort("cost", "design").head(MOST_ROWS_SHOWN).iter_rows(named=True)
        ]
        return Table(("Pareto front", self.outcome, "cost", "worst off", "on it for"), rows)

    def __repr__(self) -> str:
        parts = [self.answer, repr(self.confirmed) if self.confirmed else "", self.front.as_text()]
        return "\n\n".join(filter(None, [*parts, "\n".join(self.failures)]))


def find(
    folder: Path, model: Model, base: object, budget: float | None, executor: Executor | None
) -> Findings:
    saved = read_manifest(folder)
    outcome = saved.plan.outcome or saved.measures[0]
    more_is_better = (saved.plan.better or model.measure(outcome).better) != "lower"
    designs, first_failure = frontier.summarise(
        folder, saved, outcome, more_is_better=more_is_better
    )
    best = frontier.best_within(designs, budget, more_is_better=more_is_better)
    failures, confirmed = [], None
    if first_failure:
        lost = len(saved.designs) * saved.plan.runs - int(designs["runs"].sum())
        failures.append(
            f"{counted(lost, 'run')} failed or did not run; see the column error. "
            f"The first: {first_failure}"
        )
    if best is not None:
        runs = min(max(saved.plan.runs, 100), MOST_CONFIRMING_RUNS)
        # A winner was partly lucky, so its figures must come from luck that the sweep never saw.
        fresh = saved.plan.seed + 1
        try:
            confirmed = matched(
                model,
                base,
                model.varied(base, saved.designs[best]),
                runs=runs,
                seed=fresh,
                executor=executor,
            )
        except RunError as error:
            failures.append(f"On fresh seeds: {error}")
            confirmed = error.result
    return Findings(
        saved, model, base, outcome, saved.plan.cost, budget, designs, failures, best, confirmed
    )
