"""Read a sweep: each design's figures, the Pareto front, and the best within a budget."""

from pathlib import Path

import numpy as np
import polars as pl

from labkit.core.errors import LabError
from labkit.experiments.statistics import mean_interval
from labkit.experiments.sweeps.folder import IN_THE_ORIGINAL, WORST_OFF, ChunkFiles, SavedSweep

FILES_AT_ONCE = 50


def summarise(
    folder: Path, saved: SavedSweep, outcome: str, harmed: pl.Expr, *, more_is_better: bool
) -> tuple[pl.DataFrame, str | None]:
    """One row for each design with a finished run, read a few files at a time; and a failure.

    ``front`` marks those that no other beats on outcome and cost; ``fair_front``, on the worst-off
    individual as well. A design that itself failed in a run is on neither. ``harmed`` counts
    the runs in which it made something essential worse.
    """
    files = ChunkFiles(folder, saved)
    if not (present := files.present()):
        raise LabError(f"{folder} has no finished runs yet.")
    difference = pl.col(f"{outcome}_difference")
    sums = {
        "runs": pl.col("error").is_null().sum(),
        "failed": (~pl.col("error").str.starts_with(IN_THE_ORIGINAL)).sum(),
        "outcome": pl.col(outcome).sum(),
        "cost": pl.col(saved.plan.cost).sum() if saved.plan.cost else pl.lit(0.0),
        "difference": difference.sum(),
        "squares": (difference**2).sum(),
        WORST_OFF: pl.col(WORST_OFF).sum(),
        "harmed": harmed.sum(),
    }
    total, failure = pl.DataFrame(), None
    for at in range(0, len(present), FILES_AT_ONCE):
        read = [files.read(runs) for runs in present[at : at + FILES_AT_ONCE]]
        if any(each is None for each in read):
            raise LabError(
                f"A file in {folder} is damaged or from elsewhere. Run the sweep again to mend it."
            )
        rows = pl.concat(each for each in read if each is not None)
        if failure is None and (failed := rows.drop_nulls("error")).height:
            design, run, seed, text = failed.select("design", "run", "seed", "error").row(0)
            failure = f"design {design} with Luck({seed}, {run}): {text}"
        part = rows.group_by("design").agg(**sums)
        total = pl.concat([total, part], how="diagonal").group_by("design").sum()

    runs, mean = pl.col("runs"), pl.col("difference") / pl.col("runs")
    variance = ((pl.col("squares") - runs * mean**2) / (runs - 1)).clip(0).fill_nan(0)
    table = (
        total.filter(runs > 0)
        .sort("design")
        .with_columns(
            pl.col("outcome", "cost", "difference", WORST_OFF) / runs, squares=variance.sqrt()
        )
    )
    intervals = [
        mean_interval(*row) for row in table.select("difference", "squares", "runs").rows()
    ]
    goods = table.select(
        pl.col("outcome") * (1 if more_is_better else -1), -pl.col("cost"), WORST_OFF
    ).to_numpy()
    sound = table["failed"].to_numpy() == 0
    table = table.drop("squares").with_columns(
        low=pl.Series([each.low for each in intervals], dtype=pl.Float64),
        high=pl.Series([each.high for each in intervals], dtype=pl.Float64),
        front=pl.Series(undominated(goods[:, :2], sound)),
        fair_front=pl.Series(undominated(goods, sound)),
    )
    return table, failure


def undominated(goods: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Which rows no other eligible row equals or beats in every column while beating it in one."""
    front, rivals = np.zeros(len(goods), dtype=bool), goods[eligible]
    for index in np.flatnonzero(eligible):
        row = goods[index]
        front[index] = not ((rivals >= row).all(axis=1) & (rivals > row).any(axis=1)).any()
    return front


def best_within(table: pl.DataFrame, budget: float | None, *, more_is_better: bool) -> int | None:
    """The design with the best mean outcome; of equals, the cheapest. Confirm it on fresh seeds."""
    within = table.filter(
        pl.col("failed") == 0, pl.lit(True) if budget is None else pl.col("cost") <= budget
    )
    ranked = within.sort("outcome", "cost", "design", descending=[more_is_better, False, False])
    return int(ranked["design"][0]) if ranked.height else None
