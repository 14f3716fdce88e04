"""All of one person's work as one zip file, and back again without losing what is there."""

import io
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from labkit.balance import files as tuned_files
from labkit.balance.draft import SavedBench
from labkit.core.errors import InputError, LabError, SaveError, quote
from labkit.core.fields import Text
from labkit.core.units import counted
from labkit.evening.definitions.library import SavedPacks
from labkit.evening.files.saves import SavedGame
from labkit.exploring.saves import SavedExplorations
from labkit.importing.archives import MAX_ENTRIES, MAX_UNPACKED_BYTES, is_zip, open_zip
from labkit.importing.documents import MEBIBYTE, size_text
from labkit.importing.files import File, PathLike, content_path
from labkit.planning.saves import KEY, TOWNS, SavedPlanning
from labkit.presence.quiet import QuietHours
from labkit.storage.atomic import write_atomically
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home
from labkit.storage.saves import Saved, SaveFile
from labkit.workshop.definitions.content import Content
from labkit.workshop.files.folder import PROMISES, files_in
from labkit.workshop.files.saves import SavedWorkshop

MANIFEST, MAX_BYTES = "work.json", 64 * MEBIBYTE
AUTOSAVED: dict[str, type[Saved]] = {
    "evening": SavedGame,
    "workshop": SavedWorkshop,
    "bench": SavedBench,
    "explorer": SavedExplorations,
    "town": SavedPlanning,
}
SINGLES: dict[str, type[Saved]] = {"packs.json": SavedPacks, "quiet-hours.json": QuietHours}
CONTENT, NOTEBOOKS = "content", "notebooks"
NOT_IN_USE = "from-home"  # the home's own content, while another folder is played
_STEP = r"[^/\\:\x00-\x1f.][^/\\:\x00-\x1f]{0,199}"
_OWN_FILE = re.compile(rf"({CONTENT}|{NOTEBOOKS})(/{_STEP}){{1,16}}|{TOWNS}/{KEY}\.zip")


class SavedWork(Saved):
    FORMAT = "labkit.work"

    files: tuple[Text, ...]  # of each folder of autosaves, the current save comes last


def _autosaves(home: Home, name: str) -> Autosaves[Saved]:
    return Autosaves(home.folder / name, name, AUTOSAVED[name])


def _content_in_use(home: Home, content: PathLike | None) -> Path:
    own = home.folder / CONTENT
    found = own if content is None else content_path(content)
    return own if found.resolve() == own.resolve() else found


def _walk(top: Path, prefix: str) -> dict[str, Path]:
    found = {}
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(each for each in inner if not each.startswith((".", "__pycache__")))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if path.is_file():
                found[f"{prefix}/{path.relative_to(top).as_posix()}"] = path
    return found


def _content_files(home: Home, folder: Path) -> dict[str, Path]:
    """A folder outside the home may be a whole project, of which only the content is ours."""
    if folder == home.folder / CONTENT:
        return _walk(folder, CONTENT)
    paths = [path for path in (*files_in(folder), folder / PROMISES) if path.is_file()]
    return {f"{CONTENT}/{path.relative_to(folder).as_posix()}": path for path in paths}


def _files_of(home: Home, folder: Path) -> dict[str, Path | bytes]:
    """The files to back up, by their names in the zip. The content in use goes in ``content/``."""
    found: dict[str, Path | bytes] = {}
    for name in AUTOSAVED:
        autosaves = _autosaves(home, name)
        paths = (autosaves.path(slot.number) for slot in reversed(autosaves.slots()))
        found |= {f"{name}/{path.name}": path for path in paths}
    found |= {name: path for name in SINGLES if (path := home.folder / name).is_file()}
    found |= {n: p for n, p in _walk(home.folder / TOWNS, TOWNS).items() if _OWN_FILE.fullmatch(n)}
    if folder.is_file():
        parts = tuned_files.folder_files(Content.shipped(), Content.load(folder))
        found |= {f"{CONTENT}/{name}": data for name, data in parts.items()}
    else:
        found |= _content_files(home, folder)
    if folder != home.folder / CONTENT:
        for earlier in sorted([*folder.glob("before-[0-9]*"), folder / NOT_IN_USE]):
            found |= _walk(earlier, f"{CONTENT}/{earlier.name}")
        found |= _walk(home.folder / CONTENT, f"{CONTENT}/{NOT_IN_USE}")
    return found | _walk(home.folder / NOTEBOOKS, NOTEBOOKS)


