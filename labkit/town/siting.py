"""Search for the best site: screen the candidates, simulate the best, and vary the assumptions."""

import math
import os
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from labkit.core.arguments import whole
from labkit.core.errors import LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.evaluation import Failure, evaluate
from labkit.experiments.model import Model
from labkit.experiments.observation import Array
from labkit.experiments.progress import follow
from labkit.experiments.ranking import rankings
from labkit.experiments.sweeps.plan import Plan
from labkit.experiments.workers.chunks import run_chunks
from labkit.importing.files import File, PathLike
from labkit.town.definitions.proposal import NOTHING, Service, service_of
from labkit.town.files.outlets import SITE_TABLE, sheets_in
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.candidates import junctions, lying_apart, street_names
from labkit.town.map.geometry import Point, Points
from labkit.town.map.networks import Mode
from labkit.town.map.routes import require_near_streets
from labkit.town.model import town_model
from labkit.town.rules.changes import opened
from labkit.town.rules.measures import BURDEN, MEASURES
from labkit.town.screening import walking_saved
from labkit.town.sites import Sites, proposal_at
from labkit.town.town import Town, town_of

TRIED, TRIAL_RUNS = 72, 6  # the best by travel get a few runs each, since travel is not everything
SHORT_LIST, LEADERS, APART_METRES = 12, 4, 220  # the leaders are kept even if they are neighbours
RUNS, DRAWS, RUNS_A_DRAW = 60, 40, 2
SCREENED_AT_ONCE = 100

Progress = tuple[int, int]


def _candidates(town: Town, given: PathLike | Iterable[Point] | None) -> pl.DataFrame:
    streets = town.routes.networks[Mode.WALK]
    if isinstance(given, str | os.PathLike):
        file = File.read(given, max_bytes=MAX_BYTES)
        frame = SITE_TABLE.read(sheets_in(file, SITE_TABLE, []), file.name, {}).frame
    else:
        try:
            points = junctions(streets, town.residents.points) if given is None else list(given)
            frame = pl.DataFrame(np.array(points, dtype=float), ["lat", "lon"], orient="row")
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            raise LabError(
                f"Candidates are a file, or (lat, lon) pairs, not {quote(given)}."
            ) from None
    frame = frame.unique(["lat", "lon"], keep="first", maintain_order=True)
    if frame.height < 2 or frame.height > SITE_TABLE.most:
        raise LabError(f"Give from 2 to {SITE_TABLE.most:,} different sites to choose between.")
    frame = frame.with_columns(name=frame.get_column("name", default=pl.lit(None, pl.String)))
    for name, lat, lon in frame.select("name", "lat", "lon").iter_rows():
        require_near_streets(streets, (lat, lon), f"The site {quote(name)}" if name else "A site")
    return frame.select("name", "lat", "lon")


