"""Turn JSON and TOML into plain values, within limits and with errors that say where."""

import codecs
import json
import tomllib
from collections import Counter
from pathlib import Path

from labkit.core.errors import InputError, quote

MEGABYTE = 1_000_000
MOST_NESTING = 32

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, *, most_bytes: int = MEGABYTE) -> bytes:
    """Read a file, but never more of it than the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(str(path), f"cannot be read ({error.strerror}).") from error
    check_size(len(data), str(path), most_bytes=most_bytes)
    return data


def check_size(size: int, source: str, *, most_bytes: int = MEGABYTE) -> None:
    if size > most_bytes:
        raise InputError(source, f"is larger than the limit of {most_bytes / MEGABYTE:.0f} MB.")


def decode(data: bytes, source: str) -> str:
    """Read text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    marked = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    for encoding in marked or ["utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(source, "is not text. Save it as UTF-8.")


def parse_json(text: str, source: str) -> object:
    """Parse JSON, refusing a key that is given twice."""

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(source, f"{quote(key)} is given twice. Keep one.")
        return fields

    try:
        return _shallow(json.loads(text, object_pairs_hook=without_repeats), source)
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        raise InputError(source, f"is not complete JSON ({error}).") from error


def parse_toml(text: str, source: str) -> object:
    try:
        return _shallow(tomllib.loads(text), source)
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        raise InputError(source, f"is not valid TOML ({error}).") from error


def read_document(path: Path) -> object:
    """Read a JSON file, or else a TOML file."""
    parse = parse_json if path.suffix.lower() == ".json" else parse_toml
    return parse(decode(read_bytes(path), str(path)), str(path))


def _shallow(document: object, source: str) -> object:
    level = [document]
    for _ in range(MOST_NESTING + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return document
        level = [
            child
            for value in containers
            for child in (value.values() if isinstance(value, dict) else value)
        ]
    raise _too_deep(source)


def _too_deep(source: str) -> InputError:
    return InputError(source, f"is nested more than {MOST_NESTING} levels deep.")
