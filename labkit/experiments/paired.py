"""The result of matched runs: each measure and each individual, with intervals."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.core.luck import Luck
from labkit.core.table import Table
from labkit.core.units import figure
from labkit.experiments.model import Model, Observation
from labkit.experiments.statistics import Interval, mean_interval, share_interval, verdict_of

ARMS = ("original", "changed")

Array = NDArray[np.float64]


@dataclass(frozen=True, repr=False, eq=False)
class Matched:
    """What matched runs have shown so far. Intervals describe the model's luck, not the world."""

    model: Model
    arms: tuple[object, object]
    seed: int
    _names: list[str]
    _ids: list[str]
    _blocks: tuple[Array, ...]
    _tallies: Array  # for each individual: the two arms' sums, then runs gained and lost
    _deprived: Counter[str] = field(default_factory=Counter)  # in how many runs, by the change

    @property
    def count(self) -> int:
        """How many runs each arm has had."""
        return sum(map(len, self._blocks))

    @property
    def summary(self) -> pl.DataFrame:
        values, rows = np.concatenate(self._blocks), []
        for index, name in enumerate(self._names):
            original, changed = values[:, 0, index], values[:, 1, index]
            differences = changed - original
            is_constant = (differences == differences[0]).all()
            mean = float(differences[0] if is_constant else differences.mean())
            deviation = 0 if is_constant else float(differences.std(ddof=1))
            interval = mean_interval(mean, deviation, len(differences))
            verdict = verdict_of(interval, self.model.measure(name).margin)
            rows.append((name, original.mean(), changed.mean(), mean, *interval, verdict.value))
        columns = ["measure", *ARMS, "difference", "low", "high", "verdict"]
        return pl.DataFrame(rows, schema=columns, orient="row")

    @property
    def runs(self) -> pl.DataFrame:
        values = np.concatenate(self._blocks).reshape(-1, len(self._names))
        row = pl.int_range(pl.len())
        arm = pl.when(row % 2 == 0).then(pl.lit(ARMS[0])).otherwise(pl.lit(ARMS[1]))
        frame = pl.DataFrame(values, schema=self._names, orient="row")
        return frame.select((row // 2).alias("run"), arm.alias("arm"), pl.all())

    @property
    def individuals(self) -> pl.DataFrame:
        """Each one's means, and the shares of runs in which they gain and lose, with intervals."""
        count, rows = self.count, []
        for who, (original, changed, *hits) in zip(self._ids, self._tallies.T, strict=True):
            shares = ((n / count, *share_interval(int(n), count)) for n in hits)
            means = (original / count, changed / count, (changed - original) / count)
            rows.append((who, *means, *chain(*shares)))
        shares_of = (f"{side}{end}" for side in ("gains", "loses") for end in ("", "_low", "_high"))
        schema = dict.fromkeys([*ARMS, "difference", *shares_of], pl.Float64)
        return pl.DataFrame(rows, schema={"id": pl.String, **schema}, orient="row")

    def replay(self, run: int) -> tuple[Observation, Observation]:
        """Run one pair again, alone."""
        original, changed = (self.model.observe(arm, Luck(self.seed, run)) for arm in self.arms)
        return original, changed

    def _table(self) -> Table:
        rows = []
        for name, original, changed, difference, low, high, verdict in self.summary.iter_rows():
            spread = sameness(Interval(low, high), self.count) or f"{figure(low)} to {figure(high)}"
            means = (figure(original), figure(changed), figure(difference, signed=True))
            rows.append((name, *means, spread, verdict))
        return Table((f"{self.count:,} runs", *ARMS, "difference", "95% interval", "verdict"), rows)

    def __repr__(self) -> str:
        return self._table().as_text()

    def _repr_html_(self) -> str:
        return self._table().as_html()


def sameness(interval: Interval, count: int) -> str | None:
    """What to say in place of an interval that is a point, which would claim certainty."""
    if count < 2:
        return "needs more runs"
    if interval.low != interval.high:
        return None
    return f"none seen in {count:,} runs" if interval.low == 0 else f"the same in all {count:,}"
