"""A town's access to food, as a result to read, chart or export."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from labkit.core.table import Table
from labkit.experiments.results import Presentable
from labkit.importing.files import PathLike
from labkit.town.files.results import as_rows, write_places
from labkit.town.map.extract import CREDIT
from labkit.town.place import Place
from labkit.town.report.access import NEARBY_MINUTES, access_summary
from labkit.town.report.provenance import answer_notes
from labkit.town.report.wording import group_title


@dataclass(frozen=True, repr=False, eq=False)
class Access(Presentable):
    """Distances are walked along the streets."""

    PRESENTER = "labkit.views.town.answers:present_access"

    place: Place
    by: tuple[str, ...]
    households: pl.DataFrame

    @cached_property
    def summary(self) -> pl.DataFrame:
        return access_summary(self.place, self.households, self.by)

    @property
    def answer(self) -> str:
        everybody = self.summary.row(0, named=True)
        if self.households["supermarket_metres"].null_count() == self.households.height:
            lead = "No household can walk to a supermarket."
        else:
            lead = (
                f"{everybody['beyond_half_mile']:.0%} of households are more than half a mile's "
                f"walk from a supermarket, and {everybody['beyond_one_mile']:.0%} more than a mile."
            )
        never = (self.households["usable_hours"] == 0).mean()
        return (
            f"{lead} {never:.0%} have no grocery within {NEARBY_MINUTES} minutes that is "  # type: ignore[str-bytes-safe]
            "open while an adult is free."
        )

    @property
    def notes(self) -> list[str]:
        return [*answer_notes(self.place), CREDIT]

    def write(self, path: PathLike) -> None:
        """Write ``households`` as CSV, Parquet or GeoJSON, by the suffix."""
        write_places(self.households, path)

    def to_dict(self) -> dict[str, object]:
        return {"answer": self.answer, "summary": as_rows(self.summary), "notes": self.notes}

    def __repr__(self) -> str:
        return f"{self.answer}\n\n{self.table.as_text()}"

    def _repr_html_(self) -> str:
        return self.table.as_html(caption=self.answer)

    @property
    def table(self) -> Table:
        def metres(value: float | None) -> str:
            return "none" if value is None else f"{value:,.0f} m"

        rows = [
            (
                group_title(group),
                f"{size:,}",
                f"{half:.0%}",
                f"{mile:.0%}",
                *map(metres, walks),
                f"{hours:.0f}",
            )
            for group, size, half, mile, *walks, hours in self.summary.iter_rows()
        ]
        header = (
            "",
            "Households",
            "Supermarket over ½ mile",
            "and over 1 mile",
            "Grocery",
            "Supermarket",
            "Usable hours",
        )
        return Table(
            header,
            rows,
            [
                "Distances are walked. The last three columns are medians.",
                *self.notes,
            ],
        )
