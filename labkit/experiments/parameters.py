"""A model's parameters, as a dictionary, a dataclass or a Pydantic model."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel, PydanticSchemaGenerationError, TypeAdapter, ValidationError

from labkit.core.authored import Authored
from labkit.core.dotted import members_of, split
from labkit.core.errors import InputError, suggest
from labkit.core.validation import describe_faults


def build(kind: type, values: Any) -> object:  # noqa: ANN401
    """Check a dictionary against a class. A field may be given by its name or its alias."""
    names = _names(kind)
    if isinstance(values, Mapping) and (unknown := [key for key in values if key not in names]):
        faults = (f"{key}: is not a known field. {suggest(str(key), names)}" for key in unknown)
        raise InputError(kind.__name__, *faults)
    try:
        return TypeAdapter(kind).validate_python(values, by_name=True, by_alias=True)
    except ValidationError as error:
        model = kind if issubclass(kind, BaseModel) else BaseModel
        raise InputError(kind.__name__, *describe_faults(model, error)) from None
    except PydanticSchemaGenerationError:  # it holds something that cannot be checked, as an array
        try:
            return kind(**values)
        except TypeError as error:
            raise InputError(kind.__name__, f"{error}.") from None


def changed(params: object, changes: Mapping[str, Any], prefix: str = "") -> object:
    """A copy of the same kind, with fields changed by their dotted names."""
    values, inner = members_of(params), dict[str, dict[str, Any]]()
    for name, value in changes.items():
        key, rest = split(name, values)
        if key not in values:
            hint = suggest(key, map(str, values))
            raise InputError("The parameters", f"{prefix}{name}: is not a known field. {hint}")
        if rest:
            inner.setdefault(key, {})[rest] = value
        else:
            values[key] = value
    for key, below in inner.items():
        values[key] = changed(values[key], below, f"{prefix}{key}.")
    return values if isinstance(params, Mapping) else build(type(params), values)


def fresh_copy(params: object) -> object:
    """So that a model which changes its parameters does not change the next run's."""
    if isinstance(params, Authored):  # frozen
        return params
    try:
        return deepcopy(params)
    except TypeError:  # it holds a lock, a file or the like
        return params


def _names(kind: type) -> list[str]:
    if issubclass(kind, BaseModel):
        aliases = (each.alias for each in kind.model_fields.values())
        return [*kind.model_fields, *filter(None, aliases)]
    return [each.name for each in fields(kind)] if is_dataclass(kind) else [*kind.__annotations__]
