"""A town as a folder of ordinary files."""

import secrets
import shutil
from pathlib import Path

from labkit.core.errors import InputError, LabError
from labkit.importing.files import File
from labkit.storage.atomic import write_atomically
from labkit.town.files.contents import SETTINGS, files_of, place_in
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.osm import MAX_MAP_BYTES
from labkit.town.place import Place


def require_free(folder: Path) -> None:
    if (folder / SETTINGS).exists():
        raise LabError(f"{folder} already holds a town. Choose another folder, or remove that one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabError(f"{folder} is there already, and is not an empty folder. Choose another.")


def write_folder(place: Place, folder: Path) -> None:
    """Into a hidden folder first, so that a failure leaves no part of a town behind."""
    require_free(folder)
    files, is_there = files_of(place), folder.exists()
    draft = (folder if is_there else folder.parent) / f".{secrets.token_hex(8)}.town"
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            write_atomically(draft / name, data)
        if is_there:
            for name in files:
                (draft / name).rename(folder / name)
        else:
            draft.rename(folder)
    except OSError as error:
        raise LabError(f"Could not write {folder} ({error.strerror}).") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def read_folder(folder: Path, encoding: str | None = None) -> Place:
    def find(name: str) -> File | None:
        most = 10 * MAX_MAP_BYTES if name.endswith(".parquet") else MAX_BYTES
        return File.read(folder / name, max_bytes=most) if (folder / name).exists() else None

    if not (folder / SETTINGS).is_file():
        how = "Make one with `labkit town import MAP --out FOLDER`, or name `example`."
        raise InputError(str(folder), f"is not a town's folder, which has a {SETTINGS}. {how}")
    return place_in(find, str(folder), encoding)
