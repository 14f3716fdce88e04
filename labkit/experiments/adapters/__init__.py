"""Models as people write them: plain functions, SimPy-style scripts and Mesa classes."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from labkit.core.errors import LabError, quote
from labkit.core.luck import Luck
from labkit.experiments.adapters.functions import adapt_function, arguments_of, name_of
from labkit.experiments.adapters.mesa_models import adapt_mesa_model, is_mesa_model
from labkit.experiments.adapters.seeding import SEED_NAMES
from labkit.experiments.evaluation import Failure, evaluate
from labkit.experiments.model import Measure, Model, Ranges
from labkit.experiments.parameters import is_record_class

_SCALARS = (int, float, bool, str, "int", "float", "bool", "str")


def adapt(
    target: object,
    *,
    seed: str | None = None,
    steps: int | None = None,
    optional: Iterable[str] = (),
    measures: Mapping[str, Measure] | None = None,
    outcome: str | None = None,
    cost: str | None = None,
    assumptions: Ranges | None = None,
    deterministic: bool | None = None,
    rules_version: int | None = None,
    story: Callable[[Any, Luck], Iterable[str]] | None = None,
) -> Model:
    """Make a ``Model`` of a function or a Mesa model class, or say more about one.

    ``seed`` names the argument that takes the seed, if it has an unusual name. ``steps`` is how
    long a Mesa model runs. ``optional`` names the measures that a run may lack. The other
    arguments are those of ``Model``.
    """
    if steps is not None and not is_mesa_model(target):
        raise LabError(f"steps is for a Mesa model class, which {name_of(target)} is not.")
    is_plain = seed is None and _takes_params_and_luck(target, by_name=True)
    model = _plain(target) if is_plain else _adapted(target, seed, steps)
    declared = {**model.measures, **(measures or {})}
    for name in [optional] if isinstance(optional, str) else optional:
        declared[name] = replace(declared.get(name, Measure()), optional=True)
    stated: dict[str, Any] = {
        "outcome": outcome,
        "cost": cost,
        "assumptions": assumptions,
        "deterministic": deterministic,
        "rules_version": rules_version,
        "story": story,
    }
    return replace(model, measures=declared, **{k: v for k, v in stated.items() if v is not None})


def as_model(target: object, params: object, *, steps: int | None = None) -> Model:
    """What an analysis makes of the target that it is given, with one of its arms.

    A function of two arguments is one of ``(params, luck)``, whatever they are called, unless
    the arm names its first argument or it cannot run that way.
    """
    if steps is not None:
        return adapt(target, steps=steps)
    if not _takes_params_and_luck(target, by_name=False):
        return _adapted(target, None, None)
    first, second, *_ = [*arguments_of(target), "", ""]  # type: ignore[arg-type]
    if isinstance(params, Mapping) and (
        first in params or (first in SEED_NAMES and second in params)
    ):
        return _adapted(target, None, None)
    plain = _plain(target)
    if second in SEED_NAMES[1:]:
        tried = next(evaluate(plain, [(plain.checked(params), Luck(0))]))
        return adapt(target) if isinstance(tried, Failure) else plain
    return plain


def _takes_params_and_luck(target: object, *, by_name: bool) -> bool:
    if isinstance(target, Model | type) or not callable(target):
        return False
    try:
        signature = inspect.signature(target)
        signature.bind(None, None)
    except (TypeError, ValueError):
        return False
    first, *others = signature.parameters.values()
    if first.default is not first.empty:
        return first.name == "params" and others[0].name == "luck"
    if not others or others[0].name.lstrip("_") != "luck":
        return not by_name and all(e.default is e.empty for e in others[:1])
    return not (by_name and first.annotation in _SCALARS)


def _plain(function: Any) -> Model:  # noqa: ANN401
    kind = next(iter(arguments_of(function).values())).annotation
    return Model(function, parameters=kind if is_record_class(kind) else None)


def _adapted(target: object, seed: str | None, steps: int | None) -> Model:
    if isinstance(target, Model):
        return target
    if is_mesa_model(target):
        return adapt_mesa_model(target, seed, steps)
    if is_mesa_model(type(target)):
        raise LabError(f"Give the class {type(target).__name__} itself, not a model made from it.")
    if isinstance(target, type) or not callable(target):
        raise LabError(
            f"A model is a function that returns its measures, or a Mesa model class, not "
            f"{quote(target)}. Write a function that builds it, runs it and returns a dictionary."
        )
    return adapt_function(target, seed)
