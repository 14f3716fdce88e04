"""Several arms, run after run on the same luck, and what is kept of them."""

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from labkit.core.arguments import whole
from labkit.core.errors import LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.evaluation import Failure, evaluate, require_same
from labkit.experiments.model import Model
from labkit.experiments.observation import Array, Observation
from labkit.experiments.people import (
    INDIVIDUALS,
    MAX_GROUPS,
    GroupKey,
    Individuals,
    group_means,
    individuals_of,
    outcomes_of,
)
from labkit.experiments.sums import ArmSums
from labkit.experiments.workers.chunks import LARGEST_CHUNK, MAX_RUNS, Listener, run_chunks, spans

RESERVED = ("run", "arm")


class RunError(LabError):
    """A run failed. ``result`` holds the runs before it, if there were any."""

    result: Any = None


@dataclass(frozen=True, slots=True)
class Detail:
    """All of one run but its measures."""

    series: Mapping[str, Array]
    individuals: Mapping[str, Individuals]
    groups: Mapping[GroupKey, float]
    crowded: set[str]
    outcomes: tuple[str, ...]

    @classmethod
    def of(cls, seen: Observation) -> Self:
        return cls(seen.series, individuals_of(seen), *group_means(seen), tuple(outcomes_of(seen)))

    def require_like(self, first: "Detail") -> None:
        require_same("series", first.series, self.series)
        for name, values in self.series.items():
            if len(values) != (usual := len(first.series[name])):
                raise LabError(
                    f"the series {quote(name)} has {len(values):,} values, but {usual:,} in "
                    "another run. Record it at the same steps in every run, with NaN where it has "
                    "no value"
                )
        old, new = (each.individuals.get(INDIVIDUALS) for each in (first, self))
        if (old and old.ids) != (new and new.ids):
            require_same("individuals", old.ids if old else (), new.ids if new else ())


_NO_DETAIL = Detail({}, {}, {}, set(), ())


@dataclass(slots=True)
class _Chunk:
    """The runs of one task, each with one entry for each arm. It stops at a run that fails."""

    names: list[str] = field(default_factory=list)
    measures: list[list[float]] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)
    failure: str | None = None


def _run_chunk(model: Model, arms: tuple[object, ...], seed: int, runs: range) -> _Chunk:
    chunk, has_details = _Chunk(), len(arms) <= 2  # a ranking needs only the measures
    points = ((params, luck) for run in runs for luck in [Luck(seed, run)] for params in arms)
    for seen in evaluate(model, points):
        if isinstance(seen, Failure):
            chunk.failure = seen.reason
            break
        if not chunk.names:
            chunk.names = list(seen.measures)
            if runs.start == 0:
                model.require_measures(seen)
        is_plain = not (has_details and (seen.series or seen.individuals or seen.people))
        chunk.details.append(_NO_DETAIL if is_plain else Detail.of(seen))
        chunk.measures.append([seen.measures[name] for name in chunk.names])
    return chunk


@dataclass(frozen=True, eq=False)
class Record:
    """Every run's measures, and sums of its series, groups and individuals."""

    arms: int
    names: list[str]
    first: Detail
    blocks: tuple[Array, ...] = ()
    series: Mapping[str, ArmSums] = field(default_factory=dict)
    individuals: Mapping[str, ArmSums] = field(default_factory=dict)  # only if their IDs are stable
    group_keys: Mapping[GroupKey, int] = field(default_factory=dict)
    groups: ArmSums = field(default_factory=ArmSums)
    crowded: frozenset[str] = frozenset()

    @cached_property
    def values(self) -> Array:
        """Indexed by run, arm and measure."""
        return np.concatenate(self.blocks)

    @cached_property
    def count(self) -> int:
        return sum(map(len, self.blocks))

    def _shaped(self, rows: Iterable[Any]) -> Array:
        flat = np.array(list(rows), dtype=float)
        return flat.reshape(len(flat) // self.arms, self.arms, flat.shape[1])

    def plus(self, names: list[str], measures: list[list[float]], details: list[Detail]) -> Self:
        block = self._shaped(measures)[:, :, [names.index(name) for name in self.names]]
        series = {
            name: self.series.get(name, ArmSums()).plus(
                self._shaped(d.series[name] for d in details)
            )
            for name in self.first.series
        }
        record = replace(self, blocks=(*self.blocks, block), series=series)
        return replace(record, individuals=self._individuals(details), **self._groups(details))

    def _individuals(self, details: list[Detail]) -> dict[str, ArmSums]:
        sums = {}
        for name in self.individuals if self.blocks else self.first.individuals:
            ids, found = (
                self.first.individuals[name].ids,
                [d.individuals.get(name) for d in details],
            )
            rows = [each.in_order_of(ids) if each else None for each in found]
            if all(row is not None for row in rows):
                sums[name] = self.individuals.get(name, ArmSums()).plus(self._shaped(rows))
        return sums

    def _groups(self, details: list[Detail]) -> dict[str, Any]:
        keys, crowded = dict(self.group_keys), self.crowded.union(*(d.crowded for d in details))
        sizes = Counter((column, outcome) for column, _, outcome in keys)
        for key in (key for detail in details for key in detail.groups):
            if key not in keys and key[0] not in crowded:
                keys[key] = len(keys)
                sizes[key[0], key[2]] += 1
                crowded |= {key[0]} if sizes[key[0], key[2]] > MAX_GROUPS else set()
        if not keys:
            return {"crowded": crowded}
        block = self._shaped([each.groups.get(key, np.nan) for key in keys] for each in details)
        return {"group_keys": keys, "groups": self.groups.plus(block), "crowded": crowded}


def _sound_runs(record: Record, chunk: _Chunk) -> tuple[int, str | None]:
    """How many of a chunk's entries fit the runs before them, and why the next one does not."""
    sound = 0
    try:
        require_same("measures", record.names, chunk.names)
        for detail in chunk.details:
            if detail is not record.first:
                detail.require_like(record.first)
            sound += 1
    except LabError as error:
        return sound, str(error)
    return sound, chunk.failure


def record_runs(
    model: Model,
    arms: Mapping[str, object],
    runs: int,
    seed: int,
    executor: Executor | None = None,
    listener: Listener | None = None,
    chunk_runs: int = LARGEST_CHUNK,
) -> Generator[Record, None, None]:
    """Yield the record so far after each chunk. A failure names an arm by its key."""
    runs, seed, record = whole("runs", runs, 1, MAX_RUNS), whole("seed", seed), None
    work = partial(_run_chunk, model.for_workers(), tuple(arms.values()), seed)
    with closing(run_chunks(work, spans(runs, chunk_runs), executor, listener)) as chunks:
        for chunk in chunks:
            sound, failure, done = 0, chunk.failure, record.count if record else 0
            if chunk.measures:
                if clash := set(RESERVED) & set(chunk.names):
                    raise LabError(f"A measure cannot be called {quote(min(clash))}. Rename it.")
                so_far = record or Record(len(arms), chunk.names, chunk.details[0])
                sound, failure = _sound_runs(so_far, chunk)
                if kept := sound - sound % len(arms):
                    record = so_far.plus(chunk.names, chunk.measures[:kept], chunk.details[:kept])
                    yield record
            if failure:
                run, arm = divmod(sound, len(arms))
                error = LabError(f"Run {done + run} of {list(arms)[arm]} failed: {failure}.")
                error.add_note(f"Luck({seed}, {done + run}) replays it.")  # not shown on a screen
                raise error
