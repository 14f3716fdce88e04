"""Open zip files within limits. Nothing is ever extracted."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from labkit.core.errors import InputError
from labkit.importing.documents import MEBIBYTE, size_text

MAX_ENTRIES = 2_048
MAX_UNPACKED_BYTES = 128 * MEBIBYTE

_ENTRY_MARK = b"PK\x01\x02"


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


@contextmanager
def open_zip(
    data: bytes, source: str, *, max_unpacked: int = MAX_UNPACKED_BYTES
) -> Iterator[ZipFile]:
    too_many = InputError(source, f"has more entries than the limit of {MAX_ENTRIES:,}.")
    # A rough count first, because merely opening a zip builds an object for every entry.
    if data.count(_ENTRY_MARK) > 8 * MAX_ENTRIES:
        raise too_many
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ENTRIES:
                raise too_many
            if sum(entry.file_size for entry in entries) > max_unpacked:
                raise InputError(
                    source, f"unpacks to more than the limit of {size_text(max_unpacked)}."
                )
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(source, "is protected by a password. Save it without one.")
            # Python cannot limit the unpacked size for other compression methods.
            if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
                raise InputError(source, "uses an unusual compression. Make an ordinary zip of it.")
            yield archive
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise InputError(source, "is a damaged or incomplete zip file. Get it again.") from error
