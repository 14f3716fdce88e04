"""What a sweep has found, with its winner run again on fresh seeds."""

from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from labkit.core.table import Table
from labkit.core.units import counted, figure, listed, money
from labkit.experiments.matching import RunError, matched
from labkit.experiments.model import Model
from labkit.experiments.paired import Matched
from labkit.experiments.sweeps import frontier
from labkit.experiments.sweeps.folder import SavedSweep, read_manifest

MAX_CONFIRMING_RUNS, MAX_ROWS_SHOWN = 1_000, 20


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
    best_harmless: int | None

    def title(self, design: int) -> str:
        """What a design is called: by the model if it has words for it, else by its values."""
        values = self.saved.designs[design]
        plain = ", ".join(f"{name} = {value}" for name, value in values.items())
        return self.model.title(self.base, values) if self.model.title else plain

    def flagged_title(self, design: int, harmed: int) -> str:
        warning = (
            f" [{listed(_essentials(self.model))} worse in {counted(harmed, 'run')}]"
            if harmed
            else ""
        )
        return self.title(design) + warning

    def show_cost(self, cost: float) -> str:
        in_cents = self.model.measure(self.cost or "").unit == "cents"
        return money(round(cost), "") if in_cents else figure(cost)

    @property
    def harm(self) -> str | None:
        """A warning, if the best design makes something essential worse."""
        if self.best is None or self.best == self.best_harmless:
            return None
        harmed, runs = self.designs.filter(design=self.best).select("harmed", "runs").row(0)
        warning = f"Warning: the best design makes {listed(_essentials(self.model))} worse"
        other = "Every design within reach does so in some runs."
        if self.best_harmless is not None:
            other = f"The best that never did is: {self.title(self.best_harmless)}."
        return f"{warning} in {harmed:,} of {counted(runs, 'run')}. {other}"

    @property
    def answer(self) -> str:
        return " ".join(filter(None, (self.harm, self.winner)))

    @property
    def winner(self) -> str:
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
                self.flagged_title(row["design"], row["harmed"]),
                figure(row["outcome"]),
                self.show_cost(row["cost"]),
                figure(row["worst_off"], signed=True),
                "cost" if row["front"] else "fairness",
            )
            for row in front.sort("cost", "design").head(MAX_ROWS_SHOWN).iter_rows(named=True)
        ]
        return Table(("Pareto front", self.outcome, "cost", "worst off", "on it for"), rows)

    def __repr__(self) -> str:
        parts = [self.answer, repr(self.confirmed) if self.confirmed else "", self.front.as_text()]
        return "\n\n".join(filter(None, [*parts, "\n".join(self.failures)]))


def _essentials(model: Model) -> list[str]:
    return [name for name, each in model.measures.items() if each.essential]


def _is_harmed(model: Model) -> pl.Expr:
    gains = [
        pl.col(f"{name}_difference") * (-1 if model.measure(name).better == "lower" else 1)
        for name in _essentials(model)
    ]
    return pl.any_horizontal(pl.col("run") < 0, *(gain < 0 for gain in gains))


def _doubts(saved: SavedSweep, model: Model) -> list[str]:
    if saved.rules == model.rules_version:
        return []
    return [
        f"This sweep was made under version {saved.rules} of the model's rules. The fresh runs "
        f"are made under version {model.rules_version}, so they may differ from it."
    ]


def find(
    folder: Path, model: Model, base: object, budget: float | None, executor: Executor | None
) -> Findings:
    saved = read_manifest(folder)
    outcome = saved.plan.outcome or saved.measures[0]
    more_is_better = (saved.plan.better or model.measure(outcome).better) != "lower"
    designs, first_failure = frontier.summarise(
        folder, saved, outcome, _is_harmed(model), more_is_better=more_is_better
    )
    best = frontier.best_within(designs, budget, more_is_better=more_is_better)
    harmless = frontier.best_within(designs.filter(harmed=0), budget, more_is_better=more_is_better)
    failures, confirmed = _doubts(saved, model), None
    if first_failure:
        lost = len(saved.designs) * saved.plan.runs - int(designs["runs"].sum())
        failures.append(
            f"{counted(lost, 'run')} failed or did not run; see the column error. "
            f"The first: {first_failure}"
        )
    if best is not None:
        runs = min(max(saved.plan.runs, 100), MAX_CONFIRMING_RUNS)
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
    cost = saved.plan.cost
    return Findings(
        saved, model, base, outcome, cost, budget, designs, failures, best, confirmed, harmless
    )
