"""A planner's work on a town, saved as they go and shared between their windows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count

from labkit.core.errors import LabError
from labkit.storage.home import Home
from labkit.storage.saved_work import SavedWork
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.settings import MAX_OUTLETS
from labkit.town.map.geometry import Point
from labkit.town.planning.draft import Draft
from labkit.town.planning.question import MAX_BUDGET_CENTS, Question
from labkit.town.planning.result import BestPlan
from labkit.town.results.comparison import runs_for
from labkit.town.rules.changes import Changes
from labkit.town.rules.version import RULES
from labkit.town.siting.result import Sites
from labkit.town.town import Town
from labkit.views.town.state import edits
from labkit.views.town.state.carrying import carried
from labkit.views.town.state.saves import (
    MAX_PINS,
    PlanRequest,
    SavedPlan,
    SavedPlanning,
    SavedSearch,
    Work,
)
from labkit.views.town.state.searches import as_saved
from labkit.views.town.state.titles import is_today
from labkit.views.town.state.towns import Packed, Towns, example
from labkit.views.town.wording import on_screen

PROPOSALS = ("proposal", "pins", "runs", "by", "report_title", "planning")
CORRECTIONS = ("outlets", "name", "currency", "assumptions")
OVERTAKEN = "Another window has just changed this town, so that was not done. Look, and try again."
RESUMED = (
    "This is the town that you last worked on. “Open {name}”, under Place, starts again from the "
    "one that labkit was given."
)
OPENED = "{name} has been opened. Your work until now is under Earlier saves."
CORRECTED = (
    "This town's files have changed, and it has been read again. Your proposals are kept. "
    "Any corrections that you made on screen are under Earlier saves."
)


def _fault_in(town: Town, proposal: Proposal) -> str | None:
    try:
        Changes.of(town, proposal)
    except LabError as error:
        return str(error)
    return None


def _fresh(packed: Packed) -> Work:
    settings = packed.town.settings
    budget = PlanRequest().question.budget_cents * settings.money_scale
    return Work(
        town=packed.key,
        notices=tuple(map(on_screen, packed.town.notices)),
        name=settings.name,
        currency=settings.currency,
        assumptions=settings.assumptions,
        planning=PlanRequest(question=Question(budget_cents=min(round(budget), MAX_BUDGET_CENTS))),
    )


def _search_inputs(work: Work) -> str:
    town = work.model_dump_json(exclude={*PROPOSALS, "name", "notices"})
    return sha256(f"{RULES.version} {town}".encode()).hexdigest()


def is_untouched(work: Work) -> bool:
    """Is this what merely opening the page saves?"""
    return work == _fresh(example())


class Planner(SavedWork[SavedPlanning, Work]):
    """``town`` has the corrections, and is None until its zip has been read and given to ``take``.

    ``offered`` is a town that was named on the command line or in a cell. It opens whenever it
    differs from the last one that was.
    """

    def __init__(self, home: Home, offered: Packed | None = None) -> None:
        super().__init__(home, "town", SavedPlanning)
        self.towns, self.offered = Towns(home), offered
        self._packed: Packed | None = None
        self._corrected: tuple[object, Town] | None = None
        with self.autosaves.locked():
            saved, self.notice = self.autosaves.resume()
            self.saved = saved or SavedPlanning(
                rules=RULES.version, step="", work=_fresh(offered or example())
            )
            self.step, self._search, self._plan = (
                self.saved.step,
                self.saved.search,
                self.saved.plan,
            )
            self._offered_key = offered.key if offered else self.saved.offered
            notices = [self.notice]
            if saved is None:
                self.open(offered or example())
                notices.append(self.notice)
            else:
                notices.append(RULES.notice("This work", saved.rules))
                notices += self._open_if_new(offered, saved) if offered else ()
            self.notice = " ".join(filter(None, notices)) or None

    def _open_if_new(self, offered: Packed, saved: SavedPlanning) -> list[str | None]:
        """Open the offered town unless it was the last one offered, and say which is on screen."""
        work, name, last = self.work, offered.town.name, saved.offered
        if work.town == offered.key and self.towns.has(offered.key):
            return []
        if last and saved.rules != RULES.version and self.towns.holds(last, offered):
            if work.town == last:
                self._go_on_with(offered, work.replace(town=offered.key))
                return [self.notice]
            last = offered.key
        if last == offered.key != work.town:
            return [RESUMED.format(name=name)]
        is_corrected = (work.town, work.name) == (last, name) and not any(
            _fault_in(offered.town, each) for each in (work.proposal, *work.pins)
        )
        self.open(offered, PROPOSALS if is_corrected else ())
        return [CORRECTED if is_corrected else OPENED.format(name=name), self.notice]

    # The town

    def runs_in(self, town: Town) -> int:
        """As many as were chosen, or else as many as the command makes for this town."""
        return runs_for(town, self.work.runs, fixed=False)

    def take(self, packed: Packed) -> None:
        self._packed = packed
        self.towns.keep_open(packed)

    @property
    def as_imported(self) -> Town | None:
        if not (self._packed and self._packed.key == self.work.town):
            self._packed = self.towns.if_open(self.work.town)
        return self._packed.town if self._packed else None

    @property
    def town(self) -> Town | None:
        work, base = self.work, self.as_imported
        if base is None:
            return None
        inputs = base, work.outlets, work.name, work.currency, work.assumptions
        if self._corrected is None or self._corrected[0] != inputs:
            shops = tuple(filter(None, ({e.id: e for e in base.shops} | work.outlets).values()))
            self._corrected = inputs, base.corrected(shops, *inputs[2:])
        return self._corrected[1]

    @property
    def open_town(self) -> Town:
        if (town := self.town) is None:
            raise LabError("No town is open.")
        return town

    def open(self, packed: Packed, keeping: Iterable[str] = ()) -> None:
        """In a save of its own, so that the work until now stays among the earlier saves.

        ``keeping`` names the fields of that work which carry over.
        """
        with self._changing():
            kept = {name: getattr(self.work, name) for name in keeping}
            self._go_on_with(packed, _fresh(packed).replace(**kept))

    def take_table(self, packed: Packed, noun: str) -> list[str]:
        """Go on in ``as_imported`` with a new table. Returns notes on the outlets that have gone.

        The table's notices replace only those of the last table of that ``noun``.
        """
        with self._changing_what_is_shown():
            old = self.as_imported or self.open_town
            work, gone = carried(self.work, old.shops, packed.town.shops)
            own = (*map(on_screen, packed.town.notices), *gone)
            stale = work.table_notices.get(noun, ())
            work = work.replace(
                town=packed.key,
                notices=(*(each for each in work.notices if each not in stale), *own),
                table_notices=work.table_notices | {noun: own},
            )
            self._go_on_with(packed, work)
        return gone

    def _go_on_with(self, packed: Packed, work: Work) -> None:
        self.take(packed)
        if work == self.work:
            self._store(work)  # it may not have been saved yet, or not with this offered town
        else:
            self._keep(work, in_a_new_save=True)
        try:
            self.towns.store(packed)
        except LabError as error:
            self.notice = str(error)

    # Saving

    @property
    def work(self) -> Work:
        return self.saved.work

    def _saved_with(self, work: Work) -> SavedPlanning:
        return SavedPlanning(
            rules=RULES.version,
            step=self.step,
            work=work,
            offered=self._offered_key,
            search=self._search_for(work),
            plan=self._plan_for(work),
        )

    def follow(self) -> bool:
        """Take up another window's work or search, but not its step. Was there any?"""
        before = self.work, self.search, self._plan_for(self.work)
        if not super().follow() or (self.work, self.saved.search, self.saved.plan) == before:
            return False
        self._search, self._plan = self.saved.search, self.saved.plan
        return True

    @contextmanager
    def _changing_what_is_shown(self) -> Iterator[None]:
        """A change names outlets by their places on screen, so it must not meet unseen work."""
        seen = self.work
        with self._changing():
            if self.work != seen:
                raise LabError(OVERTAKEN)
            yield

    def _store(self, work: Work) -> None:
        if work.town != self.work.town:
            self.autosaves.let_go()
        super()._store(work)

    def update(self, **fields: object) -> None:
        with self._changing_what_is_shown():
            self._keep(self.work.replace(**fields))

    def go_to(self, step: str) -> None:
        with self._changing():
            self.step = step
            self._store(self.work)

    def undo(self) -> None:
        with self._changing_what_is_shown():
            super().undo()

    def reopen(self, number: int) -> None:
        super().reopen(number)
        self._search, self._plan = self.saved.search, self.saved.plan
        if self.saved.offered != self._offered_key:  # or a reload would open the offered town again
            self._store(self.work)

    # The searches

    def _search_for(self, work: Work) -> SavedSearch | None:
        is_current = self._search and self._search.inputs == _search_inputs(work)
        return self._search if is_current else None

    @property
    def search(self) -> SavedSearch | None:
        """The last one that was finished, unless the town or its rules have changed since."""
        return self._search_for(self.work)

    def keep_search(self, found: Sites) -> None:
        with self._changing():
            if found.town is self.town:
                self._search = as_saved(found, _search_inputs(self.work))
                self._store(self.work)

    def _plan_for(self, work: Work) -> SavedPlan | None:
        return self._plan if self._plan and self._plan.inputs == _search_inputs(work) else None

    @property
    def plan(self) -> SavedPlan | None:
        """What the last search for a plan found, if it answers what the form now asks."""
        plan = self._plan_for(self.work)
        return plan if plan and plan.request == self.work.planning else None

    def keep_plan(self, request: PlanRequest, found: Draft | BestPlan) -> None:
        with self._changing():
            if found.town is self.town:
                self._plan = SavedPlan(
                    inputs=_search_inputs(self.work),
                    request=request,
                    proposal=found.proposal,
                    sentences=tuple(found.sentences),
                    shortlist=found.shortlist if isinstance(found, BestPlan) else None,
                )
                self._store(self.work)

    # Corrections

    def correct_outlet(self, outlet: Outlet, **terms: object) -> None:
        given = outlet.replace(**terms, source=Source.GIVEN)
        self.update(outlets=self.work.outlets | {outlet.id: given})

    def add_outlet(self, kind: str, point: Point) -> str:
        """Returns its ID."""
        taken = {*self.work.outlets, *(each.id for each in self.open_town.shops)}
        if len(self.open_town.shops) >= MAX_OUTLETS:
            raise LabError(f"The town has {MAX_OUTLETS:,} outlets, which is the limit.")
        new = next(name for number in count(1) if (name := f"added/{number}") not in taken)
        fields = {"id": new, "kind": kind, "lat": point[0], "lon": point[1], "source": Source.GIVEN}
        self.correct_outlet(Outlet.from_data(fields, source="The outlet"))
        return new

    def remove_outlet(self, outlet: str) -> None:
        proposal, *pins = (edits.leaving(e, outlet) for e in (self.work.proposal, *self.work.pins))
        self.update(outlets=self.work.outlets | {outlet: None}, proposal=proposal, pins=pins)

    # Proposals

    def propose(self, edit: Callable[..., Proposal], *arguments: object) -> None:
        """Edit the proposal. One that was sound is never left unsound.

        Its name is dropped if it loses a part, or if it was pinned and now differs from the pin.
        """
        old, proposal = self.work.proposal, edit(self.work.proposal, *arguments)
        if self.fault_of(old) is None:
            Changes.of(self.open_town, proposal)
        has_shrunk = edits.count_parts(proposal) < edits.count_parts(old)
        if has_shrunk or (old in self.work.pins and not edits.are_alike(old, proposal)):
            proposal = edits.renamed(proposal, "")
        self.update(proposal=proposal)

    def rename(self, name: str) -> None:
        """The proposal, and its pin if it has one."""
        if is_today(name):
            raise LabError(f"“{name}” stands for the town without a proposal. Choose another name.")
        new = edits.renamed(self.work.proposal, name)
        pins = [new if edits.are_alike(each, new) else each for each in self.work.pins]
        self.update(proposal=new, pins=pins)

    def fault_of(self, proposal: Proposal) -> str | None:
        """After a new table, a proposal may name an outlet or a group that has gone."""
        return _fault_in(self.open_town, proposal)

    def pin(self) -> None:
        work = self.work
        if any(edits.are_alike(work.proposal, each) for each in (Proposal(), *work.pins)):
            raise LabError("This is in the ranking already. Change something first.")
        if len(work.pins) == MAX_PINS:
            raise LabError(f"{MAX_PINS} proposals are the most to pin. Unpin one first.")
        self.update(pins=(*work.pins, work.proposal))

    def adopt(self, plan: Proposal, found: Iterable[Proposal]) -> bool:
        """Make a plan the proposal. The last one is pinned, unless it was ``found`` too. Was it?"""
        work = self.work
        safe = Proposal(), plan, *work.pins, *found
        is_own = not any(edits.are_alike(work.proposal, each) for each in safe)
        if is_own and len(work.pins) == MAX_PINS:
            raise LabError(
                f"Your proposal would be lost, since {MAX_PINS} are the most to pin. Unpin one "
                "under Compare first."
            )
        self.update(proposal=plan, pins=(*work.pins, work.proposal) if is_own else work.pins)
        return is_own

    def unpin(self, proposal: Proposal) -> None:
        self.update(pins=tuple(each for each in self.work.pins if each != proposal))
