"""A designer's work on the bench: what they brought and changed, saved as they go."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from labkit.balance import files, promises_text
from labkit.balance.answers import Question
from labkit.core.errors import LabError
from labkit.core.number_text import show_figure
from labkit.core.shipped import shipped
from labkit.core.tunable import figures_of, with_figures
from labkit.core.units import counted
from labkit.experiments.content_params import ContentParams
from labkit.importing.documents import decode, read_bytes
from labkit.importing.files import File, PathLike, content_path
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home
from labkit.storage.saves import Fields, Saved
from labkit.workshop.definitions.content import Content
from labkit.workshop.files.folder import PROMISES, TUNED, stamp_of, write_content

MAX_NAMED = 4


def _add_what_lay_beneath(fields: Fields) -> Fields:
    return fields | {"beneath": {}}


class SavedBench(Saved):
    FORMAT = "labkit.bench"
    UPGRADES = (_add_what_lay_beneath,)

    brought: dict[str, JsonValue] = Field(description="Whole parts of the content, by name.")
    beneath: dict[str, JsonValue] = Field(description="Today's parts, when those were brought.")
    changes: dict[str, JsonValue] = Field(description="Figures, by their dotted names.")
    situations: dict[str, dict[str, JsonValue]] = Field(description="Cases' fields, by system.")
    promises: str | None = Field(description="A promises file that is not in the content folder.")

    @property
    def description(self) -> str:
        supposed = (pair for each in self.situations.values() for pair in each.items())
        work = [
            *(f"your own {part}" for part in self.brought),
            *(f"{n} {show_figure(value)}" for n, value in (*self.changes.items(), *supposed)),
            *["promises of its own"] * (self.promises is not None),
        ]
        more = [f"{len(work) - MAX_NAMED:,} more"] * (len(work) > MAX_NAMED)
        return "; ".join(work[:MAX_NAMED] + more) or "No change"


BLANK = SavedBench(brought={}, beneath={}, changes={}, situations={}, promises=None)


class Draft:
    """``today`` is what the room and the yard play.

    ``base`` is that with the uploaded files, and ``tuned`` has the changed figures as well.
    """

    def __init__(self, home: Home, content: PathLike | None) -> None:
        self.folder = home.folder / "content" if content is None else content_path(content)
        self.autosaves = Autosaves(home.folder / "bench", "bench", SavedBench)
        saved, self.notice = self.autosaves.resume()
        self.saved, self.problem = saved or BLANK, ""
        self.today = self.tuned = self.base = Content.shipped()
        self._folder_fault = ""
        self._stamp: object = None
        self._undo: Callable[[], object] | None = None
        self._promises_written: bytes | None = None
        self.follow()

    def follow(self) -> bool:
        """Take up edits to the folder, and another window's work. Was there any?"""
        stamp, saved = (
            [*map(stamp_of, (self.folder, self.folder / PROMISES))],
            self.autosaves.follow(),
        )
        if stamp == self._stamp and saved is None:
            return False
        self._stamp, self.saved, self._folder_fault = stamp, saved or self.saved, ""
        self._undo = None  # it would take back somebody else's step as well
        try:
            self.today = Content.load(self.folder) if self.folder.exists() else Content.shipped()
        except LabError as error:
            self._folder_fault = str(error)
        self._apply()
        return True

    def _apply(self) -> None:
        """A change that today's content no longer allows is left out, but stays saved."""
        faults, self.tuned, self.base = [self._folder_fault], self.today, self.today
        try:
            self.tuned = self.base = self._with_uploads()
            self.tuned = with_figures(self.base, self.saved.changes)
        except LabError as error:
            faults.append(f"{error} That is left out for now.")
            for name, value in self.saved.changes.items():
                with suppress(LabError):
                    self.tuned = with_figures(self.tuned, {name: value})
        self.problem = "\n".join(filter(None, faults))

    def _with_uploads(self) -> Content:
        """What an upload left as it was follows later edits of the content folder."""
        saved, today = self.saved, self.today.model_dump(mode="json", include={*self.saved.beneath})
        rebased = {n: _rebased(saved.brought[n], was, today[n]) for n, was in saved.beneath.items()}
        with suppress(LabError):  # the two sets of edits may not fit together
            return _with(self.today, saved.brought | rebased)
        return _with(self.today, saved.brought)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Start from the latest that any window has saved, and keep the others out meanwhile."""
        with self.autosaves.locked():
            self.follow()
            yield

    def _keep(self, **fields: Any) -> None:  # noqa: ANN401
        self.saved, self._undo = self.saved.replace(**fields), None
        self._apply()
        try:
            self.notice = self.autosaves.write(self.saved)
        except LabError as error:
            self.notice = str(error)

    def _keep_in_a_new_save(self, **fields: Any) -> None:  # noqa: ANN401
        """For a step that drops some work, which stays in the save before."""
        before = self.autosaves.number
        self.autosaves.let_go()
        self._keep(**fields)
        self._undo = None if before is None else lambda: self.reopen(before)

    @property
    def can_undo(self) -> bool:
        """Was the last step an upload, a fresh start or a change of the promises?"""
        return self._undo is not None

    def undo(self) -> None:
        with self._changing():
            if self._undo:
                self._undo()
                self._undo = None

    def reopen(self, number: int) -> None:
        self.saved, self._undo = self.autosaves.reopen(number), None
        self._apply()

    # Figures

    def change(self, figures: Mapping[str, object]) -> None:
        """A range is one change however its ends were set. One that makes no difference is none."""
        with self._changing():
            old, new = figures_of(self.base), figures_of(with_figures(self.tuned, figures))
            changes: dict[str, object] = dict(self.saved.changes)
            for name in (each.removesuffix(".least").removesuffix(".most") for each in figures):
                changes[name] = new[name].value
                others = {n: new[n].value for n in changes if n != name and n in new}
                with suppress(LabError):
                    if new[name] == old[name] == figures_of(with_figures(self.base, others))[name]:
                        del changes[name]
            self._keep(changes=changes)

    def bring(
        self, read: Callable[[Content], Mapping[str, Any]], since: SavedBench | None = None
    ) -> list[str]:
        """Take up the parts that ``read`` makes of some content, and say what that changed.

        A changed figure stays unless the upload states another value for it, or removes it. To
        read the last upload again in another way, give the work as it was before it as ``since``.
        """
        with self._changing():
            latest, self.saved = self.saved, (earlier := since or self.saved)
            try:
                self._apply()
                parts = read(self.base)
                _with(self.base, parts)  # for its refusal
                before = figures_of(self.tuned)
                after = figures_of(_with(self.tuned, read(self.tuned)))
            except LabError:
                self.saved = latest
                self._apply()
                raise
            replaced = [n for n in earlier.changes if n in before and before[n] != after.get(n)]
            (self._keep if since else self._keep_in_a_new_save)(
                brought=earlier.brought | {n: e.model_dump(mode="json") for n, e in parts.items()},
                beneath=earlier.beneath | self.today.model_dump(mode="json", include={*parts}),
                changes={n: value for n, value in earlier.changes.items() if n not in replaced},
            )
            self._undo = self._undo or (lambda: self._keep(**dict(earlier)))
        lines = [
            f"Your change of {name} to {show_figure(before[name].value)} is "
            + (f"replaced by {show_figure(after[name].value)}." if name in after else "dropped.")
            for name in replaced
        ]
        if kept := len(self.saved.changes):
            lines.append(f"Kept {counted(kept, 'change')} that the upload does not touch.")
        return lines

    def case(self, question: Question) -> ContentParams:
        """The saved situation for a question, or the usual one if the content now refuses it."""
        usual = question.case(content=self.tuned)
        with suppress(LabError):
            return usual.varied(self.saved.situations.get(question.system, {}))
        return usual

    def suppose(self, question: Question, fields: Mapping[str, object]) -> None:
        with self._changing():
            case = self.case(question).varied(fields)
            stated = case.model_dump(mode="json", exclude={"content"}, exclude_defaults=True)
            self._keep(situations=self.saved.situations | {question.system: stated})

    def start_over(self) -> None:
        """Drop the uploads, changes and situations, in a new save. The old save is kept."""
        with self._changing():
            self._keep_in_a_new_save(brought={}, beneath={}, changes={}, situations={})

    def adopt(self) -> list[str]:
        """Make the tuned content today's. Returns the folders that hold the files it replaced."""
        with self._changing():
            if self.problem:
                raise LabError("Mend the fault above first, or go back to today.")
            attics = [files.adopt(self.folder, self.today, self.tuned)]
            if self.saved.promises is not None:
                attics.append(self.promise(self.saved.promises))
            self.start_over()
            self._undo = None
        return [attic.name for attic in attics if attic]

    # Promises

    @property
    def promises(self) -> str:
        if self.saved.promises is not None:
            return self.saved.promises
        path = next(p for f in (self.folder, shipped("content")) if (p := f / PROMISES).is_file())
        return decode(read_bytes(path), path.name)

    @property
    def has_promises_apart(self) -> bool:
        """Does this save hold promises that the content folder could hold, and does not?"""
        return self.saved.promises is not None and files.is_writable(self.folder)

    @property
    def promises_doubt(self) -> str | None:
        """A warning, if the command would check the folder's promises against other content."""
        named = promises_text.content_named_in(self.promises)
        if not (self.folder / PROMISES).is_file() or self.saved.promises is not None:
            return None
        if (
            (self.folder / named).resolve() == self.folder.resolve()
            if named
            else self.today == Content.shipped()
        ):
            return None
        return (
            f"labkit balance checks these against {named or 'the shipped content'}, as their file "
            'says, and the bench against the figures here. To agree, write content = ".".'
        )

    def promise(self, text: str, *, is_upload: bool = False) -> Path | None:
        """Write the folder's promises file. Returns where a copy of the one before went, if any.

        Only an edit of what the bench itself wrote last leaves no copy.
        """
        named = promises_text.content_named_in(text)
        if named is None or (named == TUNED and not (self.folder / TUNED).exists()):
            text = promises_text.with_content(text, ".")
        with self._changing():
            before = self.promises
            self._promises_written = None if is_upload else self._promises_written
            attic = self._store_promises(text)
            self._undo = lambda: self._store_promises(before)
        return attic

    def _store_promises(self, text: str) -> Path | None:
        if not files.is_writable(self.folder):
            self._keep(promises=text)
            return None
        path, data = self.folder / PROMISES, text.encode()
        is_foreign = path.is_file() and read_bytes(path) not in (data, self._promises_written)
        attic = files.keep_copies(self.folder, [path] * is_foreign)
        write_content(path, data)
        self._promises_written = data
        self.drop_own_promises()
        self.follow()
        return attic

    def drop_own_promises(self) -> None:
        """Go by the folder's promises again."""
        if self.saved.promises is not None:
            self._keep_in_a_new_save(promises=None)

    def promises_file(self, text: str) -> File:
        """The promises as a download. It names the tuned content, unless that is as shipped."""
        if self.tuned != Content.shipped():
            text = promises_text.with_content(text, TUNED)
        return File(PROMISES, text.encode())


def _with(content: Content, parts: Mapping[str, object]) -> Content:
    return Content.from_data(dict(content) | dict(parts), source="With what was brought")


def _rebased(brought: JsonValue, was: JsonValue, now: JsonValue) -> JsonValue:
    """A three-way merge, in which what was brought wins."""
    if brought == was:
        return now
    if not (isinstance(brought, dict) and isinstance(was, dict) and isinstance(now, dict)):
        return brought
    merged = {
        k: _rebased(v, was[k], now[k]) if k in was and k in now else v for k, v in brought.items()
    }
    return merged | {key: each for key, each in now.items() if key not in was and key not in merged}
