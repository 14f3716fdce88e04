"""Turn JSON and TOML into plain values, within limits and with errors that say where."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from labkit.core.errors import InputError, Repeated, quote
from labkit.core.shipped import shipped

MEGABYTE, MEBIBYTE = 1_000_000, 2**20
MAX_NESTING = 32
MAX_OBJECTS = 100

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_DOTTED_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{MAX_NESTING}}}", re.MULTILINE)
_OBJECT = re.compile(r"""(?P<own_line>^[ \t]{0,80})?\{(?=\s{0,80}["'“/}])""", re.MULTILINE)
# Allowing more encodings makes the detector misread short Western European files.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class NotTextError(InputError):
    """The bytes are not text in the encoding that was tried."""


def read_bytes(path: Path, *, max_bytes: int = MEGABYTE) -> bytes:
    """Read a file, but never more of it than the limit."""
    try:
        check_size(path.stat().st_size, str(path), max_bytes=max_bytes)
        with path.open("rb") as file:  # a pipe or a device has no size to check beforehand
            data = file.read(max_bytes + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(str(path), f"cannot be read ({reason}).") from error
    check_size(len(data), str(path), max_bytes=max_bytes)
    return data


def check_size(size: int, source: str, *, max_bytes: int = MEGABYTE) -> None:
    if size > max_bytes:
        raise InputError(source, f"is larger than the limit of {size_text(max_bytes)}.")


def size_text(size: int) -> str:
    return f"{size // MEBIBYTE} MiB" if size % MEBIBYTE == 0 else f"{size // MEGABYTE} MB"


def detect_encoding(data: bytes) -> str | None:
    """Detect UTF-8, UTF-16, UTF-32 or Windows-1252. Return None if the data is not text."""
    import chardet

    return chardet.detect(
        data.removesuffix(b"\x1a"),  # DOS ended a file with Ctrl+Z
        max_bytes=len(data) + 1,  # the first accent may be on the last line
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """Read text in ``encoding``, or else in the one that is detected."""
    codec = detect_encoding(data) if encoding is None else encoding
    try:
        text = None if codec is None else data.decode(codec)
    except UnicodeError:
        text = None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            source, f"there is no encoding {quote(encoding)}. Write it like cp1251 or utf-8."
        ) from None
    if text is None or "\0" in text:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise NotTextError(source, f"is not text in {tried}. Save it as UTF-8.")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # some tools write the BOM twice


def unfenced(text: str) -> str:
    """Blank a Markdown code fence around the whole of a text, keeping its line numbers."""
    opening = re.match(r"\s*(```\w*)", text)
    if opening and text.rstrip().endswith("\n```"):
        return text.rstrip().removesuffix("```").replace(opening[1], "", 1)
    return text


def _mark_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in pairs:
        fields[key] = Repeated() if key in fields else value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_mark_repeats)


def parse_json(text: str, source: str) -> object:
    with _json_errors(source):
        return _shallow(_DECODER.decode(text), source)


def find_json(text: str, source: str, keys: Collection[str]) -> dict[str, object]:
    """Find the JSON object that has the most ``keys``, ignoring prose or code fences around it."""
    check_size(len(text), source)
    found: list[dict[str, object]] = []
    broken, position = None, 0
    with _json_errors(source):
        while opening := _OBJECT.search(text, position):
            if len(found) > MAX_OBJECTS:
                raise InputError(source, "holds too many JSON objects. Keep only one.")
            try:
                value, position = _DECODER.raw_decode(text, opening.end() - 1)
            except json.JSONDecodeError as error:
                if opening["own_line"] is not None:
                    raise  # it begins a line, so do not take a nested object in its place
                value, position, broken = {}, max(error.pos, opening.end()), broken or error
            found.append(value)
        most = max((len(each.keys() & keys) for each in found), default=0)
        if broken and not most:
            raise broken
    best = [each for each in found if len(each.keys() & keys) == most]
    if not best:
        raise InputError(source, "holds no JSON object. Look for text that begins with {.")
    if any(each != best[0] for each in best[1:]):
        raise InputError(source, f"holds {len(best)} different JSON objects. Keep only one.")
    _shallow(best[0], source)
    return best[0]


@contextmanager
def _json_errors(source: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise too_deep(source) from None
    except json.JSONDecodeError as error:
        near = quote(error.doc[max(0, error.pos - 20) : error.pos + 20])
        raise InputError(
            source,
            f"is not complete JSON: {error.msg.removesuffix(' at').lower()} "
            f"at line {error.lineno}, column {error.colno}, near {near}.",
        ) from error
    except ValueError as error:
        raise InputError(source, "holds a number with thousands of digits.") from error


def parse_toml(text: str, source: str) -> object:
    text = re.sub(r"\r\n?", "\n", text)
    # The parser's memory grows with the square of a dotted key's length, so check that first.
    if _LONG_DOTTED_KEY.search(text):
        raise too_deep(source)
    try:
        return _shallow(tomllib.loads(text), source)
    except RecursionError:
        raise too_deep(source) from None
    except ValueError as error:
        raise InputError(source, f"is not valid TOML ({error}).") from error


def read_document(path: Path) -> object:
    """Read a JSON file, or else a TOML file."""
    is_ours = path.is_relative_to(shipped("content"))  # skips the encoding detector at start-up
    return parse_document(read_bytes(path), str(path), "utf-8" if is_ours else None)


def parse_document(data: bytes, name: str, encoding: str | None = None) -> object:
    check_size(len(data), name)
    parse = parse_json if name.lower().endswith(".json") else parse_toml
    return parse(unfenced(decode(data, name, encoding)), name)


def _shallow(document: object, source: str) -> object:
    level = [document]
    for _ in range(MAX_NESTING + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return document
        level = [
            child
            for value in containers
            for child in (value.values() if isinstance(value, dict) else value)
        ]
    raise too_deep(source)


def too_deep(source: str) -> InputError:
    return InputError(source, f"is nested more than {MAX_NESTING} levels deep.")
