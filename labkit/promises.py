"""Promises: say what must stay true of a model, and check it like a test."""

import warnings
from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from labkit.catalogue import ON_THE_BENCH, Setting, subject_named
from labkit.core.authored import Authored
from labkit.core.errors import InputError, LabError, quote
from labkit.core.fields import Text, VersionOne, check_number
from labkit.core.luck import Luck
from labkit.core.units import figure
from labkit.experiments import mending
from labkit.experiments.mending import Mend
from labkit.experiments.model import Model, as_model
from labkit.experiments.promising import Standing, Tally, Terms, measure_once, tallies
from labkit.experiments.subject import Subject
from labkit.experiments.workers.chunks import Listener, probe
from labkit.importing.documents import read_document
from labkit.importing.files import PathLike, as_path

if TYPE_CHECKING:
    from labkit.workshop import Content

__all__ = ["Checked", "Promise", "check_promises"]

MAX_PROMISES, MAX_LINES = 200, 30


class Promise(Terms):
    model: Any = Field(description='"tinkerer", "familiar", "tools", "evening" or your own.')
    params: dict[str, Any] = Field(default_factory=dict)

    @field_validator("model")
    @classmethod
    def _is_a_model(cls, model: object) -> object:
        if isinstance(model, str | Model) or callable(model):
            return model
        raise ValueError("is not a model's name, nor a function of (parameters, luck)")

    def check(
        self,
        *,
        content: "Content | PathLike | None" = None,
        executor: Executor | None = None,
        on_event: Listener | None = None,
    ) -> "Checked":
        subject = prepared(self, Setting(Path(), content=content))
        return deque(checking(self, subject, executor, on_event), maxlen=1)[0]


def prepared(promise: Promise, setting: Setting) -> Subject:
    """Find its model and run that once, so that a mistake shows before any long work."""
    try:
        if isinstance(promise.model, str):
            subject = subject_named(promise.model, promise.params, promise.measure, setting)
        else:
            model = as_model(promise.model)
            subject = Subject(model, model.checked(promise.params))
        once = partial(measure_once, subject.model, subject.base, promise.measure, promise.seed)
        _, chunk_runs = probe(once)
    except LabError as error:
        is_param = isinstance(error, InputError) and error.source == "The change"
        faults = [f"params.{each}" for each in getattr(error, "faults", ())] if is_param else []
        raise InputError(f"The promise {quote(promise.name)}", *faults or [str(error)]) from None
    return replace(subject, chunk_runs=chunk_runs)


def checking(
    promise: Promise, subject: Subject, executor: Executor | None, listener: Listener | None = None
) -> Generator["Checked", None, None]:
    """Yield the result so far. Only the last is a verdict."""
    try:
        for tally in tallies(promise, subject, executor, listener):
            yield Checked(tally, subject)
    except LabError as error:
        raise InputError(f"The promise {quote(promise.name)}", str(error)) from error


@dataclass(frozen=True, slots=True, repr=False)
class Replay:
    seed: int
    measures: Mapping[str, float]
    story: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.story)


