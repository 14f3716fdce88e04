"""What a runner needs to know about a model."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from labkit.core.errors import LabError, quote, suggest
from labkit.core.luck import Luck
from labkit.experiments.parameters import build, changed, fresh_copy

Values = Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """A difference within ``margin`` is negligible. ``better`` says which way is good, if any.

    A sweep flags every design that makes an ``essential`` measure worse in any run.
    """

    unit: str = ""
    margin: float = 0
    better: Literal["higher", "lower"] | None = None
    essential: bool = False


@dataclass(frozen=True, slots=True)
class Observation:
    """One run's measures, and one number for each individual, by ID. More is better for them."""

    measures: Mapping[str, float]
    individuals: Mapping[str, float] = field(default_factory=dict)
    _deprived: Collection[str] = field(default=(), kw_only=True, repr=False)  # of an essential


Function = Callable[[Any, Luck], Mapping[str, float] | Observation]


@dataclass(frozen=True, slots=True)
class Model:
    """``parameters`` is a dataclass or a Pydantic model; without one, they are a dictionary.

    ``vary`` and ``title`` take parameters and dotted changes. They are for a model with names of
    its own for what can change, and with words of its own for the result. Raise
    ``rules_version`` when a change gives other results, so that no sweep is resumed across it.
    """

    function: Function
    parameters: type | None = field(default=None, kw_only=True)
    measures: Mapping[str, Measure] = field(default_factory=dict, kw_only=True)
    vary: Callable[[Any, Values], object] | None = field(default=None, kw_only=True)
    title: Callable[[Any, Values], str] | None = field(default=None, kw_only=True)
    rules_version: int = field(default=1, kw_only=True)

    def measure(self, name: str) -> Measure:
        return self.measures.get(name, Measure())

    def checked(self, params: object) -> object:
        """Turn a dictionary into the model's own parameters."""
        kind = self.parameters
        return params if kind is None or isinstance(params, kind) else build(kind, params)

    def varied(self, base: Any, changes: Values) -> object:  # noqa: ANN401
        """The parameters ``base``, with some fields changed by their dotted names."""
        return self.vary(base, changes) if self.vary else changed(base, changes)

    def observe(self, params: object, luck: Luck) -> Observation:
        """Run once, on a copy of the parameters. Raises unless every measure is a finite number."""
        returned = self.function(fresh_copy(params), luck)
        seen = returned if isinstance(returned, Observation) else Observation(returned)
        if not isinstance(seen.measures, Mapping) or not seen.measures:
            raise LabError(f"the model returned {quote(returned)}, not {{measure: number}}")
        measures, individuals = _numbers("measure", seen.measures), _numbers("ID", seen.individuals)
        return Observation(measures, individuals, _deprived=seen._deprived)  # noqa: SLF001

    def require_measures(self, reported: Collection[str]) -> None:
        for name in self.measures:
            if name not in reported:
                hint = suggest(name, reported)
                raise LabError(f"The model declares {quote(name)} but does not report it. {hint}")


def _numbers(what: str, values: Mapping[str, float]) -> dict[str, float]:
    """Plain floats in a dictionary of their own, since NumPy's kinds subtract in other ways."""
    for name, value in values.items():
        if not isinstance(name, str):
            raise LabError(f"the {what} {quote(name)} is not a string")
        if not _is_finite(value):
            raise LabError(f"the {what} {quote(name)} is {quote(value)}, not a finite number")
    return {name: float(value) for name, value in values.items()}


def _is_finite(value: float) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False


def as_model(model: Model | Function) -> Model:
    if isinstance(model, Model):
        return model
    if not callable(model):
        raise LabError(f"A model is a function of (parameters, luck), not {quote(model)}.")
    return Model(model)


def describe_failure(error: BaseException) -> str:
    return str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"
