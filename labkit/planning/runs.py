"""What the map screen asks of a worker: who misses dinners, one home's week, and a day's trips."""

from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing
from functools import partial

import numpy as np

from labkit.core.luck import Luck
from labkit.experiments.workers.chunks import run_chunks, spans
from labkit.town.definitions.proposal import Proposal
from labkit.town.map.geometry import Floats
from labkit.town.model import chunk_runs, layout_of, setup_of
from labkit.town.place import Place
from labkit.town.report.story import week_of
from labkit.town.report.trips import Trip, trips_on
from labkit.town.report.why import RUNS_TO_FIND_A_TYPICAL_ONE
from labkit.town.rules.measures import MISSED, household_outcomes


def missed_in(place: Place, runs: range) -> Floats:
    """A row for each run, and a column for each household."""
    layout = layout_of(place, setup_of(place))
    return np.array([household_outcomes(layout, layout.play(Luck(0, n)))[MISSED] for n in runs])


def mean_missed(
    place: Place, runs: int, executor: Executor | None
) -> Generator[float | Floats, None, None]:
    """Yields the share that is done, and last each household's missed dinners a week."""
    total, done = np.zeros(place.households.height), 0
    tasks = spans(runs, chunk_runs(place))
    with closing(run_chunks(partial(missed_in, place), tasks, executor)) as chunks:
        for chunk in chunks:
            total, done = total + chunk.sum(axis=0), done + len(chunk)
            yield done / runs
    yield total / runs


def typical_week(place: Place, row: int) -> list[str]:
    """Of a few runs, the one in which the household misses about as many dinners as usual."""
    missed = missed_in(place, range(RUNS_TO_FIND_A_TYPICAL_ONE))[:, row]
    luck = Luck(0, int(np.abs(missed - missed.mean()).argmin()))
    layout = layout_of(place, setup_of(place))
    return list(week_of(layout, layout.play(luck, [row]), row))


def trips_in(place: Place, proposal: Proposal, weekday: int) -> list[Trip]:
    return trips_on(layout_of(place, setup_of(place, proposal)), Luck(0), weekday)


def warm_up(place: Place, executor: Executor | None) -> Generator[None, None, None]:
    """Have each worker load the rules and route the town, and then this process too."""
    runs = [range(1)] * getattr(executor, "size", 0)
    with closing(run_chunks(partial(missed_in, place), runs, executor)) as chunks:
        yield from (None for _ in chunks)
    layout_of(place, setup_of(place))
