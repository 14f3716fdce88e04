"""A user's work on one model, saved as they go and shared between their windows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from labkit.core.errors import LabError
from labkit.experiments.model import Direction, Model
from labkit.exploring.designs import Design
from labkit.exploring.saves import MAX_PINS, SavedExplorations, Stored, Work
from labkit.exploring.source import Source
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home


class Exploration:
    """``design`` is what the form shows, and it is compared with ``original``.

    ``latest`` gives the model, which is a new one after its file has been saved. ``measures`` is
    empty until a run has shown what they are.
    """

    def __init__(self, home: Home, latest: Callable[[], Source]) -> None:
        self._latest, self.source = latest, latest()
        self.autosaves = Autosaves(home.folder / "explorer", "explorer", SavedExplorations)
        saved, self.notice = self.autosaves.resume()
        self._saved = saved or SavedExplorations(models={})
        self._history: list[Work] = []
        self._reported: tuple[Source, Sequence[str]] = self.source, ()
        self.measures: Sequence[str] = ()
        self._restore()

    @property
    def model(self) -> Model:
        return self.source.model

    @property
    def work(self) -> Work:
        return self._saved.models.get(self.source.key) or Work()

    def _restore(self) -> None:
        work = self.work
        restored = [
            Design.restored(self.model, e) for e in (work.original, work.design, *work.pins)
        ]
        self.original, self.design, *self.pins = (design for design, _ in restored)
        self.problems = list(dict.fromkeys(fault for _, faults in restored for fault in faults))

    def learn(self, source: Source, measures: Sequence[str]) -> None:
        """Note what a run has reported. Any thread may call this, and ``follow`` takes it up."""
        self._reported = source, measures

    def follow(self) -> bool:
        """Take up another window's work, a reloaded model and its measures. Was there any?"""
        before = self.source, self.work, self.measures
        self.source, self._saved = self._latest(), self.autosaves.follow() or self._saved
        source, measures = self._reported
        self.measures = measures if source is self.source else ()
        if self.work != before[1]:
            self._history.clear()  # an undo would take back somebody else's step as well
        if (self.source, self.work) != before[:2]:
            self._restore()
        return (self.source, self.work, self.measures) != before

    # Saving

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Start from the latest that any window has saved, and keep the others out meanwhile."""
        with self.autosaves.locked():
            self.follow()
            yield

    def _store(self, work: Work) -> None:
        others = {key: each for key, each in self._saved.models.items() if key != self.source.key}
        self._saved = SavedExplorations(models=others | {self.source.key: work})
        self._restore()
        try:
            self.notice = self.autosaves.write(self._saved)
        except LabError as error:
            self.notice = str(error)

    def _keep(self, work: Work) -> None:
        if work != self.work:
            self._history.append(self.work)
            self._store(work)

    def update(self, **fields: Any) -> None:  # noqa: ANN401
        with self._changing():
            self._keep(self.work.replace(**fields))

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def undo(self) -> None:
        with self._changing():
            if self._history:
                self._store(self._history.pop())

    def _keep_in_a_new_save(self, work: Work) -> None:
        if work != self.work:
            self.autosaves.let_go()
            self._keep(work)

    def start_over(self) -> None:
        with self._changing():
            self._keep_in_a_new_save(Work())

    def reopen(self, number: int) -> None:
        """Only this model's work goes back to what it was in that save."""
        with self._changing():
            if (work := self.autosaves.read(number).models.get(self.source.key)) is None:
                raise LabError("That save holds no work on this model.")
            self._keep_in_a_new_save(work)

    # Designs

    @staticmethod
    def _edited(stored: Stored, design: Design, changes: Mapping[str, object]) -> Stored:
        """What the model does not allow just now stays saved, in case it does again."""
        left_out = {n: v for n, v in stored.items() if n not in {*design.values, *changes}}
        return left_out | design.but(changes).stored

    def change(self, changes: Mapping[str, object]) -> None:
        """A parameter that had no value yet gets this one in the original too."""
        with self._changing():
            work = self.work
            first = {name: each for name, each in changes.items() if name in self.original.missing}
            self.update(
                design=self._edited(work.design, self.design, changes),
                original=self._edited(work.original, self.original, first),
            )

    def load(self, design: Design) -> None:
        self.update(design=design.stored)

    def make_original(self) -> None:
        with self._changing():
            self.update(original=self.work.design)

    def pin(self) -> None:
        with self._changing():
            if any(not self.design.differences_from(each) for each in (self.original, *self.pins)):
                raise LabError("This design is in the ranking already. Change a parameter first.")
            if len(self.pins) == MAX_PINS:
                raise LabError(f"{MAX_PINS} designs are the most to pin. Unpin one, or sweep.")
            self.update(pins=(*self.work.pins, self.design.stored))

    def unpin(self, stored: Stored) -> None:
        with self._changing():
            self.update(pins=tuple(each for each in self.work.pins if each != stored))

    # What to measure

    def outcome_among(self, measures: Sequence[str]) -> str:
        chosen = (each for each in (self.work.outcome, self.model.outcome) if each in measures)
        return next(chosen, measures[0])  # type: ignore[return-value]

    @property
    def outcome(self) -> str:
        return self.outcome_among(self.measures)

    def better(self, name: str) -> Direction | None:
        return self.work.better.get(name) or self.model.measure(name).better

    def say_better(self, name: str, better: Direction | None) -> None:
        with self._changing():
            others = {each: way for each, way in self.work.better.items() if each != name}
            self.update(better=others | ({name: better} if better else {}))

    def described(self, measures: Sequence[str]) -> Model:
        """The model with the outcome and the directions that were chosen on screen."""
        model = self.model
        said = {n: replace(model.measure(n), better=way) for n, way in self.work.better.items()}
        return replace(
            model, outcome=self.outcome_among(measures), measures={**model.measures, **said}
        )
