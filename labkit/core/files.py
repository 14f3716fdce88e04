"""A file that a user brings, whether they named it or uploaded it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from labkit.core.documents import check_size, decode, read_bytes
from labkit.core.errors import InputError, LabError, quote

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    # Unlike Path.expanduser, this leaves "~nobody" alone instead of raising.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def content_path(path: PathLike) -> Path:
    """A folder of content, or one file that holds all of it."""
    if not isinstance(path, str | os.PathLike):
        raise LabError(f"content is a folder, or this system's Content, not {quote(path)}.")
    if not (found := as_path(path)).exists():
        raise InputError(str(found), "is not a folder. Start one with `labkit content init`.")
    return found


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: PathLike, *, most_bytes: int) -> "File":
        return cls(str(path), read_bytes(as_path(path), most_bytes=most_bytes))

    def text(self, *, most_bytes: int) -> str:
        check_size(len(self.data), self.name, most_bytes=most_bytes)
        return decode(self.data, self.name)
