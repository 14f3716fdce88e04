"""Autosaves: numbered files in a folder, of which the last one written is the current one.

Whenever a write would lose something (another window's work, a damaged or newer save, the game
before a fresh start), the writer moves on to a new number and the old file stays as a backup.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Generic

from labkit.core.atomic import stamp
from labkit.core.errors import SaveError
from labkit.core.saves import Contents, ProtectedSaveError, SaveFile


@dataclass(frozen=True, slots=True)
class Slot:
    number: int
    written: datetime


class Shelf(Generic[Contents]):
    """One writer's view of a folder of autosaves."""

    def __init__(self, folder: Path, stem: str, kind: type[Contents]) -> None:
        self._folder, self._stem, self._kind = folder, stem, kind
        self._file: SaveFile[Contents] | None = None
        self.number: int | None = None

    def slots(self) -> list[Slot]:
        """Every save on the shelf, the latest first."""
        found = []
        with suppress(OSError):
            for path in self._folder.glob(f"{self._stem}-*.json"):
                number = path.stem.removeprefix(f"{self._stem}-")
                if number.isdecimal() and path == self.path(int(number)) and path.is_file():
                    written = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
                    found.append(Slot(int(number), written))
        return sorted(found, key=lambda slot: (slot.written, slot.number), reverse=True)

    @property
    def is_overtaken(self) -> bool:
        """Has another writer saved since this one last did?"""
        latest = next((slot.number for slot in self.slots()), None)
        return self._file is not None and (latest != self.number or self._file.has_changed)

    def path(self, number: int) -> Path:
        return self._folder / f"{self._stem}-{number}.json"

    def resume(self) -> tuple[Contents | None, str | None]:
        """Read the latest save, or else the last good one and a notice that says why."""
        problem = None
        for slot in self.slots():
            try:
                contents = self.open(slot.number)
            except SaveError as error:
                problem = problem or str(error.__cause__)
                try:
                    spare = SaveFile(self.path(slot.number), self._kind).last_good
                    contents = SaveFile(spare, self._kind).read()
                except SaveError:
                    continue
            return contents, problem and f"{problem} It is kept. This is the last good save."
        return None, problem and f"{problem} It is kept, and this is a fresh start."

    def open(self, number: int) -> Contents:
        """Read one save and write to it from now on."""
        file = SaveFile(self.path(number), self._kind)
        contents = file.read()
        self._file, self.number = file, number
        return contents

    def follow(self) -> Contents | None:
        """What another writer has put in this one's file, or in the next, if it is sound."""
        if self._file is None or self.number is None:
            return None
        with suppress(SaveError):
            if self.path(self.number + 1).exists():
                return self.open(self.number + 1)
        with suppress(SaveError):
            return self._file.read() if self._file.has_changed else None
        return None

    def let_go(self) -> None:
        """Leave the present file as it is: the next write goes to a new one."""
        self._file, self.number = None, None

    def touch(self) -> None:
        """Make this writer's save the current one, without changing what it holds."""
        if self._file:
            with suppress(OSError):
                stamp(self._file.path)

    def write(self, contents: Contents) -> str | None:
        """Autosave. Returns a notice if that had to go to a new file."""
        if self._file is None:
            self.start_anew(contents)
            return None
        try:
            self._file.write(contents)
        except ProtectedSaveError:
            self.start_anew(contents)
            return (
                "Another window changed the same save, or it was damaged, so this one now has a "
                f"save of its own, number {self.number}. Both are kept."
            )
        return None

    def start_anew(self, contents: Contents) -> None:
        """Write to a number that nobody has used, leaving the other files as they are."""
        highest = max((slot.number for slot in self.slots()), default=0)
        for number in count(highest + 1):
            file = SaveFile(self.path(number), self._kind)
            with suppress(ProtectedSaveError):  # another window took the number first
                file.write(contents)
                self._file, self.number = file, number
                return