def _named(town: Town, sites: pl.DataFrame) -> pl.DataFrame:
    points = sites.select("lat", "lon").to_numpy()
    streets = zip(street_names(town.map.streets, points), points.tolist(), strict=True)
    usual = pl.Series([street or f"{lat:.5f}, {lon:.5f}" for street, (lat, lon) in streets])
    copy = pl.col("name").cum_count().over("name")
    return sites.with_columns(pl.col("name").fill_null(usual)).with_columns(
        name=pl.when(copy > 1).then(pl.format("{} ({})", "name", copy)).otherwise("name")
    )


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
        work, found = partial(walking_saved, self.town, opened(first.open[0], 1).filled), []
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
        tried = tried[np.argsort(burdens, kind="stable")]
        apart = lying_apart(tried.select("lat", "lon").to_numpy(), APART_METRES)
        return tried[
            list(dict.fromkeys([*range(LEADERS), *apart, *range(tried.height)]))[:SHORT_LIST]
        ]

    def _wins(self, designs: list[dict[str, object]]) -> Generator[Progress, None, Array]:
        """The share of draws in which each design has the least burden. A tie is shared."""
        ranges = {
            n: {"low": low, "high": high} for n, (low, high) in self._model.assumptions.items()
        }
        draws: list[dict[str, object]] = [{}] * self.draws
        if ranges:
            plan = Plan(model="town", vary=ranges, samples=self.draws, seed=self.seed)  # type: ignore[arg-type]
            draws = plan.designs(partial(self._model.number_type, self._model.defaults))
        tasks: list[Task] = [
            (
                assumed | design,
                [Luck(self.seed, RUNS_A_DRAW * n + run) for run in range(RUNS_A_DRAW)],
            )
            for n, assumed in enumerate(draws)
            for design in designs
        ]
        burdens = (yield from self._burdens(tasks)).reshape(self.draws, -1)
        is_best = burdens == burdens.min(axis=1, keepdims=True)
        return (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0)  # type: ignore[no-any-return]

    def steps(self, candidates: pl.DataFrame) -> Generator[Progress | Sites, None, None]:
        points = candidates.select("lat", "lon").to_numpy()
        count = min(len(points), TRIED)
        listed, has_trial = min(count, SHORT_LIST), count > SHORT_LIST
        self.total = len(points) + has_trial * count * TRIAL_RUNS + self.runs
        self.total += listed * (self.runs + self.draws * RUNS_A_DRAW)
        saved = yield from self._screened(points)
        candidates = candidates.with_columns(minutes_saved=saved)
        order = np.argsort(-saved, kind="stable")
        spread = order[lying_apart(points[order], APART_METRES)]
        tried = candidates[list(dict.fromkeys([*order[: TRIED // 2], *spread, *order]))[:TRIED]]
        sites = _named(self.town, (yield from self._short_list(tried)) if has_trial else tried)
        designs = dict(zip(sites["name"], self._designs(sites), strict=True))
        lucks = [Luck(self.seed, run) for run in range(self.runs)]
        today = yield from self._played([({}, [luck]) for luck in lucks])
        steps = rankings(
            self._model, designs, BURDEN, MEASURES[BURDEN], self.runs, self.seed, self.executor
        )
        with closing(steps):
            for ranking in steps:
                yield self.done + listed * ranking.count, self.total
        self.done += listed * self.runs
        wins = yield from self._wins(list(designs.values()))
        sites = sites.with_columns(wins_share=wins)
        yield Sites(self.town, self.service, candidates, ranking, self.draws, sites, today[:, 0])


def searching(
    town: Town, service: Service, executor: Executor | None
) -> Generator[float | Sites, None, None]:
    """What ``best_sites`` does by default. Yields the share that is done, and then the result."""
    search = _Search(town, service, RUNS, DRAWS, 0, executor)
    with closing(search.steps(_candidates(town, None))) as steps:
        for step in steps:
            yield step if isinstance(step, Sites) else step[0] / step[1]


def best_sites(
    town: Town | PathLike,
    service: Service | PathLike,
    *,
    candidates: PathLike | Iterable[Point] | None = None,
    runs: int = RUNS,
    draws: int = DRAWS,
    seed: int = 0,
    executor: Executor | None = None,
) -> Sites:
    """Find where a service would lower the burden on households most, and how sure that is.

    ``service`` is a name such as ``"community_kitchen"``, a file, or a ``Service``. ``candidates``
    is a table or a list of ``(lat, lon)``; by default they are street junctions. ``draws`` is how
    many times the assumptions are drawn from their ranges.
    """
    place, wanted = town_of(town), service_of(service)
    if wanted.service == NOTHING:
        raise LabError("Name a service to find a site for, such as community_kitchen.")
    runs, draws = whole("runs", runs, 2, 100_000), whole("draws", draws, 1, 10_000)
    search = _Search(place, wanted, runs, draws, whole("seed", seed), executor)
    steps = search.steps(_candidates(place, candidates))
    result = follow(steps, lambda step: (1, 1) if isinstance(step, Sites) else step)
    assert isinstance(result, Sites)
    return result
