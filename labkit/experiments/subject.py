"""A model with its parameters, ready for a sweep or a promise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from labkit.core.dotted import value_at
from labkit.core.luck import Luck
from labkit.experiments.model import Model
from labkit.experiments.workers.chunks import LARGEST_CHUNK


@dataclass(frozen=True, slots=True)
class Subject:
    model: Model
    base: object
    outcome: str | None = None  # these two are what a sweep weighs by default
    cost: str | None = None
    read: Callable[[Any, str], object] = value_at  # a parameter, by the name that varies it
    tell: Callable[[Any, Luck], Iterable[str]] | None = None  # one run, as a story
    chunk_runs: int = LARGEST_CHUNK  # fewer for slow runs, so that stopping stays quick
