"""Which assumptions decide the answer: Sobol's indices of the difference between two arms."""

from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial

import numpy as np
import polars as pl

from labkit.core.arguments import look_up
from labkit.core.dotted import value_at
from labkit.core.errors import LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.model import Function, Model, Values, as_model, describe_failure
from labkit.experiments.ranges import Range
from labkit.experiments.workers.chunks import Listener, run_chunks

LUCK = "luck"
CHUNK_POINTS = 64

Point = tuple[Values, Luck]
Ranges = Mapping[str, tuple[float, float]]


def _differences(
    model: Model, arms: tuple[object, object], measure: str, points: list[Point]
) -> list[float]:
    differences = []
    for values, luck in points:
        try:
            old, new = (model.observe(model.varied(arm, values), luck).measures for arm in arms)
        except (Exception, SystemExit) as error:
            raise LabError(
                f"The model failed with {dict(values)}: {describe_failure(error)}"
            ) from error
        differences.append(look_up(new, measure, "measure") - old[measure])
    return differences


def sensitivity(
    model: Model | Function,
    original: object,
    changed: object,
    ranges: Ranges,
    *,
    measure: str,
    samples: int = 256,
    seed: int = 0,
    executor: Executor | None = None,
    on_event: Listener | None = None,
) -> pl.DataFrame:
    """Vary each assumption over its range in both arms, and rank them by their say in the answer.

    ``total`` is the share of the difference's variance that involves an assumption, with its 95%
    interval, and ``alone`` the share due to it alone. The model's own luck is ranked among them.
    """
    *_, ranking = rank(
        as_model(model), original, changed, ranges, measure, samples, seed, executor, on_event
    )
    assert isinstance(ranking, pl.DataFrame)
    return ranking


def rank(
    model: Model,
    original: object,
    changed: object,
    ranges: Ranges,
    measure: str,
    samples: int,
    seed: int,
    executor: Executor | None = None,
    listener: Listener | None = None,
) -> Generator[float | pl.DataFrame, None, None]:
    """Yield the share of the work that is done after each chunk, and last the ranking."""
    from scipy.stats import qmc, sobol_indices

    if not isinstance(samples, int) or not 2 <= samples <= 2**20 or samples & (samples - 1):
        raise LabError(f"samples must be a power of two, such as 256, not {quote(samples)}.")
    if not ranges:
        raise LabError("Give at least one assumption and its range, such as {'speed': (1, 2)}.")
    spans = {name: _range(name, ends) for name, ends in ranges.items()}
    arms, size = (model.checked(original), model.checked(changed)), len(spans) + 1
    for name in () if model.vary else spans:
        if value_at(arms[0], name) != value_at(arms[1], name):
            raise LabError(f"{name} is what the arms differ in, so it cannot be an assumption too.")

    # Saltelli's scheme: two samples, then the first with each column taken from the second.
    rng = np.random.default_rng(abs(seed))
    first, second = np.split(qmc.Sobol(2 * size, rng=rng).random(samples), 2, axis=1)
    mixed = (np.where(np.arange(size) == column, second, first) for column in range(size))
    points = [
        (
            {name: span.at(x) for (name, span), x in zip(spans.items(), row, strict=False)},
            Luck(seed, int(row[-1] * 2**30)),
        )
        for row in np.concatenate([first, second, *mixed])
    ]
    tasks = (points[at : at + CHUNK_POINTS] for at in range(0, len(points), CHUNK_POINTS))
    answers: list[float] = []
    with closing(
        run_chunks(partial(_differences, model, arms, measure), tasks, executor, listener)
    ) as chunks:
        for chunk in chunks:
            answers += chunk
            yield len(answers) / len(points)

    outputs = np.array(answers, dtype=float).reshape(size + 2, 1, samples)

    def indices(rows: slice | np.ndarray) -> np.ndarray:
        taken = outputs[:, :, rows].copy()
        if np.ptp(taken[:2]) < 1e-12:  # nothing moves the answer
            return np.zeros((2, size))
        found = sobol_indices(func={"f_A": taken[0], "f_B": taken[1], "f_AB": taken[2:]}, n=samples)
        return np.clip([found.total_order, found.first_order], 0, 1)

    total, alone = indices(slice(None))
    resampled = [indices(rng.integers(samples, size=samples))[0] for _ in range(200)]
    low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
    columns = {
        "assumption": [*spans, LUCK],
        "total": total,
        "low": low,
        "high": high,
        "alone": alone,
    }
    yield pl.DataFrame(columns).sort("total", descending=True, maintain_order=True)


def _range(name: str, ends: object) -> Range:
    if not (isinstance(ends, tuple | list) and len(ends) == 2):
        raise LabError(f"{name}: a range is (low, high), not {quote(ends)}.")
    return Range.from_data({"low": ends[0], "high": ends[1]}, source=name)
