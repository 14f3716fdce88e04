"""A designer's work on the bench: what they brought and changed, saved as they go."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import Field, JsonValue

from labkit.balance import files
from labkit.balance.answers import Question
from labkit.balance.case import Case
from labkit.balance.names import figures_of, with_figures
from labkit.core.documents import decode, read_bytes
from labkit.core.errors import LabError
from labkit.core.files import PathLike, content_path
from labkit.core.home import Home
from labkit.core.saves import Saved
from labkit.core.shelf import Shelf
from labkit.core.shipped import shipped
from labkit.workshop.content import Content
from labkit.workshop.folder import PROMISES, stamp_of


class SavedBench(Saved):
    FORMAT = "labkit.bench"
    VERSION = 1

    brought: dict[str, JsonValue] = Field(description="Whole parts of the content, by name.")
    changes: dict[str, JsonValue] = Field(description="Figures, by their dotted names.")
    situations: dict[str, dict[str, JsonValue]] = Field(description="Cases' fields, by system.")
    promises: str | None = Field(description="A promises file, if it is not the content's own.")


BLANK = SavedBench(brought={}, changes={}, situations={}, promises=None)


class Draft:
    """``today`` is what the room and the yard play. ``tuned`` is that with the work applied."""

    def __init__(self, home: Home, content: PathLike | None) -> None:
        self.folder = home.folder / "content" if content is None else content_path(content)
        self._shelf = Shelf(home.folder / "bench", "bench", SavedBench)
        saved, self.notice = self._shelf.resume()
        self.saved, self.problem = saved or BLANK, ""
        self.today = self.tuned = self._base = Content.shipped()
        self._folder_fault = ""
        self._stamp: object = None
        self.follow()

    def follow(self) -> bool:
        """Take up edits to the folder, and another window's work. Was there any?"""
        stamp, saved = stamp_of(self.folder), self._shelf.follow()
        if stamp == self._stamp and saved is None:
            return False
        self._stamp, self.saved, self._folder_fault = stamp, saved or self.saved, ""
        try:
            self.today = Content.load(self.folder) if self.folder.exists() else Content.shipped()
        except LabError as error:
            self._folder_fault = str(error)
        self._apply()
        return True

    def _apply(self) -> None:
        """A change that today's content no longer allows is left out, but stays saved."""
        faults, self.tuned, self._base = [self._folder_fault], self.today, self.today
        try:
            self.tuned = self._base = self._with(self.saved.brought)
            self.tuned = with_figures(self._base, self.saved.changes)
        except LabError as error:
            faults.append(f"{error} That is left out for now.")
            for name, value in self.saved.changes.items():
                with suppress(LabError):
                    self.tuned = with_figures(self.tuned, {name: value})
        self.problem = "\n".join(filter(None, faults))

    def _with(self, parts: Mapping[str, object]) -> Content:
        return Content.from_data(dict(self.today) | dict(parts), source="With what was brought")

    def _keep(self, **fields: Any) -> None:  # noqa: ANN401
        self.saved = self.saved.replace(**fields)
        self._apply()
        try:
            self.notice = self._shelf.write(self.saved)
        except LabError as error:
            self.notice = str(error)

    def change(self, figures: Mapping[str, object]) -> None:
        """A range is one change however its ends were set. One that makes no difference is none."""
        old, new = figures_of(self._base), figures_of(with_figures(self.tuned, figures))
        changes: dict[str, object] = dict(self.saved.changes)
        for name in (each.removesuffix(".least").removesuffix(".most") for each in figures):
            changes[name] = new[name].value
            others = {n: new[n].value for n in changes if n != name and n in new}
            with suppress(LabError):
                if new[name] == old[name] == figures_of(with_figures(self._base, others))[name]:
                    del changes[name]
        self._keep(changes=changes)

    def bring(self, parts: Mapping[str, Any]) -> None:
        """A part that is brought replaces the changes that were made to it."""
        figures = figures_of(self.tuned)
        self._with(self.saved.brought | dict(parts))  # for its refusal
        self._keep(
            brought=self.saved.brought | {n: e.model_dump(mode="json") for n, e in parts.items()},
            changes={
                name: value
                for name, value in self.saved.changes.items()
                if name in figures and figures[name].steps[0] not in parts
            },
        )

    def case(self, question: Question) -> Case:
        """If the content no longer allows what was supposed, the usual case."""
        usual = question.case(content=self.tuned)
        with suppress(LabError):
            return usual.varied(self.saved.situations.get(question.system, {}))
        return usual

    def suppose(self, question: Question, fields: Mapping[str, object]) -> None:
        case = self.case(question).varied(fields)
        stated = case.model_dump(mode="json", exclude={"content"}, exclude_defaults=True)
        self._keep(situations=self.saved.situations | {question.system: stated})

    @property
    def promises(self) -> str:
        if self.saved.promises is not None:
            return self.saved.promises
        path = next(p for f in (self.folder, shipped("content")) if (p := f / PROMISES).is_file())
        return decode(read_bytes(path), path.name)

    def promise(self, text: str | None) -> None:
        self._keep(promises=text)

    def start_over(self) -> None:
        """In a new save. The old one stays."""
        self._shelf.let_go()
        self._keep(brought={}, changes={}, situations={})
        self._stamp = None
        self.follow()

    def adopt(self) -> str | None:
        """Make the tuned content today's. Returns where the files that it replaced went."""
        if self.problem:
            raise LabError("Mend the fault above first, or go back to today.")
        attic = files.adopt(self.folder, self.today, self.tuned)
        self.today = self.tuned
        self.start_over()
        return attic.name if attic else None
