"""What a runner needs to know about a model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from labkit.core.errors import InputError, LabError, quote, suggest
from labkit.core.faults import describe_faults
from labkit.core.luck import Luck

Values = Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """A difference within ``margin`` is negligible. ``better`` says which way is good, if any."""

    unit: str = ""
    margin: float = 0
    better: Literal["higher", "lower"] | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """One run's measures, and one number for each individual, by ID. More is better for them."""

    measures: Mapping[str, float]
    individuals: Mapping[str, float] = field(default_factory=dict)


Function = Callable[[Any, Luck], Mapping[str, float] | Observation]


@dataclass(frozen=True, slots=True)
class Model:
    """``parameters`` is a dataclass or a Pydantic model; without one, they are a dictionary.

    ``vary`` and ``title`` take parameters and dotted changes. They are for a model with names of
    its own for what can change, and with words of its own for the result.
    """

    function: Function
    parameters: type | None = field(default=None, kw_only=True)
    measures: Mapping[str, Measure] = field(default_factory=dict, kw_only=True)
    vary: Callable[[Any, Values], object] | None = field(default=None, kw_only=True)
    title: Callable[[Any, Values], str] | None = field(default=None, kw_only=True)

    def measure(self, name: str) -> Measure:
        return self.measures.get(name, Measure())

    def checked(self, params: object) -> object:
        """Turn a dictionary into the model's own parameters."""
        kind = self.parameters
        if kind is None or isinstance(params, kind):
            return params
        names = _field_names(kind)
        if isinstance(params, Mapping) and (unknown := [key for key in params if key not in names]):
            faults = (f"{key}: is not a known field. {suggest(str(key), names)}" for key in unknown)
            raise InputError(kind.__name__, *faults)
        try:
            return TypeAdapter(kind).validate_python(params)
        except ValidationError as error:
            model = kind if issubclass(kind, BaseModel) else BaseModel
            raise InputError(kind.__name__, *describe_faults(model, error)) from None

    def varied(self, base: Any, changes: Values) -> object:  # noqa: ANN401
        """The parameters ``base``, with some fields changed by their dotted names."""
        if self.vary:
            return self.vary(base, changes)
        values = base if isinstance(base, Mapping) else TypeAdapter(type(base)).dump_python(base)
        for name, value in changes.items():
            values = _with(values, name.split("."), value, name)
        return self.checked(values)

    def observe(self, params: object, luck: Luck) -> Observation:
        """Run once. Raises unless every measure is a finite number."""
        returned = self.function(params, luck)
        seen = returned if isinstance(returned, Observation) else Observation(returned)
        if not isinstance(seen.measures, Mapping) or not seen.measures:
            raise LabError(f"the model returned {quote(returned)}, not {{measure: number}}")
        for name, value in seen.measures.items():
            if not (isinstance(name, str) and _is_finite(value)):
                raise LabError(f"the measure {quote(name)} is {quote(value)}, not a finite number")
        if not all(map(_is_finite, seen.individuals.values())):
            raise LabError("an individual's value is not a finite number")
        return seen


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


def describe_failure(error: Exception) -> str:
    return str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"


def _field_names(kind: type) -> list[str]:
    if is_dataclass(kind):
        return [each.name for each in fields(kind)]
    return list(getattr(kind, "model_fields", kind.__annotations__))


def _with(values: object, path: list[str], value: object, name: str) -> dict[str, Any]:
    known = values if isinstance(values, Mapping) else {}
    if path[0] not in known:
        hint = suggest(path[0], map(str, known))
        raise InputError("The parameters", f"{name}: is not a known field. {hint}")
    return {**known, path[0]: _with(known[path[0]], path[1:], value, name) if path[1:] else value}