@dataclass(frozen=True, slots=True, repr=False)
class Checked:
    """``share`` is of the runs in which it held, with its 95% interval from ``low`` to ``high``."""

    tally: Tally
    subject: Subject

    @property
    def name(self) -> str:
        return self.tally.terms.name

    @property
    def verdict(self) -> Standing:
        return self.tally.standing

    @property
    def share(self) -> float:
        return self.tally.share

    @property
    def low(self) -> float:
        return float(self.tally.interval.low)

    @property
    def high(self) -> float:
        return float(self.tally.interval.high)

    @property
    def failing_seed(self) -> int | None:
        """Of the worst run, if any failed."""
        return self.tally.failures[0][0] if self.tally.failures else None

    def to_dict(self) -> dict[str, JsonValue]:
        keys = ("name", "verdict", "share", "low", "high", "failing_seed")
        return {key: getattr(self, key) for key in keys} | {"verdict": self.verdict.value}

    def replay(self) -> Replay:
        """Run the failing seed again, alone."""
        if (seed := self.failing_seed) is None:
            raise LabError(f"No run of {quote(self.name)} failed, so there is none to replay.")
        subject, measure = self.subject, self.tally.terms.measure
        measures = subject.model.observe(subject.base, Luck(seed)).measures
        story = list(subject.tell(subject.base, Luck(seed))) if subject.tell else []
        if (more := len(story) - MAX_LINES) > 0:
            story[MAX_LINES - 2 : -1] = [f"… {more + 1:,} more …"]
        lead = f"With seed {seed}, {measure} is {figure(measures[measure])}."
        return Replay(seed, measures, [lead, *story])

    def mend(
        self, parameter: str, *, step: float | None = None, executor: Executor | None = None
    ) -> Mend:
        """The smallest change of one parameter that keeps the promise, in multiples of ``step``."""
        try:
            if step is not None and not float(check_number(step)) > 0:
                raise ValueError
        except ValueError:
            raise LabError(f"step must be a number above zero, not {quote(step)}.") from None
        *_, found = mending.search(self.tally, self.subject, str(parameter), step, executor)
        assert found
        return found

    def __repr__(self) -> str:
        return f"{self.verdict.capitalize()}: {self.name.rstrip('.')}. {self.tally}"

    def _repr_html_(self) -> str:
        verdict, rest = repr(self).split(":", 1)
        return f'<p class="mathjax_ignore"><strong>{verdict}:</strong>{escape(rest)}</p>'


class PromisesFile(Authored):
    version: VersionOne = 1
    content: Text | None = Field(default=None, description="Your content, from this file's folder.")
    promise: tuple[Promise, ...] = Field(
        min_length=1, max_length=MAX_PROMISES, description="Begin each with [[promise]]."
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [each.name for each in self.promise]
        if doubled := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two promises are called {quote(doubled[0])}; rename one")
        return self


@dataclass(frozen=True, slots=True)
class PreparedFile:
    """``checked`` says whose figures are checked. ``doubt`` says why those may be wrong."""

    promises: list[tuple[Promise, Subject]]
    checked: str | None
    doubt: str | None


def _content_for(path: Path, named: str | None) -> tuple[Path | None, str | None]:
    """The content that a promises file names, and a doubt about it."""
    from labkit.workshop.files.folder import TUNED, files_in

    own, tuned = None if named is None else path.parent / as_path(named), path.parent / TUNED
    if own and not own.exists():
        raise InputError(str(path), f"content: {own} is not there. Put it there, or use --content.")
    if not tuned.is_file() or (own and own.resolve() == tuned.resolve()):
        return own, None
    if own and own.resolve() == path.parent.resolve() and not files_in(own):
        return tuned, None  # the folder's only content
    return own, f'{tuned} is not what is checked. To check it, write content = "{TUNED}".'


def prepare_file(path: Path, setting: Setting) -> PreparedFile:
    """Every mistake in the file is reported at once. A setting's content outranks the file's."""
    from labkit.workshop.definitions.content import Content, content_of

    file = PromisesFile.from_data(read_document(path), source=str(path))
    source, doubt = (setting.content, None) if setting.content else _content_for(path, file.content)
    content = content_of(source)
    setting = Setting(path.parent, setting.home, content)
    ready, faults = [], []
    for promise in file.promise:
        try:
            ready.append((promise, prepared(promise, setting)))
        except InputError as error:
            faults += [f"{error.source}: {fault}" for fault in error.faults]
    if faults:
        raise InputError(str(path), *faults)
    if not any(promise.model in ON_THE_BENCH for promise in file.promise):
        return PreparedFile(ready, None, None)
    checked = "the shipped content" if content == Content.shipped() else f"the content in {source}"
    return PreparedFile(ready, checked, doubt)


def check_promises(
    path: PathLike, *, content: "Content | PathLike | None" = None, executor: Executor | None = None
) -> list[Checked]:
    """Check every promise in a file."""
    file = prepare_file(as_path(path), Setting(None, content=content))
    if file.doubt:
        warnings.warn(file.doubt, stacklevel=2)
    return [deque(checking(*each, executor), maxlen=1)[0] for each in file.promises]
