"""What the results of one arm and of two have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar

import polars as pl

from labkit.core.errors import LabError, quote, suggest
from labkit.core.table import Table
from labkit.experiments.effects import sameness_note
from labkit.experiments.model import Model
from labkit.experiments.people import MAX_GROUPS, GroupKey
from labkit.experiments.record import Record
from labkit.experiments.statistics import Sample
from labkit.experiments.sums import ArmSums
from labkit.importing.files import PathLike

_NOT_FLOATS = {"step": pl.Int64, "run": pl.Int64}
_NOT_FLOATS |= dict.fromkeys(("measure", "series", "group", "verdict", "id", "design"), pl.String)  # type: ignore[arg-type]


def frame_of(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    schema = {name: _NOT_FLOATS.get(name, pl.Float64) for name in columns}
    return pl.DataFrame(list(rows), schema=schema, orient="row")


class Presentable:
    """A result that has a chart and a report."""

    # The function that presents it, as module:name. Views are loaded only when they are needed.
    PRESENTER: ClassVar[str]

    def chart(self) -> Any:  # noqa: ANN401
        """The main chart of this result, as an Altair chart."""
        return resolve_name(self.PRESENTER)(self).chart()

    def report(self, path: PathLike) -> None:
        """Write one HTML page with the answer, its charts and its table. It fetches nothing."""
        resolve_name(self.PRESENTER)(self).write(path)


class Printed(Presentable):
    """A result that shows as its table, in a terminal and in a notebook."""

    def _table(self) -> Table:
        raise NotImplementedError

    @property
    def _lead(self) -> str:
        return ""

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, (self._lead, self._table().as_text())))

    def _repr_html_(self) -> str:
        return self._table().as_html(caption=self._lead)


@dataclass(frozen=True, repr=False, eq=False)
class Recorded(Printed):
    """Intervals describe the model's luck, not the world."""

    model: Model
    arms: tuple[object, ...]
    seed: int
    _record: Record
    findings: tuple[str, ...] = ()  # of the audit

    COLUMNS = ("mean", "low", "high")

    def _row(self, name: str, samples: tuple[Sample, ...]) -> Sequence[object]:
        raise NotImplementedError

    @property
    def count(self) -> int:
        """How many runs each arm has had."""
        return self._record.count

    @cached_property
    def _samples(self) -> dict[str, tuple[Sample, ...]]:
        samples = ArmSums().plus(self._record.values).samples()
        return dict(zip(self._record.names, samples, strict=True))

    @cached_property
    def summary(self) -> pl.DataFrame:
        rows = ((name, *self._row(name, samples)) for name, samples in self._samples.items())
        return frame_of(("measure", *self.COLUMNS), rows)

    @cached_property
    def series(self) -> pl.DataFrame:
        """A row for each step of each series."""
        rows = (
            (name, step, *self._row(name, samples))
            for name, sums in self._record.series.items()
            for step, samples in enumerate(sums.samples())
        )
        return frame_of(("series", "step", *self.COLUMNS), rows)

    def by(self, column: str) -> pl.DataFrame:
        """Each outcome of people, in each group of a column. A run counts by its group's mean."""
        record = self._record
        if column in record.crowded:
            raise LabError(
                f"{quote(column)} has over {MAX_GROUPS:,} values. Put them into fewer groups."
            )
        rows = [
            (group, outcome, *self._row(outcome, samples))
            for (each, group, outcome), samples in self.group_samples.items()
            if each == column
        ]
        if not rows:
            raise self._no_such_group(column)
        return frame_of(("group", "measure", *self.COLUMNS), rows)

    @cached_property
    def group_samples(self) -> dict[GroupKey, tuple[Sample, ...]]:
        """By column, group and outcome, for labkit's own sentences and charts."""
        record, samples = self._record, self._record.groups.samples()
        keys = (key for key in record.group_keys if key[0] not in record.crowded)
        return {key: samples[record.group_keys[key]] for key in sorted(keys, key=lambda k: k[1])}

    def _no_such_group(self, column: str) -> LabError:
        record = self._record
        if column in record.first.outcomes:
            return LabError(
                f"{quote(column)} holds numbers, so it is an outcome. To group by it, make it "
                f"text, or use adapt(model, groups=[{quote(column)}])."
            )
        if known := dict.fromkeys(key[0] for key in record.group_keys):
            return LabError(f"There is no group {quote(column)}. {suggest(str(column), known)}")
        return LabError(
            f"There is no group {quote(column)}. Return Observation(measures, people=table), in "
            "which a column of text or booleans is a group and one of numbers is an outcome."
        )

    def _sameness_note(self) -> Iterator[str]:
        arms = (each for samples in self._samples.values() for each in samples[: len(self.arms)])
        if not (self.findings or self.model.deterministic):
            yield from sameness_note("Every measure", arms)

    def _group_notes(self) -> Iterator[str]:
        fewest = defaultdict[str, int](lambda: self.count)
        for (column, _, _), samples in self.group_samples.items():
            fewest[column] = min(fewest[column], samples[0].size)
        for column, runs in fewest.items():
            if runs < self.count:
                yield (
                    f"In some runs, a group of {column} has nobody in it. Those runs are left out "
                    f"of that group's figures, which rest on as few as {runs:,} of {self.count:,}."
                )
