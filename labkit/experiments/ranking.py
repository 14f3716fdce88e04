"""Several named designs on the same luck: which is best, and which could be?"""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from labkit.core.arguments import one_of, whole
from labkit.core.errors import LabError, quote
from labkit.core.table import Table
from labkit.core.units import format_number
from labkit.experiments.adapters import as_model
from labkit.experiments.auditing import Audit, audit_arms
from labkit.experiments.contest import contenders, headline
from labkit.experiments.effects import Level, caveats, sameness_note
from labkit.experiments.model import Direction, Measure, Model
from labkit.experiments.observation import Array
from labkit.experiments.progress import finish
from labkit.experiments.record import Record, record_runs
from labkit.experiments.results import Printed, frame_of
from labkit.experiments.sums import Sums
from labkit.experiments.workers.chunks import MAX_RUNS, Listener


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Printed):
    """Designs in order of their means. ``could_be_best`` holds the true best 95 times in 100."""

    PRESENTER = "labkit.views.explorer.answers.designs:present_ranking"

    model: Model
    measure: str
    _names: list[str]
    _record: Record
    findings: tuple[str, ...]

    @property
    def count(self) -> int:
        return self._record.count

    def values_of(self, measure: str) -> Array:
        """A row for each run, and a column for each design in the order given."""
        return self._record.values[:, :, self._record.names.index(measure)]

    @cached_property
    def _values(self) -> Array:
        return self.values_of(self.measure)

    @cached_property
    def levels(self) -> dict[str, Level]:
        """The best first."""
        sign, is_exact = self.model.measure(self.measure).sign, self.model.deterministic
        levels = (Level.of(each, is_exact=is_exact) for each in Sums.of(self._values).samples())
        pairs = zip(self._names, levels, strict=True)
        return dict(sorted(pairs, key=lambda e: (not e[1].sample.size, -sign * e[1].sample.mean)))

    @cached_property
    def could_be_best(self) -> list[str]:
        sign = self.model.measure(self.measure).sign
        means = sign * np.array([self.levels[name].sample.mean for name in self._names])
        kept = contenders([sign * self._values], means, deterministic=self.model.deterministic)
        return [self._names[each] for each in kept]

    @property
    def summary(self) -> pl.DataFrame:
        rows = ((name, *level.row) for name, level in self.levels.items())
        frame = frame_of(("design", "mean", "low", "high"), rows)
        return frame.with_columns(could_be_best=pl.col("design").is_in(self.could_be_best))

    @property
    def notes(self) -> list[str]:
        samples = {f"{self.measure} of “{n}”": each.sample for n, each in self.levels.items()}
        is_known = self.findings or self.model.deterministic
        leader, sample = next(iter(samples.items()))
        return [
            *self.findings,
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
            for name, each in self.levels.items()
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
    for design in designs.values():
        adapted.checked(design)  # so that a refusal is not taken for a failed run
    steps = rankings(adapted, designs, name, declared, runs, seed, executor, on_event, Audit.warn)
    return finish(steps, runs)


def rankings(
    model: Model,
    designs: Mapping[str, object],
    name: str,
    measure: Measure,
    runs: int,
    seed: int,
    executor: Executor | None,
    listener: Listener | None = None,
    on_audit: Callable[[Audit], None] = lambda _audit: None,
) -> Generator[Ranking, None, None]:
    """Yield the ranking so far after each chunk. ``measure`` describes the one called ``name``."""
    model = model.measuring(name)
    arms = {f"the design {key!r}": model.checked(each) for key, each in designs.items()}
    on_audit(audit := audit_arms(model, arms.values(), seed, executor))
    ranked, titles = (
        replace(model, measures={**model.measures, name: measure}),
        [*map(str, designs)],
    )
    records = record_runs(model, arms, runs, seed, executor, listener, audit.chunk_runs)
    with closing(records):
        for each in records:
            yield Ranking(ranked, one_of(each.names, name, "measure"), titles, each, audit.notes)
