"""A planner's work on a town, saved as they go and shared between their windows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from labkit.core.errors import LabError
from labkit.planning import edits
from labkit.planning.saves import MAX_PINS, SavedPlanning, Work
from labkit.planning.towns import Packed, Towns, example
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.settings import MAX_OUTLETS
from labkit.town.map.geometry import Point
from labkit.town.rules.changes import Changes
from labkit.town.rules.version import RULES
from labkit.town.town import Town

PROPOSALS = ("proposal", "pins", "runs", "by")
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
    return Work(
        town=packed.key,
        notices=packed.town.notices,
        name=settings.name,
        currency=settings.currency,
        assumptions=settings.assumptions,
    )


class Planner:
    """``town`` has the corrections, and is None until its zip has been read and given to ``take``.

    ``offered`` is a town that was named on the command line or in a cell. It opens whenever it
    differs from the last one that was.
    """

    def __init__(self, home: Home, offered: Packed | None = None) -> None:
        self.towns, self.offered = Towns(home), offered
        self.autosaves = Autosaves(home.folder / "town", "town", SavedPlanning)
        self._history: list[Work] = []
        self._packed: Packed | None = None
        self._corrected: tuple[object, Town] | None = None
        with self.autosaves.locked():
            saved, self.notice = self.autosaves.resume()
            self.work = saved.work if saved else _fresh(offered or example())
            self.step = saved.step if saved else ""
            self._offered_key = offered.key if offered else saved.offered if saved else None
            notices = [self.notice]
            if saved is None:
                self.open(offered or example())
                notices.append(self.notice)
            else:
                notices.append(RULES.notice("This work", saved.rules))
                notices += self._open_if_new(offered, saved.offered) if offered else ()
            self.notice = " ".join(filter(None, notices)) or None

    def _open_if_new(self, offered: Packed, last: str | None) -> list[str | None]:
        """Open the offered town unless it was the last one offered, and say which is on screen."""
        work, name = self.work, offered.town.name
        if work.town == offered.key and self.towns.has(offered.key):
            return []
        if last == offered.key != work.town:
            return [RESUMED.format(name=name)]
        is_corrected = (work.town, work.name) == (last, name) and not any(
            _fault_in(offered.town, each) for each in (work.proposal, *work.pins)
        )
        self.open(offered, PROPOSALS if is_corrected else ())
        return [CORRECTED if is_corrected else OPENED.format(name=name), self.notice]

    # The town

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
        with self.autosaves.locked():
            self.follow()
            kept = {name: getattr(self.work, name) for name in keeping}
            self.take(packed)
            self._keep_in_a_new_save(_fresh(packed).replace(**kept))
            try:
                self.towns.store(packed)
            except LabError as error:
                self.notice = str(error)

    # Saving

    def follow(self) -> bool:
        """Take up another window's work. Was there any?"""
        saved = self.autosaves.follow()
        if saved is None or saved.work == self.work:
            return False
        self.work = saved.work
        self._history.clear()  # an undo would take back somebody else's step as well
        return True

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """A change names outlets by their places on screen, so it must not meet unseen work."""
        with self.autosaves.locked():
            if self.follow():
                raise LabError(OVERTAKEN)
            yield

    def _store(self, work: Work) -> None:
        if work.town != self.work.town:
            self.autosaves.let_go()
        self.work = work
        try:
            saved = SavedPlanning(
                rules=RULES.version, step=self.step, work=work, offered=self._offered_key
            )
            self.notice = self.autosaves.write(saved)
        except LabError as error:
            self.notice = str(error)

    def _keep_in_a_new_save(self, work: Work) -> None:
        if work != self.work:
            self.autosaves.let_go()
            self._history.append(self.work)
        self._store(work)

    def update(self, **fields: Any) -> None:  # noqa: ANN401
        with self._changing():
            if (work := self.work.replace(**fields)) != self.work:
                self._history.append(self.work)
                self._store(work)

    def go_to(self, step: str) -> None:
        with self.autosaves.locked():
            self.follow()
            self.step = step
            self._store(self.work)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def undo(self) -> None:
        with self._changing():
            if self._history:
                self._store(self._history.pop())

    def reopen(self, number: int) -> None:
        saved = self.autosaves.reopen(number)
        self.work = saved.work
        self._history.clear()
        if saved.offered != self._offered_key:  # or a reload would open the offered town again
            self._store(saved.work)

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

    def unpin(self, proposal: Proposal) -> None:
        self.update(pins=tuple(each for each in self.work.pins if each != proposal))
