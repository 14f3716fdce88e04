"""What one run of a model reports, and the checks on it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.core.dotted import members_of
from labkit.core.errors import LabError, quote

ID = "id"

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Observation:
    """One run's measures, and one number for each individual, by ID. More is better for them.

    ``series`` are named sequences over time. ``people`` is a table with a row for each person or
    thing, whose numeric columns are outcomes and whose other columns are groups.
    """

    measures: Mapping[str, float]
    individuals: Mapping[str, float] = field(default_factory=dict)
    series: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    people: Any = field(default=None, kw_only=True)


def checked(returned: object, optional: Collection[str], groups: Collection[str]) -> Observation:
    """With plain floats, arrays for series, and people as a dictionary of columns."""
    seen = returned if isinstance(returned, Observation) else None
    measures = seen.measures if seen else returned
    if not (isinstance(measures, dict | Mapping) and measures):
        raise LabError(f"the model returned {quote(returned)}, not {{measure: number}}")
    numbers = _numbers("measure", measures, optional)
    if optional:
        numbers |= {name: math.nan for name in optional if name not in numbers}
    if seen is None:
        return Observation(numbers)
    return Observation(
        numbers,
        _numbers("ID", seen.individuals, ()),
        series={name: _series(name, values) for name, values in seen.series.items()},
        people=None if seen.people is None else _columns(seen.people, groups),
    )


def _numbers(what: str, values: Mapping[str, Any], optional: Collection[str]) -> dict[str, float]:
    """Plain floats in a dictionary of their own, since NumPy's kinds subtract in other ways."""
    numbers = {}
    for name, value in values.items():
        if not isinstance(name, str):
            raise LabError(f"the {what} {quote(name)} is not a string")
        try:
            is_finite: bool | None = value is not None and math.isfinite(value)
        except (TypeError, OverflowError):
            is_finite = None
        if not (is_finite or (is_finite is False and name in optional)):
            fix = _fix_for(name, value) if what == "measure" else ""
            raise LabError(f"the {what} {quote(name)} is {quote(value)}, not a finite number{fix}")
        numbers[name] = float(value) if is_finite else math.nan
    return numbers


def _fix_for(name: str, value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ". Return a sequence over time as Observation(measures, series={name: values})"
    if value is None or isinstance(value, float | np.floating):
        return f". If it can be missing, use adapt(model, optional=[{quote(name)}])"
    return ""


def _series(name: str, values: Any) -> Array:  # noqa: ANN401
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        array = np.array(math.nan)
    if array.ndim != 1:
        raise LabError(f"the series {quote(name)} is {quote(values)}, not a sequence of numbers")
    return array


def _columns(table: Any, groups: Collection[str]) -> dict[str, NDArray[Any]]:  # noqa: ANN401
    """From a frame of Polars or pandas, a mapping of columns, or a list of rows."""
    if isinstance(table, pl.DataFrame):
        table = table.to_dict(as_series=False)
    elif hasattr(table, "reset_index"):
        table = table.reset_index(drop=not any(table.index.names)).to_dict("list")
    elif isinstance(table, list | tuple):
        rows = [row._asdict() if hasattr(row, "_asdict") else members_of(row) for row in table]
        names = dict.fromkeys(name for row in rows for name in row)
        table = {name: [row.get(name) for row in rows] for name in names} if all(rows) else None
    if not isinstance(table, Mapping) or not all(map(_is_sequence, table.values())):
        raise LabError("people must be a frame, a list of dictionaries, or a dictionary of lists")
    if len({len(column) for column in table.values()}) > 1:
        raise LabError("the columns of people differ in length. Give each person one row")
    return {
        str(name): _column(values, is_text=name == ID or name in groups)
        for name, values in table.items()
    }


def _is_sequence(values: object) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str | Mapping)


def _column(values: Any, *, is_text: bool) -> NDArray[Any]:  # noqa: ANN401
    """Floats for an outcome, in which a missing value is NaN. Text for a group or an ID."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "U":
        return values.copy()
    kinds = {values.dtype.type} if isinstance(values, np.ndarray) else set(map(type, values))
    kinds = (set(map(type, values)) if np.object_ in kinds else kinds) - {type(None)}
    if not is_text and all(map(_is_number_type, kinds)):
        return np.array(values, dtype=float)
    return np.array([str(getattr(each, "name", each)) for each in values], dtype=str)


def _is_number_type(kind: type) -> bool:
    return kind in (int, float) or issubclass(kind, np.integer | np.floating)
