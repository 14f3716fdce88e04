"""Playing a trial beside the original evening, and keeping a report of each finished trial."""

from weakref import WeakKeyDictionary

from labkit.evening.definitions.hours import END, START
from labkit.evening.definitions.setup import Setup
from labkit.evening.files.saves import MAX_REPORTS, Report, SavedGame
from labkit.evening.recording import Recording
from labkit.evening.rules.run import Run
from labkit.evening.rules.version import RULES


class Playback:
    def __init__(self, saved: SavedGame) -> None:
        self.original = Run(saved.setup.original(), saved.minute)
        self.trial = Run(saved.setup, saved.minute) if saved.on_trial else None
        self.reports = saved.reports
        self._recordings = WeakKeyDictionary[Run, Recording]()

    @property
    def shown(self) -> Run:
        """The trial, or before there is one, the original arrangement."""
        return self.trial or self.original

    def recording_of(self, run: Run) -> Recording:
        """The whole of the original or of the trial, wherever their clock stands."""
        if run not in self._recordings:
            self._recordings[run] = Recording(run.setup)
        return self._recordings[run]

    def restart(self, setup: Setup, *, on_trial: bool) -> None:
        """Go back to 16:00, using the random draws of this setup's run."""
        if setup.run != self.original.setup.run:
            self.original = Run(setup.original())
        self.original.seek(START)
        self.trial = Run(setup) if on_trial else None

    def seek(self, minute: int) -> None:
        """Move both evenings to the same minute. A trial that reaches 22:00 is reported."""
        self.original.seek(minute)
        if self.trial:
            self.trial.seek(minute)
            if self.trial.evening.now == END:
                self._report(self.trial.setup)

    def _report(self, setup: Setup) -> None:
        if [(each.design, each.run) for each in self.reports[-1:]] != [(setup.design, setup.run)]:
            number = max((report.number for report in self.reports), default=0) + 1
            new = Report(number=number, design=setup.design, run=setup.run, rules=RULES.version)
            self.reports = (*self.reports, new)[-MAX_REPORTS:]
