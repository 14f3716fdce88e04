"""Merge a user's content over the content that it overrides."""

from collections.abc import Callable, Mapping
from typing import Any


def merged(
    base: Mapping[str, Any],
    changes: Mapping[str, Any],
    is_whole: Callable[[tuple[str, ...]], bool] = lambda _path: False,
    path: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Merge tables key by key. Where ``is_whole(path)`` is true, the new table replaces the old."""
    result = dict(base)
    for key, value in changes.items():
        here, beneath = (*path, key), base.get(key)
        merges = isinstance(value, Mapping) and isinstance(beneath, Mapping) and not is_whole(here)
        result[key] = merged(base[key], value, is_whole, here) if merges else value
    return result
