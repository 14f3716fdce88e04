"""Turn Pydantic's errors into sentences that name the field, the value and the fix."""

from collections.abc import Sequence
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from labkit.core.errors import Fault, FaultPath, Repeated, quote, suggest
from labkit.core.units import DAY_MINUTES, clock

MAX_FAULTS = 50

_PHRASES = {
    "greater_than_equal": "is too low; the least is {ge}",
    "greater_than": "is too low; it must be above {gt}",
    "less_than_equal": "is too high; the most is {le}",
    "string_too_long": "is too long; the most is {max_length} characters",
    "too_short": "has too few entries; the least is {min_length}",
    "too_long": "has too many entries; the most is {max_length}",
    "string_type": "is not text",
    "string_unicode": "is not valid text",
    "bool_type": "is not true or false",
    "tuple_type": "is not a list",
    "dict_type": "is not a set of named fields",
    "model_type": "is not a set of named fields",
    "literal_error": "is not allowed; use {expected}",
    "enum": "is not allowed; use {expected}",
    "value_error": "{error}",
}


def describe_faults(model: type[BaseModel], error: ValidationError) -> list[str]:
    """One sentence for each fault."""
    found = [each for each in error.errors(include_url=False) if not _is_echo(each)]
    return shortened([_describe(model, each) for each in found[:MAX_FAULTS]], len(found))


def shortened(faults: Sequence[str], total: int | None = None) -> list[str]:
    """Keep the first ``MAX_FAULTS`` faults, and say how many more there are."""
    more = (total or len(faults)) - MAX_FAULTS
    return [*faults[:MAX_FAULTS], f"... and {more:,} more."] if more > 0 else list(faults)


def unit_of(field: FieldInfo) -> str | None:
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) and "unit" in extra else None


def _is_echo(fault: ErrorDetails) -> bool:
    """Is this a redundant "too short" error, for a list whose entries were themselves refused?"""
    if fault["type"] != "too_short" or not isinstance(fault["input"], list | tuple | dict):
        return False
    return bool(len(fault["input"]) >= fault["ctx"]["min_length"])


def _describe(model: type[BaseModel], fault: ErrorDetails) -> Fault:
    # Bracketed steps are Pydantic's own labels for union members and dictionary keys.
    steps = tuple(step for step in fault["loc"] if not str(step).startswith("["))
    return Fault(steps, _message(model, steps, fault))


def _message(model: type[BaseModel], steps: FaultPath, fault: ErrorDetails) -> str:
    owner, field = _follow(model, steps)
    value, context = fault["input"], fault.get("ctx", {})
    hint = f" {field.description}" if field and field.description else ""

    if fault["type"] == "missing":
        return f"is missing.{hint}"
    if fault["type"] == "extra_forbidden":
        known = [each.alias or name for name, each in owner.model_fields.items()]
        return f"is not a known field. {suggest(str(steps[-1]), known)}"
    if isinstance(value, Repeated):
        return "is given twice. Keep one."
    if fault["type"] == "string_too_short":
        return "is empty. Fill it in."
    if fault["type"] == "string_pattern_mismatch":
        return f"{quote(value)} is not in the right form.{hint}"
    shown = quote(value)
    if field and unit_of(field) == "clock":
        if type(value) is int and 0 <= value <= DAY_MINUTES:
            shown = f"{clock(value)} ({value})"
        context = {
            key: f"{clock(bound)} ({bound})" if key in {"ge", "le"} else bound
            for key, bound in context.items()
        }
    if fault["type"] not in _PHRASES:
        return f"{quote(value)} is refused. {fault['msg']}."
    phrase = _PHRASES[fault["type"]].format(**context)
    is_summary = isinstance(value, dict | list | tuple | BaseModel) and "error" in context
    phrase += "" if phrase.endswith((".", "?")) else "."
    return phrase if is_summary else f"{shown} {phrase}"


def _follow(model: type[BaseModel], steps: FaultPath) -> tuple[type[BaseModel], FieldInfo | None]:
    """Find the innermost model on a path, and the last field of it that the path names."""
    field = None
    for step in steps:
        if isinstance(step, str) and step in model.model_fields:
            field = model.model_fields[step]
            model = _model_in(field.annotation) or model
    return model, field


def _model_in(annotation: object) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_model_in, arguments)), None)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return None
