"""All of one person's work as one zip file, and back again without losing what is there."""

import io
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from labkit.balance.draft import SavedBench
from labkit.core.archives import MOST_ENTRIES, MOST_UNPACKED_BYTES, is_zip, open_zip
from labkit.core.atomic import write_atomically
from labkit.core.documents import MEBIBYTE, size_text
from labkit.core.errors import InputError, LabError, SaveError, quote
from labkit.core.fields import Text
from labkit.core.files import File
from labkit.core.home import Home
from labkit.core.saves import Saved, SaveFile
from labkit.core.shelf import Shelf
from labkit.core.units import counted
from labkit.evening.library import SavedPacks
from labkit.evening.saved import SavedGame
from labkit.presence.quiet import QuietHours
from labkit.workshop.saved import SavedWorkshop

MANIFEST, MOST_BYTES = "work.json", 64 * MEBIBYTE
SHELVES: dict[str, type[Saved]] = {
    "evening": SavedGame,
    "workshop": SavedWorkshop,
    "bench": SavedBench,
}
SINGLES: dict[str, type[Saved]] = {"packs.json": SavedPacks, "quiet-hours.json": QuietHours}
CONTENT, NOTEBOOKS = "content", "notebooks"
_STEP = r"[^/\\:\x00-\x1f.][^/\\:\x00-\x1f]{0,199}"
_OWN_FILE = re.compile(rf"({CONTENT}|{NOTEBOOKS})(/{_STEP}){{1,16}}")


class SavedWork(Saved):
    FORMAT = "labkit.work"
    VERSION = 1

    files: tuple[Text, ...]  # of each shelf, the current save comes last


def _shelf(home: Home, name: str) -> Shelf[Saved]:
    return Shelf(home.folder / name, name, SHELVES[name])


def _files_of(home: Home) -> Iterator[Path]:
    for name in SHELVES:
        shelf = _shelf(home, name)
        yield from (shelf.path(slot.number) for slot in reversed(shelf.slots()))
    yield from (path for name in SINGLES if (path := home.folder / name).is_file())
    for top in (CONTENT, NOTEBOOKS):
        for folder, inner, names in os.walk(home.folder / top):
            inner[:] = sorted(each for each in inner if not each.startswith((".", "__pycache__")))
            paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from filter(Path.is_file, paths)


def pack(home: Home) -> File:
    paths = {path.relative_to(home.folder).as_posix(): path for path in _files_of(home)}
    too_much = LabError(
        f"That is more than one file can hold ({MOST_ENTRIES - 1:,} files, {size_text(MOST_BYTES)} "
        "packed). Download the largest files among your notebooks apart, and delete them."
    )
    data = io.BytesIO()
    try:
        sizes = (path.stat().st_size for path in paths.values())
        if len(paths) >= MOST_ENTRIES or sum(sizes) > MOST_UNPACKED_BYTES - MEBIBYTE:
            raise too_much
        with ZipFile(data, "w", ZIP_DEFLATED) as archive:
            header = {"format": SavedWork.FORMAT, "version": SavedWork.VERSION}
            archive.writestr(MANIFEST, json.dumps(header | {"files": list(paths)}, indent=1))
            for name, path in paths.items():
                if name.startswith((CONTENT, NOTEBOOKS)) and not _OWN_FILE.fullmatch(name):
                    raise LabError(f"{quote(name)} has a name that some systems refuse. Rename it.")
                archive.writestr(name, path.read_bytes())
    except OSError as error:
        raise LabError(f"{error.filename} cannot be read ({error.strerror}).") from error
    if data.tell() > MOST_BYTES:
        raise too_much
    return File("labkit-work.zip", data.getvalue())


@dataclass(frozen=True, slots=True)
class _Unpacked:
    files: dict[str, bytes]
    damaged: list[str]


def _kind_of(name: str) -> type[Saved] | None:
    shelved = re.fullmatch(r"(\w+)/\1-\d{1,9}\.json", name)
    return SHELVES.get(shelved[1]) if shelved else SINGLES.get(name)


def _unpack(file: File, check: Callable[[Saved], object]) -> _Unpacked:
    """A save that does not open is left out. It was no good where it came from, either."""
    foreign = InputError(file.name, "is not a file from “Download all my work”.")
    if not is_zip(file.data):
        raise foreign
    with open_zip(file.data, file.name) as archive:
        if MANIFEST not in (held := set(archive.namelist())):
            raise foreign
        names = SaveFile(Path(file.name), SavedWork).decode(archive.read(MANIFEST)).files
        for name in names:
            if name not in held or not (_kind_of(name) or _OWN_FILE.fullmatch(name)):
                raise InputError(
                    file.name, f"lists {quote(name)}, which is missing or out of place."
                )
        files = {name: archive.read(name) for name in names}
    damaged = []
    for name, data in list(files.items()):
        if kind := _kind_of(name):
            try:
                saved = SaveFile(Path(name), kind).decode(data)
            except LabError as error:
                damaged.append(f"Left out: {error}")
                del files[name]
            else:
                check(saved)
    return _Unpacked(files, damaged)


def restore(
    home: Home,
    file: File,
    *,
    with_notebooks: bool = True,
    check: Callable[[Saved], object] = lambda _saved: None,
) -> list[str]:
    """Saves join those that are there, as the latest. Other files in the way are set aside."""
    unpacked = _unpack(file, check)
    files = {
        n: d for n, d in unpacked.files.items() if with_notebooks or not n.startswith(NOTEBOOKS)
    }
    attic = next(p for n in count(1) if not (p := home.folder / f"before-restore-{n}").exists())
    try:
        for name in SHELVES:
            saves = [data for key, data in files.items() if key.startswith(f"{name}/")]
            _shelve(_shelf(home, name), saves)
        loose = {n: data for n, data in files.items() if n.partition("/")[0] not in SHELVES}
        _place(home, loose, attic)
    except OSError as error:
        raise SaveError(
            f"Could not restore all of it ({error.strerror}). Nothing is lost; try again."
        ) from error
    lines = [f"Restored {counted(len(files), 'file')}. Open each page again to go on from there."]
    lines += [f"The files that were in the way are kept in {attic.name}."] * attic.exists()
    return lines + unpacked.damaged


def _shelve(shelf: Shelf[Saved], saves: list[bytes]) -> None:
    present = [shelf.path(slot.number).read_bytes() for slot in shelf.slots()]
    new = [data for data in saves[:-1] if data not in present]
    if saves and (new or present[:1] != saves[-1:]):
        new.append(saves[-1])
    highest = max((slot.number for slot in shelf.slots()), default=0)
    for number, data in enumerate(new, highest + 1):
        shelf.path(number).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(shelf.path(number), data)


def _place(home: Home, files: dict[str, bytes], attic: Path) -> None:
    """Content files overlay each other, so those that the work does not have are in the way too."""
    has_content = any(name.startswith(f"{CONTENT}/") for name in files)
    for path in list(_files_of(home)):
        name = path.relative_to(home.folder).as_posix()
        is_stray = has_content and name.startswith(f"{CONTENT}/") and name not in files
        if is_stray or (name in files and files[name] != path.read_bytes()):
            (attic / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, attic / name)
    for name, data in files.items():
        if not (path := home.folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
