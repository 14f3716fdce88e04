"""Read a sweep: each design's figures, the Pareto front, and the best within a budget."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from labkit.core.errors import LabError
from labkit.experiments.contest import contenders
from labkit.experiments.effects import Effect, Level
from labkit.experiments.model import Model
from labkit.experiments.observation import Array
from labkit.experiments.parameters import are_equal
from labkit.experiments.sums import ArmSums, Sums
from labkit.experiments.sweeps.folder import IN_THE_ORIGINAL, WORST_OFF, ChunkFiles


@dataclass(frozen=True, slots=True)
class Totals:
    """``levels`` and ``effects`` have a list for each measure, with an entry for each design."""

    levels: dict[str, list[Level]]
    effects: dict[str, list[Effect]]
    counts: pl.DataFrame
    first_failure: str | None


def _by_design(rows: pl.DataFrame, column: str, designs: int) -> Array:
    return rows[column].to_numpy().reshape(-1, designs)


def _is_harmed(model: Model) -> pl.Expr:
    essential = {name: each for name, each in model.measures.items() if each.essential}
    losses = (each.sign * pl.col(f"{name}_difference") < 0 for name, each in essential.items())
    # The first condition is never true. It gives each row a value if no measure is essential.
    return pl.any_horizontal(pl.col("run") < 0, *losses)


def total(files: ChunkFiles, model: Model, base: object) -> Totals:
    """``harmed`` counts the runs in which a design made something essential worse."""
    saved, counts, failure = files.saved, pl.DataFrame(), None
    size = len(saved.designs)
    levels = dict.fromkeys(saved.measures, Sums.empty(size))
    pairs = dict.fromkeys(saved.measures, ArmSums())
    counted = {
        "runs": pl.col("error").is_null().sum(),
        "failed": (~pl.col("error").str.starts_with(IN_THE_ORIGINAL)).sum(),
        "harmed": _is_harmed(model).sum(),
        WORST_OFF: pl.col(WORST_OFF).sum(),
    }
    for rows in files.blocks():
        for name in saved.measures:
            new, change = (_by_design(rows, each, size) for each in (name, f"{name}_difference"))
            levels[name] = levels[name].plus(new)
            pairs[name] = pairs[name].plus(np.stack([new - change, new], axis=1))
        if failure is None and (failed := rows.drop_nulls("error")).height:
            design, run, seed, text = failed.select("design", "run", "seed", "error").row(0)
            failure = f"design {design}, in run {run} of seed {seed}: {text}"
        part = rows.group_by("design").agg(**counted)
        counts = pl.concat([counts, part], how="diagonal").group_by("design").sum()
    if counts.is_empty():
        raise LabError(f"{files.folder} has no finished runs yet.")

    are_exact = [
        model.deterministic or all(are_equal(model.read(base, n), v) for n, v in design.items())
        for design in saved.designs
    ]
    return Totals(
        {
            name: [Level.of(each, is_exact=model.deterministic) for each in sums.samples()]
            for name, sums in levels.items()
        },
        {
            name: [
                Effect(old, new, change, model.measure(name), is_exact)
                for (old, new, change), is_exact in zip(sums.samples(), are_exact, strict=True)
            ]
            for name, sums in pairs.items()
        },
        counts.sort("design"),
        failure,
    )


def weigh(totals: Totals, outcome: str, costs: list[float], sign: int) -> pl.DataFrame:
    """One row for each design with a finished run.

    ``front`` marks those that no other beats on outcome and cost; ``fair_front``, on the worst-off
    individual as well. A design that itself failed in a run is on neither.
    """
    table = totals.counts.with_columns(
        outcome=pl.Series([each.sample.mean for each in totals.levels[outcome]]),
        cost=pl.Series(costs, dtype=pl.Float64),
        worst_off=(pl.col(WORST_OFF) / pl.col("runs")).fill_nan(0),
    ).filter(pl.col("outcome").is_not_nan())
    goods = table.select(sign * pl.col("outcome"), -pl.col("cost"), WORST_OFF).to_numpy()
    sound = table["failed"].to_numpy() == 0
    return table.with_columns(
        front=pl.Series(undominated(goods[:, :2], sound)),
        fair_front=pl.Series(undominated(goods, sound)),
    )


def undominated(goods: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Which rows no other eligible row equals or beats in every column while beating it in one."""
    front, rivals = np.zeros(len(goods), dtype=bool), goods[eligible]
    for index in np.flatnonzero(eligible):
        row = goods[index]
        front[index] = not ((rivals >= row).all(axis=1) & (rivals > row).any(axis=1)).any()
    return front


def within(table: pl.DataFrame, budget: float | None, sign: int) -> pl.DataFrame:
    """The designs that always ran and can be afforded: the best first; of equals, the cheapest."""
    sound = table.filter(
        pl.col("failed") == 0, pl.lit(True) if budget is None else pl.col("cost") <= budget
    )
    return sound.sort(-sign * pl.col("outcome"), "cost", "design")


def could_be_best(
    files: ChunkFiles, ranked: pl.DataFrame, outcome: str, sign: int, *, deterministic: bool
) -> list[int]:
    designs, size = ranked["design"].to_list(), len(files.saved.designs)

    def blocks() -> Iterator[Array]:
        return (sign * _by_design(rows, outcome, size)[:, designs] for rows in files.blocks())

    means = sign * ranked["outcome"].to_numpy()
    return [designs[each] for each in contenders(blocks(), means, deterministic=deterministic)]
