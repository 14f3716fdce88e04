"""A user's own content folder: start it, notice its changes, and write figures into it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from labkit.core.atomic import write_output
from labkit.core.documents import decode, parse_toml, read_bytes, unfenced
from labkit.core.errors import LabError
from labkit.core.shipped import shipped
from labkit.workshop.content import (
    Content,
    file_of,
    overlaid,
    own_documents,
    shipped_document,
)

FieldPath = tuple[str, ...]


def start_folder(folder: Path) -> list[Path]:
    """Copy the shipped files that the folder lacks, and return them."""
    source = shipped("content")
    names = [path.relative_to(source) for path in _files_in(source)]
    missing = [name for name in names if not (folder / name).exists()]
    for name in missing:
        _write(folder / name, _text(source / name))
    return [folder / name for name in missing]


def _files_in(folder: Path) -> list[Path]:
    return [
        path for system in ("workshop", "tools") for path in sorted(folder.glob(f"{system}/*.toml"))
    ]


def stamp_of(folder: Path) -> list[tuple[Path, int, int]]:
    """Differs once a file has been edited, added or removed."""
    found = []
    for path in _files_in(folder):
        with suppress(OSError):
            status = path.stat()
            found.append((path, status.st_mtime_ns, status.st_size))
    return found


def tune(folder: Path, changes: Mapping[FieldPath, object]) -> Content:
    """Write figures, each by its file and keys, if they are sound together. Comments stay."""
    documents, texts = own_documents(folder), dict[str, str]()
    for (part, *keys, last), value in changes.items():
        own = file_of(folder, part)
        source = own if own.exists() else file_of(shipped("content"), part)
        document = tomlkit.parse(texts.get(part) or _text(source))
        table: Any = document
        usual = shipped_document(part)
        for key in keys:
            usual = usual.get(key, {})
            # Weights are given whole, so a file that had none takes over the shipped ones.
            table = table.setdefault(key, usual if key == "next" else {})
        table[last] = value
        texts[part] = tomlkit.dumps(document)
        documents[part] = parse_toml(texts[part], str(own))
    content = overlaid(folder, documents)
    for part, text in texts.items():
        _write(file_of(folder, part), text)
    return content


def _text(path: Path) -> str:
    return "\n".join([*unfenced(decode(read_bytes(path), str(path))).splitlines(), ""])


def _write(path: Path, text: str) -> None:
    if path.resolve().is_relative_to(shipped("content")):
        raise LabError("The shipped content is never written. Run `labkit content init DIR`.")
    with suppress(OSError):  # the write says what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    write_output(path, text.encode(), overwrite=True)
