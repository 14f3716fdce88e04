"""One set of parameters, run many times: what does the model give, and how sure is that?"""

from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass

import polars as pl

from labkit.core.arguments import whole
from labkit.core.luck import Luck
from labkit.core.table import Table
from labkit.core.units import format_number
from labkit.experiments.adapters import as_model
from labkit.experiments.auditing import Audit, audit_arms
from labkit.experiments.effects import Level, caveats
from labkit.experiments.model import Model
from labkit.experiments.observation import Observation
from labkit.experiments.progress import finish
from labkit.experiments.record import record_runs
from labkit.experiments.results import Recorded
from labkit.experiments.statistics import Sample
from labkit.experiments.workers.chunks import MAX_RUNS, Listener


@dataclass(frozen=True, repr=False, eq=False)
class Replicated(Recorded):
    """Each measure's mean over many runs, with its 95% interval."""

    PRESENTER = "labkit.views.explorer.answers.runs:present_replicated"

    @property
    def levels(self) -> dict[str, Level]:
        """By measure, for labkit's own sentences and charts."""
        return {name: self._level(each) for name, each in self._samples.items()}

    def _level(self, samples: tuple[Sample, ...]) -> Level:
        return Level.of(samples[0], is_exact=self.model.deterministic)

    def _row(self, name: str, samples: tuple[Sample, ...]) -> tuple[float, ...]:
        return self._level(samples).row

    @property
    def notes(self) -> list[str]:
        """What the audit found, and what to bear in mind about the intervals."""
        samples = {name: each[0] for name, each in self._samples.items()}
        return [
            *self.findings,
            *caveats(samples, self.count),
            *self._sameness_note(),
            *self._group_notes(),
        ]

    @property
    def runs(self) -> pl.DataFrame:
        frame = pl.DataFrame(self._record.values[:, 0], self._record.names, orient="row")
        return frame.fill_nan(None).select(pl.int_range(pl.len()).alias("run"), pl.all())

    def replay(self, run: int) -> Observation:
        """Make one run again, alone."""
        return self.model.observe(self.arms[0], Luck(self.seed, run))

    def _table(self) -> Table:
        rows = [
            (self.model.label(name), format_number(each.sample.mean), each.spread())
            for name, each in self.levels.items()
        ]
        return Table((f"{self.count:,} runs", "mean", "95% interval"), rows, self.notes)


def replicate(
    model: object,
    params: object = None,
    *,
    runs: int = 200,
    seed: int = 0,
    executor: Executor | None = None,
    on_event: Listener | None = None,
) -> Replicated:
    """Run ``model`` many times with one set of parameters, by default its own."""
    runs, seed = whole("runs", runs, 1, MAX_RUNS), whole("seed", seed)
    adapted = as_model(model, given := {} if params is None else params)
    arm = adapted.checked(given)
    audit = audit_arms(adapted, [arm], seed, executor)
    audit.warn()
    return finish(replications(adapted, arm, runs, seed, executor, on_event, audit), runs)


def replications(
    model: Model,
    arm: object,
    runs: int,
    seed: int,
    executor: Executor | None,
    listener: Listener | None,
    audit: Audit,
) -> Generator[Replicated, None, None]:
    """Yield the result so far after each chunk."""
    arms = {"the model": arm}
    records = record_runs(model, arms, runs, seed, executor, listener, audit.chunk_runs)
    with closing(records):
        yield from (Replicated(model, (arm,), seed, each, audit.notes) for each in records)
