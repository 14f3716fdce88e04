"""Tuned content on its way in and out: one file that the lab loads, plain JSON, or a folder."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from labkit.core.authored import Authored
from labkit.core.documents import parse_document, read_bytes
from labkit.core.errors import InputError, LabError
from labkit.core.files import File
from labkit.core.sheets import MOST_TABLE_BYTES
from labkit.core.shipped import shipped
from labkit.tools import content as yard_content
from labkit.workshop.content import PARTS, Content, file_of, item_list_in, part_from, parts_within
from labkit.workshop.folder import write_content

KINDS: dict[str, type[Authored]] = {**PARTS, "tools": yard_content.Content}
HEADING = "# Tuned on labkit's bench. Play it with: labkit serve --content THIS_FILE\n"


def _plain(content: Content) -> dict[str, Any]:
    return content.model_dump(mode="json", exclude_none=True)


def _whole(content: Content) -> dict[str, Any]:
    """Each of the workshop's parts stands alone, so that what was taken out of it stays out."""
    parts = _plain(content)
    return {"version": 1, **parts, **{part: {"whole": True} | parts[part] for part in PARTS}}


def as_toml(content: Content) -> File:
    return File("tuned.toml", (HEADING + tomlkit.dumps(_whole(content))).encode())


def part_file(content: Content, part: str) -> File:
    return File(f"{part}.toml", tomlkit.dumps(_whole(content)[part]).encode())


def as_json(content: Content) -> File:
    """For a game engine: every range has two ends, and every item its own work times."""
    data, goods = _plain(content), content.items
    for kind in data["items"]["items"].values():
        kind.setdefault("level_up_seconds", goods.level_up_seconds)
        kind.setdefault("destroy_seconds", goods.destroy_seconds)
    for table in (data["tinkerer"], data["familiar"], *data["tinkerer"]["states"].values()):
        for key, value in table.items():
            if key.endswith("seconds") and isinstance(value, list):
                table[key] = {"least": value[0], "most": value[-1]}
    document = {"format": "labkit.tuned", "version": 1, **data}
    return File("tuned.json", json.dumps(document, indent=2, ensure_ascii=False).encode())


def parts_in(file: File) -> dict[str, Any]:
    """What one content file holds, by part. Its fields say which it is, whatever its name."""
    document = parse_document(file.data, file.name)
    if not isinstance(document, dict) or not document.keys() - {"version", "whole"}:
        raise InputError(file.name, "holds no content.")
    if document.get("format") == "labkit.tuned":
        raise InputError(file.name, "is for a game engine. The lab loads the content file.")
    if document.keys() & {"tinkerer", "familiar", "room"}:
        parts = parts_within(document, file.name)
        own = {part: part_from(part, each, f"{file.name}, {part}") for part, each in parts.items()}
        tools = yard_content.documents_within(document, file.name)
        return own | ({"tools": yard_content.overlaid(tools)} if tools else {})
    part = max(
        KINDS,
        key=lambda part: (
            len(document.keys() & KINDS[part].model_fields),
            part in file.name.lower(),
        ),
    )
    if part == "tools":
        return {part: yard_content.overlaid([(file.name, document)])}
    return {part: part_from(part, document, file.name)}


def adopt(folder: Path, today: Content, tuned: Content) -> Path | None:
    """Write what differs into a content folder. Returns where the files that it replaces went."""
    if folder.is_file() or folder.resolve() == shipped("content"):
        raise LabError(f"{folder} is not a folder of your own. Download the content file instead.")
    data = _whole(tuned)
    changed = [p for p in (*PARTS, "tools") if getattr(today, p) != getattr(tuned, p)]
    paths = {
        p: folder / "tools/tuned.toml" if p == "tools" else file_of(folder, p) for p in changed
    }
    old = [path for path in paths.values() if path.exists()]
    old += filter(None, [item_list_in(folder)] if "items" in changed else [])
    if "tools" in changed:
        old += [path for path in sorted(folder.glob("tools/[!.]*.toml")) if path not in old]
        usual = _plain(Content.shipped())["tools"]
        data["tools"] = {
            table: {key: each for key, each in entries.items() if each != usual[table].get(key)}
            for table, entries in data["tools"].items()
            if entries != usual[table]
        }
    attic = next(path for n in count(1) if not (path := folder / f"before-{n}").exists())
    for path in old:
        write_content(
            attic / path.relative_to(folder), read_bytes(path, most_bytes=MOST_TABLE_BYTES)
        )
    for part, path in paths.items():
        write_content(path, tomlkit.dumps(data[part]).encode())
    for path in old:
        if path not in paths.values():
            path.unlink()
    return attic if old else None
