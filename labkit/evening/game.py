"""The loop: build a design, try it beside the original, keep the report, try another."""

from labkit.core.errors import LabError
from labkit.evening.definitions.content import DEFAULT_SCENARIO, Content
from labkit.evening.definitions.design import Design, DesignError
from labkit.evening.definitions.hours import END, START
from labkit.evening.definitions.ideas import fit
from labkit.evening.definitions.pack import PROTOTYPE
from labkit.evening.definitions.roster import Roster
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup, define, require_affordable
from labkit.evening.files.migration import Migration, fingerprints, plan_migration
from labkit.evening.files.saves import MAX_HISTORY, MAX_REPORTS, Report, SavedGame
from labkit.evening.rules.run import Run
from labkit.evening.rules.version import RULES
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home


class Game:
    """One person's play. A method that raises has changed nothing."""

    def __init__(self, home: Home, content: Content) -> None:
        self.content = content
        self.prototype: Service | None = None
        self.autosaves = Autosaves(home.folder / "evening", "evening", SavedGame)
        self.left_save: int | None = None  # where the change that the notice tells of began
        saved, self.notice = self.autosaves.resume()
        scenario = content.scenario(DEFAULT_SCENARIO)
        self._restore(
            saved or self._fresh(Setup(design=Design(), scenario=scenario, roster=content.roster))
        )

    def _fresh(self, setup: Setup) -> SavedGame:
        return SavedGame(
            rules=RULES.version,
            setup=setup,
            on_trial=False,
            minute=START,
            reports=(),
            prototype=self.prototype,
            packs=fingerprints(self.content),
        )

    def _restore(self, saved: SavedGame) -> None:
        self.setup, self.reports, self.prototype = saved.setup, saved.reports, saved.prototype
        self.original = Run(saved.setup.original(), saved.minute)
        self.trial = Run(saved.setup, saved.minute) if saved.on_trial else None
        self.draft = saved.draft
        self.done = list(saved.history)
        self.undone: list[Design] = []
        self._stored, self.left_save = saved, None
        notices = (self.notice, RULES.notice("This evening", saved.rules))
        self.notice = " ".join(filter(None, notices)) or None
        if self.migration:
            self.autosaves.let_go()  # a save made with other packs is never overwritten

    def _snapshot(self) -> SavedGame:
        return self._stored.replace(
            setup=self.setup,
            on_trial=bool(self.trial),
            minute=self.minute,
            reports=self.reports,
            prototype=self.prototype,
            draft=self.draft,
            history=self.done[-MAX_HISTORY:],
        )

    @property
    def design(self) -> Design:
        return self.setup.design

    @property
    def minute(self) -> int:
        return self.original.evening.now

    @property
    def neighbourhood(self) -> Setup:
        """The place and its people as authored, with no design and no run's luck."""
        setup = self.original.setup
        return setup if setup.run is None else setup.replace(run=None)

    @property
    def shown(self) -> Run:
        """The trial, or before there is one, the original arrangement."""
        return self.trial or self.original

    @property
    def services(self) -> dict[str, Service]:
        """Everything that can be placed."""
        return self.content.services | ({PROTOTYPE: self.prototype} if self.prototype else {})

    # Designing

    def _with(self, design: Design) -> Setup:
        setup = self.setup.replace(design=define(design, self.content))
        require_affordable(setup)
        return setup

    def edit(self, design: Design) -> None:
        """Put a design on the table, if it can be built and paid for. Nothing is spent."""
        self._require_no_trial()
        setup = self._with(design)
        if setup.design != self.design:
            self.done.append(self.design)
            self.undone.clear()
            self.setup = setup

    def undo(self) -> None:
        self._step_through(self.done, self.undone)

    def redo(self) -> None:
        self._step_through(self.undone, self.done)

    def _step_through(self, source: list[Design], target: list[Design]) -> None:
        self._require_no_trial()
        if source:
            setup = self._with(source[-1])
            target.append(self.design)
            source.pop()
            self.setup = setup
            self._follow_prototype()

    def _require_no_trial(self) -> None:
        if self.trial:
            raise LabError("This design is on trial. Choose “Try another idea” to change it.")

    def set_prototype(self, service: Service) -> None:
        """Keep a prototype. A design that holds it follows; a running trial does not."""
        self.prototype = service.replace(id=PROTOTYPE)
        if not self.trial:
            self._follow_prototype()

    def replace_prototype(self, service: Service) -> None:
        """Start from another service. An edited prototype stays behind, in the save before."""
        old, new = self.prototype, service.replace(id=PROTOTYPE)
        unedited = [new, *(each.replace(id=PROTOTYPE) for each in self.content.services.values())]
        if old and old not in unedited:
            notice = f"The prototype is now {new.name}. Your edited one is kept in the save before."
            self._move_to(self._snapshot(), notice)
        self.set_prototype(new)

    def _follow_prototype(self) -> None:
        for room, service in self.setup.definitions.items():
            if service.id == PROTOTYPE and self.prototype:
                try:
                    self.setup = self._with(self.design.redefine(room, self.prototype))
                except DesignError as error:
                    self.setup = self._with(self.design.clear(room))
                    self.notice = f"The prototype was taken out of room {room}. {error}"

    # Trying

    def start_trial(self, design: Design | None = None, *, run: int | None = None) -> None:
        """Try the design on the table or another in its place, as authored or as one of many."""
        if design is not None:
            self._with(design)
            self.trial = None
            self.edit(design)
        self._rewind(run)
        self.trial = Run(self.setup)

    def _rewind(self, run: int | None) -> None:
        if run != self.setup.run:
            self.setup = self.setup.replace(run=run)
            self.original = Run(self.setup.original())
        self.original.seek(START)

    def seek(self, minute: int) -> None:
        """Move both evenings to the same minute. A trial that reaches 22:00 is reported."""
        self.original.seek(minute)
        if self.trial:
            self.trial.seek(minute)
            if self.minute == END:
                self._report()

    def _report(self) -> None:
        tried = [(each.design, each.run) for each in self.reports[-1:]]
        if tried != [(self.design, self.setup.run)]:
            number = max((report.number for report in self.reports), default=0) + 1
            new = Report(number=number, design=self.design, run=self.setup.run, rules=RULES.version)
            self.reports = (*self.reports, new)[-MAX_REPORTS:]

    def try_another(self) -> None:
        """Back to 16:00 with the same people and funds, keeping the design and the reports."""
        self.trial = None
        self._rewind(None)
        self._follow_prototype()

    # Saving

    def start_fresh(
        self, scenario: Scenario, roster: Roster, *, design: Design | None = None, seed: int = 0
    ) -> None:
        """Start over in a new save, with as much of ``design`` as fits. The old save stays."""
        place = Setup(design=Design(), scenario=scenario, roster=roster, seed=seed)
        setup, changes = fit(design or Design(), place)
        fresh = self._fresh(setup)
        if design == self.design:  # its services still come from the packs that they came from
            fresh = fresh.replace(packs=self._stored.packs)
        self._move_to(fresh, " ".join(changes))

    def take_up(self, setup: Setup, prototype: Service | None, notice: str = "") -> None:
        """Somebody's design, in a new save, unless it is the very one on the table."""
        if (setup, prototype) != (self.setup, self.prototype):
            on_trial = setup.run is not None
            saved = self._fresh(setup).replace(prototype=prototype, on_trial=on_trial)
            self._move_to(saved, notice)

    def _move_to(self, saved: SavedGame, notice: str = "") -> None:
        """Go on in a new save. With a notice of what that changed, ``go_back`` is offered."""
        self.save()
        if notice and self.autosaves.number is None:
            self.autosaves.start_anew(self._snapshot())
        left, saved = self.autosaves.number, saved.replace(rules=RULES.version)
        self.autosaves.start_anew(saved)
        self.notice = notice
        self._restore(saved)
        self.left_save = left if notice else None

    def go_back(self) -> None:
        """Undo the change that the notice tells of."""
        if self.left_save is not None:
            self.reopen(self.left_save)

    def dismiss_notice(self) -> None:
        self.notice = self.left_save = None

    def reopen(self, number: int) -> None:
        """Go on with another save on the shelf."""
        self.save()
        saved = self.autosaves.reopen(number)
        self.dismiss_notice()
        self._restore(saved)

    def save(self) -> None:
        """Store whatever has changed. Merely looking writes nothing."""
        if (saved := self._snapshot()) != self._stored:
            saved = saved.replace(rules=RULES.version)
            self.notice = self.autosaves.write(saved) or self.notice
            self._stored = saved

    # Packs

    @property
    def migration(self) -> Migration | None:
        """What it would take to move to the installed packs, if this save was made with others."""
        if self._stored.packs == fingerprints(self.content):
            return None
        return plan_migration(self._snapshot(), self.content)

    def use_content(self, content: Content) -> None:
        """Take up packs that were just installed or removed, at once if no placement changes."""
        self.save()
        self.content = content
        if migration := self.migration:
            self.autosaves.let_go()
            if not migration.effects:
                self.migrate()

    def migrate(self) -> None:
        """Go on with the installed packs, in a new save. The old one stays as it is."""
        if migration := self.migration:
            saved = self._snapshot().replace(
                setup=self._with(migration.design),
                packs=fingerprints(self.content),
                history=() if migration.effects else self.done[-MAX_HISTORY:],
            )
            self._move_to(
                saved.replace(on_trial=False, minute=START) if migration.effects else saved
            )
