"""A result made ready for people. The screen, the report and ``chart()`` all show this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl
import vl_convert

from labkit.core.errors import LabError
from labkit.core.table import Table
from labkit.importing.files import PathLike, as_path
from labkit.storage.atomic import write_output
from labkit.views.kit.chart import PAPER, Chart, themed
from labkit.views.kit.controls import flag, headline, plain_page, tag, wrap

CAVEAT = "Intervals are 95% intervals. They describe the model's luck, not the real world."
REPORT_WIDTH, NOTEBOOK_WIDTH, MAX_REPORT_FIGURES = 760, 600, 24

Draw = Callable[[int], Chart]  # from a width in pixels


@dataclass(frozen=True, slots=True)
class Pick:
    """What a click on a mark does, given its number. A field and a button do the same by keyboard.

    ``options`` are the labels and numbers to choose from. A count stands for 0, 1, 2 and so on.
    """

    label: str
    verb: str
    act: Callable[[int], object]
    options: Sequence[tuple[str, int]] | int


@dataclass(frozen=True, slots=True)
class Figure:
    """Figures with one ``title`` take turns on screen, where they are chosen by ``variant``."""

    title: str
    draw: Draw
    note: str = ""
    variant: str = ""
    pick: Pick | None = None


def as_svg(draw: Draw) -> str:
    return vl_convert.vegalite_to_svg(themed(draw(REPORT_WIDTH)).to_dict())


def folded(summary: str, markup: str) -> str:
    return wrap("details", [tag("summary", summary), markup])


@dataclass(frozen=True, kw_only=True, eq=False)
class Presentation:
    """The answer as a sentence, then the charts, then the table.

    Attributes:
        more: Further sentences of the answer, which are set in ordinary type.
        warnings: Reasons to doubt the answer, which stand above it.
        story: Lines of text that follow the answer.
        data: The table with its numbers unrounded, to download.
        recipe: The Python, or the command, that gives the same result.
        preface: Sections of the report that come before its charts, as markup by their titles.
        appendix: Those that come last.
    """

    title: str
    answer: str
    more: Sequence[str] = ()
    caveat: str = ""
    warnings: Sequence[str] = ()
    is_harm: bool = False
    story: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    table: Table | None = None
    data: pl.DataFrame | None = None
    recipe: str = ""
    preface: Callable[[], dict[str, str]] = dict
    appendix: Callable[[], dict[str, str]] = dict

    def words(self, classes: str = "") -> str:
        warnings = "".join(tag("p", each, "lab-doubt") for each in self.warnings)
        lead = headline(self.title, self.answer, classes=classes + flag(self.is_harm))
        more = tag("p", " ".join(self.more)) if self.more else ""
        remarks = (tag("p", line, "lab-faint") for line in (self.caveat, *self.story) if line)
        return "".join([warnings, lead, more, *remarks])

    def chart(self) -> Chart:
        if not self.figures:
            raise LabError("There is nothing to draw, since no run gave a value.")
        chart: Chart = themed(self.figures[0].draw(NOTEBOOK_WIDTH), background=PAPER)
        return chart

    def write(self, path: PathLike, recipe: str = "") -> None:
        """Write the report, with the command that made it."""
        write_output(as_path(path), replace(self, recipe=recipe).page().encode(), overwrite=True)

    def page(self) -> str:
        """HTML with no script, and nothing to fetch."""
        sections = list(self.preface().items())
        sections += [
            (
                ": ".join(filter(None, (each.title, each.variant))),
                tag("p", each.note, "lab-faint") + as_svg(each.draw),
            )
            for each in self.figures[:MAX_REPORT_FIGURES]
        ]
        if (more := len(self.figures) - MAX_REPORT_FIGURES) > 0:
            sections.append(("Left out", tag("p", f"{more:,} more charts are not shown.")))
        sections += [("In numbers", self.table.as_html())] if self.table else []
        sections += self.appendix().items()
        sections += [("To get this result again", tag("pre", self.recipe))] * bool(self.recipe)
        cards = (
            wrap("section", [tag("h3", name) if name else "", body]) for name, body in sections
        )
        return plain_page(self.title, "".join([self.words("lab-answer"), *cards]))
