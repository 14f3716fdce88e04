"""A town's folder as one zip file."""

import io
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from labkit.core.errors import InputError
from labkit.importing.archives import is_zip, open_zip
from labkit.importing.files import File
from labkit.town.files.contents import SETTINGS, files_of, place_in
from labkit.town.map.osm import MAX_MAP_BYTES
from labkit.town.place import Place


def as_zip(place: Place) -> bytes:
    """Its entries have no dates, so the same town always gives the same bytes."""
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for name, contents in files_of(place).items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, contents, ZIP_DEFLATED)
    return data.getvalue()


def read_zip(file: File, encoding: str | None = None) -> Place:
    """The files may be inside a folder, as they are when a person zips one."""
    how = f"A town's zip holds one {SETTINGS}, with the other files of its folder."
    if not is_zip(file.data):
        raise InputError(file.name, f"is not a zip file. {how}")
    with open_zip(file.data, file.name, max_unpacked=2 * MAX_MAP_BYTES) as archive:
        paths = {PurePosixPath(name): name for name in archive.namelist()}
        folders = [each.parent for each in paths if each.name == SETTINGS]
        if len(folders) != 1:
            raise InputError(file.name, f"is not a town. {how}")
        files = {
            path.name: File(f"{file.name}/{path.name}", archive.read(name))
            for path, name in paths.items()
            if path.parent == folders[0]
        }
    return place_in(files.get, file.name, encoding)
