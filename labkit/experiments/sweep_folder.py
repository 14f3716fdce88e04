"""A sweep on disk: its manifest, and which Parquet file holds which runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout
from pydantic import JsonValue

from labkit.core.errors import LabError
from labkit.core.fields import Text
from labkit.core.saves import Saved, SaveFile
from labkit.experiments.plan import Plan

MANIFEST = "sweep.json"
CHUNK_ROWS = 1_000
WORST_OFF = "worst_off"
UNREADABLE = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
IN_THE_ORIGINAL = "in the original arm, "


class SavedSweep(Saved):
    """What a folder's chunks belong to. ``base`` is the original arm, where it can be stored."""

    FORMAT = "labkit.sweep"
    VERSION = 1

    plan: Plan
    designs: tuple[dict[str, JsonValue], ...]
    measures: tuple[Text, ...]
    base: JsonValue
    fingerprint: Text


@contextmanager
def claim(folder: Path, saved: SavedSweep) -> Iterator[None]:
    """Take a folder for one coordinator, if it is new or holds this very sweep."""
    file, lock = SaveFile(folder / MANIFEST, SavedSweep), FileLock(folder / ".sweep.lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise LabError(
            f"Another sweep is writing to {folder}. Wait, or choose another --out."
        ) from None
    except OSError as error:
        raise LabError(f"Cannot write to {folder} ({error.strerror}).") from error
    try:
        known = file.read().fingerprint if file.path.exists() else None
        if known != saved.fingerprint and (known or any(folder.glob("*.parquet"))):
            raise LabError(
                f"{folder} holds results of another plan, model or content. "
                "They are untouched; choose another --out."
            )
        file.write(saved)
        yield
    finally:
        lock.release()


def chunk_files(plan: Plan, designs: int, folder: Path) -> dict[Path, range]:
    """Which runs each file holds. It depends on the plan alone, never on the workers."""
    step = max(1, min(CHUNK_ROWS // designs, plan.runs // 16))
    return {
        folder / f"runs-{start:08}.parquet": range(start, min(start + step, plan.runs))
        for start in range(0, plan.runs, step)
    }


def is_whole(path: Path, rows: int) -> bool:
    with suppress(*UNREADABLE):
        return pl.read_parquet(path, glob=False).height == rows
    return False


def read_manifest(folder: Path) -> SavedSweep:
    if not os.path.exists(folder / MANIFEST):  # noqa: PTH110 (this one never raises)
        raise LabError(f"{folder} holds no sweep. Give the folder that followed --out.")
    return SaveFile(folder / MANIFEST, SavedSweep).read()
