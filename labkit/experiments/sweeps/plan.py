"""A sweep's plan: a model, and the designs to try it with."""

import json
import math
from collections.abc import Callable
from itertools import product
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Discriminator, Field, JsonValue, Tag, field_validator, model_validator

from labkit.core.authored import Authored
from labkit.core.dotted import flattened
from labkit.core.fields import Number, Text, VersionOne, Whole
from labkit.experiments.ranges import Range
from labkit.experiments.workers.chunks import MAX_RUNS

MAX_DESIGNS = 10_000

Choices = Annotated[
    Annotated[tuple[JsonValue, ...], Field(min_length=1), Tag("[values]")]
    | Annotated[Range, Tag("[range]")],
    Discriminator(lambda value: "[range]" if isinstance(value, dict | Range) else "[values]"),
]


class Plan(Authored):
    version: VersionOne = 1
    model: Text = Field(description='Such as "evening", or "my_module:my_function".')
    steps: Annotated[Whole, Field(ge=0)] | None = Field(default=None, description="Of Mesa.")
    runs: Whole = Field(default=200, ge=1, le=MAX_RUNS)
    seed: Whole = 0
    params: dict[str, JsonValue] = Field(default_factory=dict, description="The original arm.")
    vary: dict[str, Choices] = Field(min_length=1, description="Lists of values, or ranges.")
    samples: Annotated[Whole, Field(ge=1, le=MAX_DESIGNS)] | None = Field(
        default=None, description="Draw this many designs as a Latin hypercube, instead of a grid."
    )
    outcome: Text | None = Field(default=None, description="The measure to make best.")
    better: Literal["higher", "lower"] | None = Field(default=None, description="Default: higher.")
    cost: Text | None = Field(default=None, description="The measure or parameter to keep low.")
    budget: Number | None = Field(default=None, description="The most that the cost may be.")

    @field_validator("vary", mode="before")
    @classmethod
    def _flatten(cls, vary: object) -> object:
        return dict(flattened(vary)) if isinstance(vary, dict) else vary

    @model_validator(mode="after")
    def _can_be_listed(self) -> Self:
        if self.samples is None:
            if ranged := [name for name, each in self.vary.items() if isinstance(each, Range)]:
                raise ValueError(f"vary.{ranged[0]} is a range, so add samples = N to the plan")
            size = math.prod(len(each) for each in self.vary.values() if isinstance(each, tuple))
            if size > MAX_DESIGNS:
                raise ValueError(
                    f"the grid has {size:,} designs; the limit is {MAX_DESIGNS:,}. Add samples = N"
                )
        return self

    def designs(
        self, number_type: Callable[[str], type | None] = lambda _name: None
    ) -> list[dict[str, Any]]:
        """Every combination; or a sample in which each parameter visits each of its strata once."""
        if self.samples is None:
            return [
                dict(zip(self.vary, each, strict=True)) for each in product(*self.vary.values())
            ]
        from scipy.stats import qmc

        vary = {
            name: each.of_type(number_type(name)) if isinstance(each, Range) else each
            for name, each in self.vary.items()
        }
        cube = qmc.LatinHypercube(len(self.vary), rng=np.random.default_rng(abs(self.seed)))
        return [
            {
                name: each.at(x) if isinstance(each, Range) else each[int(x * len(each))]
                for (name, each), x in zip(vary.items(), row, strict=True)
            }
            for row in cube.random(self.samples)
        ]


def designs_frame(designs: list[dict[str, Any]]) -> pl.DataFrame:
    """One row for each design. Values that fit no single type of column are written as JSON."""
    columns = {"design": pl.Series(range(len(designs)), dtype=pl.Int64)}
    for name in designs[0]:
        values = [design[name] for design in designs]
        kinds = set(map(type, values))
        if not (kinds <= {int, float} or kinds in ({bool}, {str})):
            values = [each if isinstance(each, str) else json.dumps(each) for each in values]
        columns[name] = pl.Series(values, strict=False)
    return pl.DataFrame(columns)
