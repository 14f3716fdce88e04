"""Write a file so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import time
from pathlib import Path

from labkit.core.errors import LabError


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside ``path``, flush, then rename."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        stamp(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_output(path: Path, data: bytes, *, overwrite: bool) -> None:
    """Write a file that a user asked for, with an error that they can act on."""
    try:
        if path.exists() and not overwrite:
            raise LabError(f"{path} is there already. Choose another name, or add --force.")
        write_atomically(path, data)
    except (OSError, ValueError) as error:
        raise LabError(f"Could not write {path} ({getattr(error, 'strerror', error)}).") from error


def stamp(path: Path) -> None:
    """Mark a file as written now. File systems use a clock too coarse to order quick writes."""
    now = time.time_ns()
    os.utime(path, ns=(now, now))
