"""Edits to the text of a promises file, which keep its comments and its layout."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit

from labkit.core.dotted import flattened
from labkit.importing.documents import unfenced


def _parsed(text: str) -> Any:  # noqa: ANN401
    return tomlkit.parse(re.sub("\r(?!\n)", "\n", unfenced(text)))


def content_named_in(text: str) -> str | None:
    return _parsed(text).unwrap().get("content")  # type: ignore[no-any-return]


def with_content(text: str, content: str) -> str:
    if content_named_in(text) == content:
        return text
    document = _parsed(text)
    document["content"] = content
    return tomlkit.dumps(document)


def sets(params: Mapping[str, object], name: str) -> bool:
    """Do a promise's own params decide this figure, whatever the content says?"""
    stem = name.removesuffix(".least").removesuffix(".most")
    return any(key in (name, stem, f"{name}.least", f"{name}.most") for key, _ in flattened(params))


def with_param(text: str, promise: str, name: str, value: object) -> str:
    document = _parsed(text)
    entry = next(each for each in document["promise"] if each["name"] == promise)
    table, key = entry["params"], name
    while key not in table and isinstance(table.get(key.partition(".")[0]), Mapping):
        first, _, key = key.partition(".")
        table = table[first]
    table[key] = value
    return tomlkit.dumps(document)