def pack(home: Home, content: PathLike | None = None) -> File:
    """``content`` is the folder or the file that is played, if that is not the home's own."""
    files = _files_of(home, _content_in_use(home, content))
    too_much = LabError(
        f"That is more than one file can hold ({MAX_ENTRIES - 1:,} files, {size_text(MAX_BYTES)} "
        "packed). Download the largest files among your notebooks and towns apart, and delete them."
    )
    data = io.BytesIO()
    try:
        sizes = (each.stat().st_size for each in files.values() if isinstance(each, Path))
        if len(files) >= MAX_ENTRIES or sum(sizes) > MAX_UNPACKED_BYTES - MEBIBYTE:
            raise too_much
        with ZipFile(data, "w", ZIP_DEFLATED) as archive:
            for name, each in files.items():
                if name.startswith((CONTENT, NOTEBOOKS)) and not _OWN_FILE.fullmatch(name):
                    raise LabError(f"{quote(name)} has a name that some systems refuse. Rename it.")
                archive.writestr(name, each.read_bytes() if isinstance(each, Path) else each)
            archive.writestr(MANIFEST, SavedWork(files=tuple(files)).to_json())
    except OSError as error:
        raise LabError(f"{error.filename} cannot be read ({error.strerror}).") from error
    if data.tell() > MAX_BYTES:
        raise too_much
    return File("labkit-work.zip", data.getvalue())


@dataclass(frozen=True, slots=True)
class _Unpacked:
    files: dict[str, bytes]
    damaged: list[str]


def _kind_of(name: str) -> type[Saved] | None:
    numbered = re.fullmatch(r"(\w+)/\1-\d{1,9}\.json", name)
    return AUTOSAVED.get(numbered[1]) if numbered else SINGLES.get(name)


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
    content: PathLike | None = None,
    *,
    with_notebooks: bool = True,
    check: Callable[[Saved], object] = lambda _saved: None,
) -> list[str]:
    """Add a backup's saves as the latest ones. Files that it would replace are set aside."""
    unpacked = _unpack(file, check)
    files = {
        n: d for n, d in unpacked.files.items() if with_notebooks or not n.startswith(NOTEBOOKS)
    }
    folder, remarks = _content_in_use(home, content), unpacked.damaged
    if not tuned_files.is_writable(folder):
        played, folder = folder, home.folder / CONTENT
        if any(name.startswith(f"{CONTENT}/") for name in files):
            remarks.append(f"Your content is in {folder}. Play it without --content {played}.")
    set_aside = next(p for n in count(1) if not (p := home.folder / f"before-restore-{n}").exists())
    try:
        for name in AUTOSAVED:
            if saves := [data for key, data in files.items() if key.startswith(f"{name}/")]:
                _autosaves(home, name).add(saves)
        loose = {n: data for n, data in files.items() if n.partition("/")[0] not in AUTOSAVED}
        _place(home, folder, loose, set_aside)
    except OSError as error:
        raise SaveError(
            f"Could not restore all of it ({error.strerror}). Nothing is lost; try again."
        ) from error
    lines = [f"Restored {counted(len(files), 'file')}. Open each page again to go on from there."]
    lines += [f"The files that were in the way are kept in {set_aside.name}."] * set_aside.exists()
    return lines + remarks


def _place(home: Home, folder: Path, files: dict[str, bytes], set_aside: Path) -> None:
    """Write the files, after moving any that they would replace to ``set_aside``.

    Content files overlay each other, so those that the backup does not have are moved as well.
    """
    inside = f"{CONTENT}/"
    paths = {
        name: folder / name.removeprefix(inside) if name.startswith(inside) else home.folder / name
        for name in files
    }
    strays = _content_files(home, folder) if any(n.startswith(inside) for n in files) else {}
    for name, path in (strays | paths).items():
        if path.is_file() and files.get(name) != path.read_bytes():
            (set_aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, set_aside / name)
    for name, path in paths.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, files[name])
