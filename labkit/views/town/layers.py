"""What the homes can be coloured by today, and each of those in a sentence and by group."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from labkit.core.table import Table
from labkit.core.units import counted
from labkit.town.place import Place
from labkit.town.report.access import A_MILE_METRES, HALF_A_MILE_METRES, NEARBY_MINUTES
from labkit.town.report.wording import group_title
from labkit.town.rules.measures import MISSED
from labkit.views.town import shading

LAYERS = {
    "grocery_metres": ("The walk to a grocery", shading.by_walk),
    "supermarket_metres": ("The walk to a supermarket", shading.by_walk),
    "usable_hours": ("Usable shopping hours", shading.by_usable_hours),
    MISSED: ("Missed dinners a week", shading.by_missed),
}


def sentence_about(values: pl.Series, runs: int) -> str:
    """About the households of one group."""
    these = f"Of {counted(len(values), 'household')}"
    if values.name == MISSED:
        return (
            f"{these}, {(values >= 0.5).sum():,} miss a dinner at least every other week. Together "
            f"they all miss {values.sum():,.1f} a week, on average over {runs:,} runs."
        )
    if values.name == "usable_hours":
        return (
            f"{these}, {(values == 0).sum():,} have no grocery within {NEARBY_MINUTES} minutes "
            "that is open while an adult is free."
        )
    to, metres = values.name.removesuffix("_metres"), values.fill_null(np.inf)
    if values.null_count() == len(values):
        return f"{these}, none can walk to a {to}."
    return (
        f"{these}, {(metres > HALF_A_MILE_METRES).sum():,} are over half a mile's walk from a "
        f"{to}, and {(metres > A_MILE_METRES).sum():,} over a mile."
    )


def _cells(values: pl.Series) -> dict[str, str]:
    numbers = values.fill_null(np.inf).to_numpy()
    if values.name == MISSED:
        return {"In all": f"{numbers.sum():,.1f}", "For each": f"{numbers.mean():.2f}"}
    median = np.median(numbers)
    if values.name == "usable_hours":
        return {"With none": f"{np.mean(numbers == 0):.0%}", "Median": f"{median:.0f} h"}
    return {
        "Over ½ mile": f"{np.mean(numbers > HALF_A_MILE_METRES):.0%}",
        "Over 1 mile": f"{np.mean(numbers > A_MILE_METRES):.0%}",
        "Median": f"{median:,.0f} m" if np.isfinite(median) else "none",
    }


def table_of(values: pl.Series, place: Place, groups: Iterable[str], notes: list[str]) -> Table:
    rows = [
        (group_title(group), f"{len(own):,}", *_cells(own).values())
        for group in groups
        for own in [values.filter(place.residents.members(group))]
    ]
    return Table((LAYERS[values.name][0], "Households", *_cells(values)), rows, notes)
