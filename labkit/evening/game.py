"""The loop: build a design, try it beside the original, keep the report, try another."""

from labkit.core.errors import LabError
from labkit.core.home import Home
from labkit.core.shelf import Shelf
from labkit.evening.budget import require_affordable
from labkit.evening.content import DEFAULT_SCENARIO, Content
from labkit.evening.design import Design
from labkit.evening.hours import END, START
from labkit.evening.run import Run
from labkit.evening.saved import MOST_REPORTS, Report, SavedGame
from labkit.evening.scenario import Scenario
from labkit.evening.setup import Setup, define


class Game:
    """One person's play. A method that raises has changed nothing."""

    def __init__(self, home: Home, content: Content) -> None:
        self.content = content
        self.shelf = Shelf(home.folder / "evening", "evening", SavedGame)
        saved, self.notice = self.shelf.resume()
        self._restore(saved or self._fresh(content.scenario(DEFAULT_SCENARIO)))

    def _fresh(self, scenario: Scenario) -> SavedGame:
        setup = Setup(design=Design(), scenario=scenario, roster=self.content.roster)
        return SavedGame(setup=setup, on_trial=False, minute=START, reports=())

    def _restore(self, saved: SavedGame) -> None:
        self.setup = saved.setup
        self.original = Run(saved.setup.original(), saved.minute)
        self.trial = Run(saved.setup, saved.minute) if saved.on_trial else None
        self.reports = saved.reports
        self.undone: list[Setup] = []
        self.done: list[Setup] = []
        self._stored = saved

    @property
    def design(self) -> Design:
        return self.setup.design

    @property
    def minute(self) -> int:
        return self.original.evening.now

    @property
    def shown(self) -> Run:
        """The trial, or before there is one, the original arrangement."""
        return self.trial or self.original

    def edit(self, design: Design) -> None:
        """Put a design on the table, if it can be built and paid for. Nothing is spent."""
        self._require_no_trial()
        setup = self.setup.replace(design=define(design, self.content))
        require_affordable(setup)
        if setup != self.setup:
            self.done.append(self.setup)
            self.undone.clear()
            self.setup = setup

    def undo(self) -> None:
        self._step_through(self.done, self.undone)

    def redo(self) -> None:
        self._step_through(self.undone, self.done)

    def _step_through(self, source: list[Setup], target: list[Setup]) -> None:
        self._require_no_trial()
        if source:
            target.append(self.setup)
            self.setup = source.pop()

    def _require_no_trial(self) -> None:
        if self.trial:
            raise LabError("This design is on trial. Choose “Try another idea” to change it.")

    def start_trial(self) -> None:
        self.trial = Run(self.setup)
        self.original.seek(START)

    def seek(self, minute: int) -> None:
        """Move both evenings to the same minute. A trial that reaches 22:00 is reported."""
        self.original.seek(minute)
        if self.trial:
            self.trial.seek(minute)
            is_reported = self.reports and self.reports[-1].setup == self.setup
            if self.minute == END and not is_reported:
                number = max((report.number for report in self.reports), default=0) + 1
                report = Report(number=number, setup=self.setup)
                self.reports = (*self.reports, report)[-MOST_REPORTS:]

    def try_another(self) -> None:
        """Back to 16:00 with the same people and funds, keeping the design and the reports."""
        self.trial = None
        self.original.seek(START)

    def start_fresh(self, scenario: Scenario) -> None:
        """Start over in a new save. The old one is brought up to date first, and stays."""
        fresh = self._fresh(scenario)
        self.save()
        self.shelf.start_anew(fresh)
        self._restore(fresh)

    def reopen(self, number: int) -> None:
        """Go on with another save on the shelf."""
        self.save()
        self._restore(self.shelf.open(number))
        self.shelf.touch()

    def save(self) -> None:
        """Store whatever has changed. Merely looking writes nothing."""
        saved = SavedGame(
            setup=self.setup, on_trial=bool(self.trial), minute=self.minute, reports=self.reports
        )
        if saved != self._stored:
            self.notice = self.shelf.write(saved) or self.notice
            self._stored = saved
