"""Values by their dotted names, such as ``shops.grocer.close``."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel

from labkit.core.errors import InputError


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield ``("a.b", 1)`` for ``{"a": {"b": 1}}``. A ``low``/``high`` range is not split."""
    for key, value in table.items():
        is_table = isinstance(value, dict) and all(isinstance(each, str) for each in value)
        if is_table and value and not value.keys() & {"low", "high"}:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """``{"a.b": 1}`` becomes ``{"a": {"b": 1}}``."""
    tree: dict[str, Any] = {}
    for name, value in flat.items():
        *path, last = name.split(".")
        branch = tree
        for key in path:
            branch = branch.setdefault(key, {})
            if not isinstance(branch, dict):
                raise InputError(name, f"cannot be set, since {key} is given as a whole.")
        branch[last] = value
    return tree


def members_of(owner: object) -> dict[str, Any]:
    """The fields of a mapping, a dataclass or a Pydantic model. Anything else has none."""
    if is_dataclass(owner) and not isinstance(owner, type):
        return {each.name: getattr(owner, each.name) for each in fields(owner) if each.init}
    return dict(owner) if isinstance(owner, Mapping | BaseModel) else {}


def split(name: str, members: Mapping[str, Any]) -> tuple[str, str]:
    """Split a dotted name into its first key and the rest. A key may itself contain a dot."""
    key, _, rest = (name, "", "") if name in members else name.partition(".")
    return key, rest


def value_at(owner: object, name: str) -> Any:  # noqa: ANN401
    """Return the value with this dotted name, or None if there is none."""
    members = members_of(owner)
    key, rest = split(name, members)
    return value_at(members.get(key), rest) if rest else members.get(key)
