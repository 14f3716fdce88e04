"""One evening, played a few minutes at a time."""

import warnings
from numbers import Integral
from pathlib import Path
from typing import Self

import polars as pl

from labkit.core.errors import LabError, quote
from labkit.core.units import clock
from labkit.evening.definitions.content import DEFAULT_SCENARIO, Content
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import END
from labkit.evening.definitions.roster import Roster
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.setup import prepare
from labkit.evening.files.saves import SavedTrial
from labkit.evening.report import frames
from labkit.evening.rules.run import Run
from labkit.evening.rules.version import RULES
from labkit.importing.files import PathLike, as_path
from labkit.storage.saves import SaveFile


class Trial:
    """A design, built and paid for, with the clock at 16:00. The frames hold the evening so far."""

    def __init__(
        self,
        design: Design,
        *,
        scenario: str | Scenario = DEFAULT_SCENARIO,
        residents: Roster | None = None,
        seed: int = 0,
        content: Content | None = None,
    ) -> None:
        setup = prepare(design, scenario=scenario, residents=residents, seed=seed, content=content)
        self._run = Run(setup)
        self._files: dict[Path, SaveFile[SavedTrial]] = {}

    @property
    def minute(self) -> int:
        """Minutes after midnight."""
        return self._run.evening.now

    @property
    def finished(self) -> bool:
        return self.minute == END

    def advance(self, minutes: int) -> None:
        """Advance the clock by this many minutes. It stops at 22:00."""
        if isinstance(minutes, bool) or not isinstance(minutes, Integral) or minutes < 0:
            raise LabError(
                f"Advance by a whole number of minutes, 0 or more, not {quote(minutes)}."
            )
        self._run.seek(self.minute + int(minutes))

    @property
    def totals(self) -> pl.DataFrame:
        return frames.totals_frame(self._run.totals)

    @property
    def residents(self) -> pl.DataFrame:
        return frames.residents_frame(self._run.outcomes)

    @property
    def events(self) -> pl.DataFrame:
        return frames.events_frame(self._run.evening)

    @property
    def ledger(self) -> pl.DataFrame:
        return frames.ledger_frame(self._run.evening)

    @property
    def timelines(self) -> pl.DataFrame:
        return frames.timelines_frame(self._run.evening)

    def save(self, path: PathLike) -> None:
        """Store the trial, keeping the save that it replaces as ``<path>.bak``."""
        file = _file_at(path)
        saved = SavedTrial(rules=RULES.version, setup=self._run.setup, minute=self.minute)
        self._files.setdefault(file.path, file).write(saved, replace_unseen=True)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved trial, with the definitions that it started with."""
        file = _file_at(path)
        saved = file.read()
        if notice := RULES.notice(str(path), saved.rules):
            warnings.warn(notice, stacklevel=2)
        setup = saved.setup
        trial = cls(setup.design, scenario=setup.scenario, residents=setup.roster, seed=setup.seed)
        trial._run = Run(setup, saved.minute)
        trial._files[file.path] = file
        return trial

    def __repr__(self) -> str:
        totals = self._run.totals
        return (
            f"{self._run.setup.title}, at {clock(self.minute)}: {totals.fed} of "
            f"{totals.residents} fed, {totals.reached} with their evening so far."
        )


def _file_at(path: PathLike) -> SaveFile[SavedTrial]:
    return SaveFile(as_path(path).resolve(), SavedTrial)
