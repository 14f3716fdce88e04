"""Bring each fitted world's counted outlets to their counts, as destination constants usually are.

A world draws its own people, floor areas and hours, which a fit cannot tell from luck. So a fitted
appeal is right only on average, and in any one world the outlet may be far from its count.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace

import numpy as np

from labkit.experiments.record import record_runs
from labkit.experiments.worlds import draw_worlds
from labkit.town.data import TownData
from labkit.town.definitions.calibration import Calibration
from labkit.town.definitions.evidence import Count
from labkit.town.map.geometry import Floats
from labkit.town.model import chunk_runs
from labkit.town.parameters import MOST_APPEAL
from labkit.town.results.checks import evidence_model
from labkit.town.worlds import across_of

ROUNDS = 3
# How the logarithm of its trade follows an outlet's appeal. In a plain logit model, it is below 1.
LEAST_SLOPE, FIRST_SLOPE, MOST_SLOPE = 0.15, 0.5, 1.0


def _shortfalls(trade: Floats, counts: Sequence[Count], outlets: Sequence[str]) -> Floats:
    """By world and outlet, how far the logarithm lies below the middle half of its bands."""
    low, high = np.log1p([(each.low, each.high) for each in counts]).T
    seen, margin = np.log1p(trade), (high - low) / 4
    gaps = seen.clip(low + margin, high - margin) - seen
    return np.column_stack(
        [gaps[:, [each.outlet == outlet for each in counts]].mean(axis=1) for outlet in outlets]
    )


def matched_appeals(
    place: TownData, fitted: Calibration, seed: int, executor: Executor | None
) -> Generator[float | Calibration, None, None]:
    """Yields the share that is done, and last the result, unless no outlet is counted.

    Each round is a secant step, with one slope for all the worlds.
    """
    if not (counts := [each for each in fitted.counts if each.outlet]):
        return
    outlets = list(dict.fromkeys(each.outlet or "" for each in counts))
    names, model = [f"appeal.{each}" for each in outlets], evidence_model(place, counts)
    rows = across_of(place.with_calibration(fitted))
    worlds = draw_worlds(model, [model.defaults], rows, worlds=len(fitted.worlds[names[0]]))
    appeals = np.column_stack([worlds.columns[name] for name in names])
    slopes, step, before = np.full(len(names), FIRST_SLOPE), 0 * appeals, 0 * appeals
    for done in range(ROUNDS):
        own = dict(zip(names, appeals.T.tolist(), strict=True))
        worlds = replace(worlds, columns={**worlds.columns, **own}, runs_each=1)
        arms, pace = {"today": model.defaults}, chunk_runs(place)
        records = record_runs(model, arms, worlds.runs, seed, executor, None, pace, worlds)
        with closing(records):
            for record in records:
                yield (done + record.count / worlds.runs) / ROUNDS
        trade = record.values[:, 0, [record.names.index(each.key) for each in counts]]
        shortfalls = _shortfalls(trade, counts, outlets)
        moved = (step**2).sum(axis=0)
        np.divide((step * (before - shortfalls)).sum(axis=0), moved, slopes, where=moved > 0)
        aimed = appeals + shortfalls / slopes.clip(LEAST_SLOPE, MOST_SLOPE)
        aimed = aimed.clip(-MOST_APPEAL, MOST_APPEAL)
        appeals, step, before = aimed, aimed - appeals, shortfalls
    yield fitted.replace(worlds=fitted.worlds | dict(zip(names, appeals.T.tolist(), strict=True)))
