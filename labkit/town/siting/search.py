"""Run a search for the best site: each stage's work on the executor, and its progress."""

import math
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from labkit.core.arguments import whole
from labkit.core.errors import LabError
from labkit.core.luck import Luck
from labkit.experiments.evaluation import Failure, evaluate
from labkit.experiments.model import Model
from labkit.experiments.observation import Array
from labkit.experiments.progress import follow
from labkit.experiments.record import Record, record_runs
from labkit.experiments.workers.chunks import run_chunks
from labkit.experiments.worlds import Worlds, draw_worlds
from labkit.importing.files import PathLike
from labkit.town.definitions.proposal import NOTHING, Service, service_of
from labkit.town.map.geometry import Points
from labkit.town.model import chunk_runs, town_model
from labkit.town.rules.changes import opened
from labkit.town.rules.measures import BURDEN, MEASURES
from labkit.town.siting.candidates import Candidates, candidates_in, with_names
from labkit.town.siting.ranking import SHORT_LIST, TRIED, shares_won, short_listed, worth_trying
from labkit.town.siting.result import Sites, proposal_at
from labkit.town.siting.screening import walking_saved
from labkit.town.town import Town, town_of
from labkit.town.worlds import most_worlds

TRIAL_RUNS = 6
RUNS, DRAWS, RUNS_A_DRAW = 60, 40, 2
SCREENED_AT_ONCE = 250

Progress = tuple[int, int]


Task = tuple[dict[str, object], Sequence[Luck]]


def _play(model: Model, base: object, task: Task) -> Array:
    """The measures of one design, in a row for each run."""
    changes, lucks = task
    setup, rows = model.varied(base, changes), []
    for seen in evaluate(model, ((setup, luck) for luck in lucks)):
        if isinstance(seen, Failure):
            raise LabError(f"A run failed: {seen.reason}.")
        rows.append(list(seen.measures.values()))
    return np.array(rows)


@dataclass
class _Search:
    town: Town
    service: Service
    runs: int
    draws: int
    seed: int
    executor: Executor | None
    fixed: bool = False
    done: int = 0
    total: int = 0

    def __post_init__(self) -> None:
        self._model = town_model(self.town).measuring(BURDEN)

    def _designs(self, sites: pl.DataFrame) -> list[dict[str, object]]:
        points = sites.select("lat", "lon").iter_rows()
        return [{"proposal": proposal_at(self.service, point)} for point in points]

    def _played(self, tasks: list[Task]) -> Generator[Progress, None, Array]:
        """Indexed by task, run and measure."""
        work, found = partial(_play, self._model.for_workers(), self._model.defaults), []
        with closing(run_chunks(work, tasks, self.executor)) as chunks:
            for rows in chunks:
                found.append(rows)
                self.done += len(rows)
                yield self.done, self.total
        return np.array(found)

    def _burdens(self, tasks: list[Task]) -> Generator[Progress, None, Array]:
        values = yield from self._played(tasks)
        return values[:, :, list(MEASURES).index(BURDEN)].mean(axis=1)  # type: ignore[no-any-return]

    def _screened(self, points: Points) -> Generator[Progress, None, Array]:
        first = proposal_at(self.service, tuple(points[0].tolist()))
        self._model.checked({"proposal": first})  # so that a fault in it shows before any long work
        work, found = (
            partial(walking_saved, self.town, self.town.filled(opened(first.open[0], 1))),
            [],
        )
        batches = np.array_split(points, math.ceil(len(points) / SCREENED_AT_ONCE))
        with closing(run_chunks(work, batches, self.executor)) as chunks:
            for saved in chunks:
                found.append(saved)
                self.done += len(saved)
                yield self.done, self.total
        return np.concatenate(found)

    def _short_list(self, tried: pl.DataFrame) -> Generator[Progress, None, pl.DataFrame]:
        """On luck of its own, so that being lucky here does not flatter a site afterwards."""
        lucks = [Luck(self.seed, -1 - run) for run in range(TRIAL_RUNS)]
        burdens = yield from self._burdens([(each, lucks) for each in self._designs(tried)])
        return short_listed(tried, burdens)

    def _recorded(
        self, designs: Sequence[object], worlds: Worlds
    ) -> Generator[Progress, None, Record]:
        """Today comes first, so that each design replays only whom it touches."""
        model, before = self._model, self.done
        arms = {f"design {n}": model.checked(each) for n, each in enumerate([{}, *designs])}
        pace = max(1, chunk_runs(self.town) // len(arms))
        records = record_runs(
            model, arms, worlds.runs, self.seed, self.executor, None, pace, worlds
        )
        with closing(records):
            for record in records:
                self.done = before + len(arms) * record.count
                yield self.done, self.total
        return record

    def steps(self, candidates: pl.DataFrame) -> Generator[Progress | Sites, None, None]:
        points = candidates.select("lat", "lon").to_numpy()
        count = min(len(points), TRIED)
        listed, has_trial = min(count, SHORT_LIST), count > SHORT_LIST
        each = max(RUNS_A_DRAW, 0 if self.fixed else self.runs // self.draws)
        model, draws = self._model, min(max(self.draws, 2), most_worlds(self.town))
        worlds = draw_worlds(
            model, [model.defaults], worlds=draws, runs=each * draws, seed=self.seed
        )
        self.total = len(points) + (count * TRIAL_RUNS if has_trial else 0)
        self.total += (listed + 1) * (worlds.runs + (self.runs if self.fixed else 0))
        saved = yield from self._screened(points)
        candidates = candidates.with_columns(minutes_saved=saved)
        tried = worth_trying(candidates, saved)
        sites = with_names(self.town, (yield from self._short_list(tried)) if has_trial else tried)
        designs = self._designs(sites)
        record = yield from self._recorded(designs, worlds)
        sites = sites.with_columns(wins_share=shares_won(record))
        if self.fixed:
            record = yield from self._recorded(designs, Worlds(runs_each=self.runs))
        yield Sites(self.town, self.service, candidates, len(worlds), sites, record)


def searching(
    town: Town, service: Service, executor: Executor | None
) -> Generator[float | Sites, None, None]:
    """What ``best_sites`` does by default. Yields the share that is done, and then the result."""
    search = _Search(town, service, RUNS, DRAWS, 0, executor)
    with closing(search.steps(candidates_in(town, None))) as steps:
        for step in steps:
            yield step if isinstance(step, Sites) else step[0] / step[1]


def best_sites(
    town: Town | PathLike,
    service: Service | PathLike,
    *,
    candidates: Candidates = None,
    runs: int = RUNS,
    draws: int = DRAWS,
    fixed: bool = False,
    seed: int = 0,
    executor: Executor | None = None,
) -> Sites:
    """Find where a service would lower the burden on households most, and how sure that is.

    ``service`` is a name such as ``"community_kitchen"``, a file, or a ``Service``. ``candidates``
    is a table or a list of ``(lat, lon)``; by default they are street junctions. ``draws`` is the
    number of worlds, which share the ``runs`` and get two each at least. If it is ``fixed``, the
    worlds decide only ``wins_share``.
    """
    place, wanted = town_of(town), service_of(service)
    if wanted.service == NOTHING:
        raise LabError("Name a service to find a site for, such as community_kitchen.")
    runs, draws = whole("runs", runs, 2, 100_000), whole("draws", draws, 1, 10_000)
    search = _Search(place, wanted, runs, draws, whole("seed", seed), executor, fixed)
    steps = search.steps(candidates_in(place, candidates))
    result = follow(steps, lambda step: (1, 1) if isinstance(step, Sites) else step)
    assert isinstance(result, Sites)
    return result
