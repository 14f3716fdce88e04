"""Values for uncertain inputs: drawn from ranges, choices and distributions, or read from rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from labkit.core.errors import InputError, LabError, quote
from labkit.core.luck import Luck
from labkit.core.units import listed
from labkit.experiments.model import Model
from labkit.experiments.observation import Array
from labkit.experiments.ranges import Range

MAX_WORLDS = 10_000
SOBOL_WIDTH = 4  # beyond a few dimensions, the first Sobol' points have columns that move together

Columns = Mapping[str, Sequence[Any]]


def is_source(across: object) -> bool:
    return isinstance(across, Mapping) or hasattr(across, "columns") or hasattr(across, "draws")


@lru_cache(maxsize=64)
def _sobol_group(count: int, group: int, seed: int) -> Array:
    from scipy.stats import qmc

    levels = (max(count, MAX_WORLDS) - 1).bit_length()
    rng, order = Luck(seed).rng("worlds", group), np.zeros(1, int)
    points: Array = qmc.Sobol(SOBOL_WIDTH, rng=rng).random_base2(levels)
    for _ in range(levels):
        flips = rng.integers(2, size=len(order))
        order = np.column_stack([2 * order + flips, 2 * order + 1 - flips]).ravel()
    return points[order[:count]]


def unit_points(count: int, width: int, seed: int) -> Array:
    """Points inside the unit cube. Every prefix is balanced, and none depends on ``count``.

    Groups of columns are scrambled Sobol' sequences, each in an order of its own that keeps
    blocks of 2, 4, 8… points together (padding with a nested shuffle).
    """
    groups = [_sobol_group(count, each, seed) for each in range(math.ceil(width / SOBOL_WIDTH))]
    return np.hstack(groups)[:, :width] + 2.0**-31  # never 0, where a quantile may be infinite


def draw(
    model: Model, base: object, inputs: Mapping[str, Any], count: int, seed: int
) -> tuple[Columns, list[str]]:
    """A column for each input, and what to bear in mind about them."""
    if not inputs:
        raise LabError("across names no input. Give one, such as {'speed': (1, 2)}, or False.")
    shares = unit_points(count, len(inputs), seed).T
    columns = {
        name: values_at(name, given, model.number_type(base, _named(name)), column)
        for (name, given), column in zip(inputs.items(), shares, strict=True)
    }
    return columns, list(whole_numbers_note(model, base, inputs))


def _named(name: object) -> str:
    if not isinstance(name, str):
        raise LabError(f"An input's name is text, not {quote(name)}.")
    return name


def values_at(name: str, given: Any, kind: type | None, shares: Array) -> list[Any]:  # noqa: ANN401
    """The quantiles of a range, of a list of choices or of a SciPy distribution."""
    if span := range_of(name, given):
        if kind is int and span.holds_under_two_wholes:
            raise InputError(name, f"is a whole number, so {quote(given)} leaves nothing to draw.")
        return list(map(span.of_type(kind).at, shares.tolist()))
    if isinstance(given, list | range | np.ndarray | pl.Series) and len(given):
        choices = given.tolist() if isinstance(given, np.ndarray) else given
        return [choices[int(share * len(choices))] for share in shares]
    if quantile := getattr(given, "ppf", None) or getattr(given, "icdf", None):
        try:
            values = np.asarray(quantile(shares), float)
        except (TypeError, ValueError):
            values = np.array(math.nan)
        if values.shape != shares.shape or not np.isfinite(values).all():
            raise InputError(name, "its distribution gives no numbers. Check its arguments.")
        is_discrete = hasattr(getattr(given, "dist", given), "pmf") and not (values % 1).any()
        is_whole = kind is int or (kind is None and is_discrete)
        return [round(each) if is_whole else each for each in values.tolist()]
    raise InputError(
        name, f"give (low, high), a list of choices or a SciPy distribution, not {quote(given)}."
    )


def range_of(name: str, given: object) -> Range | None:
    """A range is a pair, or in a file a table with ``low`` and ``high``."""
    if isinstance(given, tuple) and len(given) == 2:
        given = {"low": given[0], "high": given[1]}
    if isinstance(given, Mapping):
        return Range.from_data(given, source=name)
    return given if isinstance(given, Range) else None


def whole_numbers_note(model: Model, base: object, inputs: Mapping[str, Any]) -> Iterator[str]:
    """For ranges that give whole numbers only because of how they are written."""
    for name, given in inputs.items():
        span = range_of(name, given)
        is_whole = span and isinstance(span.low, int) and isinstance(span.high, int)
        if span and is_whole and model.number_type(base, name) is None:
            yield (
                f"{name} takes only whole numbers from {span.low} to {span.high}. For the numbers "
                f"between them too, write ({span.low}.0, {span.high}.0) or annotate it as a float."
            )


def columns_of(frame: Any) -> Columns:  # noqa: ANN401
    """From a frame of Polars or pandas, which must be complete."""
    is_polars = isinstance(frame, pl.DataFrame | pl.LazyFrame)
    if not is_polars and len(set(frame.columns)) < len(frame.columns):
        raise LabError("across has two columns of the same name. Remove one.")
    if is_polars:
        columns = frame.lazy().collect().to_dict(as_series=False)
    else:
        columns = frame.astype(object).where(frame.notna(), None).to_dict("list")
    if len(next(iter(columns.values()), ())) < 2:
        raise LabError("across needs a row for each world, and two rows or more.")
    for name, column in columns.items():
        if gaps := [str(row) for row, value in enumerate(column) if _is_missing(value)]:
            raise InputError(
                "across",
                f"{name}: is missing or infinite in row {listed(gaps, 5)}, counting from 0. "
                "Fill in or drop those rows.",
            )
    return {_named(name): column for name, column in columns.items()}


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def pick(model: Model, base: object, rows: Columns, count: int, seed: int) -> Columns:
    """All the rows in their order, or else some at random, since a frame may be sorted."""
    total = len(next(iter(rows.values())))
    order = range(total) if count == total else Luck(seed).rng("rows").permutation(total)[:count]
    columns = {}
    for name, column in rows.items():
        is_whole, values = model.number_type(base, name) is int, (column[row] for row in order)
        columns[name] = [round(v) if is_whole and isinstance(v, float) else v for v in values]
    return columns


def is_numeric(column: Sequence[Any]) -> bool:
    return set(map(type, column)) <= {int, float}


def extremes(column: Sequence[Any]) -> list[Any]:
    """The values that a check could refuse: the ends of numbers, or else each different one."""
    if is_numeric(column):
        return [min(column), max(column)]
    return list({id(each): each for each in column}.values())


def as_series(name: str, column: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, column)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(name, column, pl.Float64)
    is_plain = len(kinds) == 1 and kinds <= {int, float, bool, str}
    return pl.Series(name, column, None if is_plain else pl.Object)
