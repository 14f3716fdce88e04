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
        self.today = self.tuned = Content.shipped()
        self._stamp: object = None
        self.follow()

    def follow(self) -> bool:
        """Take up edits to the folder, and another window's work. Was there any?"""
        stamp, saved = stamp_of(self.folder), self._shelf.follow()
        if stamp == self._stamp and saved is None:
            return False
        self._stamp, self.saved, self.problem = stamp, saved or self.saved, ""
        try:
            self.today = Content.load(self.folder) if self.folder.exists() else Content.shipped()
            self.tuned = self.today
            self.tuned = self._applied(self.saved)
        except LabError as error:
            self.problem = str(error)
        return True

    def _brought(self, saved: SavedBench) -> Content:
        return Content.from_data(dict(self.today) | saved.brought, source="With what was brought")

    def _applied(self, saved: SavedBench) -> Content:
        return with_figures(self._brought(saved), saved.changes)

    def _keep(self, **fields: Any) -> None:  # noqa: ANN401
        saved = self.saved.replace(**fields)
        self.tuned, self.saved = self._applied(saved), saved
        try:
            self.notice = self._shelf.write(saved)
        except LabError as error:
            self.notice = str(error)

    def change(self, figures: Mapping[str, object]) -> None:
        """A figure that is set back to what it was is no change."""
        before = self._brought(self.saved)
        # Through the content, so that a range is one change however its ends were set.
        old, new = figures_of(before), figures_of(with_figures(self.tuned, figures))
        ranges = (name.removesuffix(".least").removesuffix(".most") for name in figures)
        names = dict.fromkeys([*self.saved.changes, *ranges])
        self._keep(changes={n: new[n].value for n in names if n in old and new[n] != old[n]})

    def bring(self, parts: Mapping[str, Any]) -> None:
        """A part that is brought replaces the changes that were made to it."""
        figures = figures_of(self.tuned)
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
        attic = files.adopt(self.folder, self.today, self.tuned)
        self.today = self.tuned
        self.start_over()
        return attic.name if attic else None
