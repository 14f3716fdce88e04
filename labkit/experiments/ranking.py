"""Several named designs on the same luck: which is best, and which could be?"""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from labkit.core.arguments import one_of, whole
from labkit.core.errors import LabError, quote
from labkit.core.table import Table
from labkit.core.units import format_number
from labkit.experiments.adapters import as_model
from labkit.experiments.auditing import audit_arms
from labkit.experiments.contest import contenders, headline
from labkit.experiments.effects import Level, caveats, sameness_note
from labkit.experiments.model import Direction, Model
from labkit.experiments.observation import Array
from labkit.experiments.progress import finish
from labkit.experiments.record import Record, record_runs
from labkit.experiments.results import Printed, frame_of
from labkit.experiments.sums import Sums
from labkit.experiments.workers.chunks import MAX_RUNS, Listener


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Printed):
    """Designs in order of their means. ``could_be_best`` holds the true best 95 times in 100."""

    model: Model
    measure: str
    _names: list[str]
    _record: Record
    _findings: tuple[str, ...]

    @property
    def count(self) -> int:
        return self._record.count

    @cached_property
    def _values(self) -> Array:
        return self._record.values[:, :, self._record.names.index(self.measure)]

    @cached_property
    def _levels(self) -> dict[str, Level]:
        """The best first."""
        sign, is_exact = self.model.measure(self.measure).sign, self.model.deterministic
        levels = (Level.of(each, is_exact=is_exact) for each in Sums.of(self._values).samples())
        pairs = zip(self._names, levels, strict=True)
        return dict(sorted(pairs, key=lambda e: (not e[1].sample.size, -sign * e[1].sample.mean)))

    @cached_property
    def could_be_best(self) -> list[str]:
        sign = self.model.measure(self.measure).sign
        means = sign * np.array([self._levels[name].sample.mean for name in self._names])
        kept = contenders([sign * self._values], means, deterministic=self.model.deterministic)
        return [self._names[each] for each in kept]

    @property
    def summary(self) -> pl.DataFrame:
        rows = ((name, *level.row) for name, level in self._levels.items())
        frame = frame_of(("design", "mean", "low", "high"), rows)
        return frame.with_columns(could_be_best=pl.col("design").is_in(self.could_be_best))

    @property
    def notes(self) -> list[str]:
        samples = {f"{self.measure} of “{n}”": each.sample for n, each in self._levels.items()}
        is_known = self._findings or self.model.deterministic
        leader, sample = next(iter(samples.items()))
        return [
            *self._findings,
            *caveats(samples, self.count),
            *sameness_note(leader, [] if is_known else [sample]),
        ]

    @property
    def answer(self) -> str:
        names = self.could_be_best
        return headline(names) if names else f"No run gave a value for {self.measure}."

    @property
    def _lead(self) -> str:
        return self.answer

    def _table(self) -> Table:
        rows = [
            (
                name,
                format_number(each.sample.mean),
                each.spread(),
                "yes" * (name in self.could_be_best),
            )
            for name, each in self._levels.items()
        ]
        header = (f"{self.count:,} runs", self.measure, "95% interval", "could be best")
        return Table(header, rows, self.notes)


def rank(
    model: object,
    designs: Mapping[str, object],
    *,
    measure: str | None = None,
    better: Direction | None = None,
    runs: int = 200,
    seed: int = 0,
    executor: Executor | None = None,
    on_event: Listener | None = None,
) -> Ranking:
    """Run each named set of parameters on the same luck, and say which could be the best."""
    if not isinstance(designs, Mapping) or len(designs) < 2:
        raise LabError('Give two designs or more, by name: {"today": {}, "three": {"nurses": 3}}.')
    runs, seed = whole("runs", runs, 1, MAX_RUNS), whole("seed", seed)
    adapted = as_model(model, list(designs.values())[-1])
    if (name := measure or adapted.outcome) is None:
        raise LabError('Say what to rank by, such as measure="wait".')
    declared = replace(adapted.measure(name), better=better or adapted.measure(name).better)
    if declared.better is None:
        raise LabError(f'Say which way {quote(name)} is better: better="higher" or "lower".')
    adapted = adapted.measuring(name)
    arms = {f"the design {key!r}": adapted.checked(each) for key, each in designs.items()}
    audit = audit_arms(adapted, arms.values(), seed, executor)
    audit.warn()
    ranked = replace(adapted, measures={**adapted.measures, name: declared})
    rankings = (
        Ranking(
            ranked, one_of(each.names, name, "measure"), [*map(str, designs)], each, audit.notes
        )
        for each in record_runs(adapted, arms, runs, seed, executor, on_event, audit.chunk_runs)
    )
    return finish(rankings, runs)
