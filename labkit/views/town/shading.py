"""The colour of each home, as one byte, and the legend that explains the colours."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.town.data import TownData
from labkit.town.map.geometry import Floats
from labkit.town.results.comparison import Comparison
from labkit.town.results.distances import A_MILE_METRES, HALF_A_MILE_METRES
from labkit.town.results.wording import NEGLIGIBLE_CENTS, Outcome
from labkit.town.rules.measures import BURDEN, MISSED
from labkit.views.kit.chart import GAIN, LOSS

PALE, SOME_GAIN, SOME_LOSS, GREAT_LOSS = "#fbf3e2", "#8ec1dd", "#f2ae62", "#7d2608"
HOME, UNSURE, LEFT_OUT = "#a9744a", "#a3958a", "#ccd1a2"


UNSHADED = 255


class Shading(NamedTuple):
    """``classes`` are positions in ``legend``. Homes of a later class are drawn on top."""

    title: str
    legend: Mapping[str, str]  # a colour for each label
    classes: NDArray[np.uint8]
    zones: NDArray[np.uint8] | None = None  # their classes. One with no homes has ``UNSHADED``.

    def only(self, members: NDArray[np.bool_]) -> "Shading":
        if members.all():
            return self
        classes = np.where(members, self.classes + 1, 0).astype(np.uint8)
        return Shading(self.title, {"Not in the group": LEFT_OUT, **self.legend}, classes)

    def counts(self, weights: Floats | None = None) -> list[int]:
        """Of each class. A household of a sample counts for as many as its weight."""
        return list(map(round, np.bincount(self.classes, weights, len(self.legend)).tolist()))


def plain(households: int, colour: str = HOME) -> Shading:
    return Shading("", {"Households": colour}, np.zeros(households, dtype=np.uint8))


def _banded(
    title: str, legend: Mapping[str, str], values: Floats, limits: Sequence[float]
) -> Shading:
    return Shading(title, legend, np.searchsorted(limits, values).astype(np.uint8))


def by_walk(title: str, metres: pl.Series) -> Shading:
    legend = {
        "Up to 400 m": GAIN,
        "To 800 m (½ mile)": SOME_GAIN,
        "To 1.6 km (1 mile)": SOME_LOSS,
        "Further": LOSS,
        "No way there": GREAT_LOSS,
    }
    limits = (400, HALF_A_MILE_METRES, A_MILE_METRES, 1e9)
    return _banded(title, legend, metres.fill_null(np.inf).to_numpy(), limits)


def by_usable_hours(title: str, hours: pl.Series) -> Shading:
    legend = {"40 or more": GAIN, "15 to 40": SOME_GAIN, "Under 15": SOME_LOSS, "None": LOSS}
    return _banded(title, legend, -hours.to_numpy(), (-40, -15, -0.001))


def by_missed(title: str, dinners: pl.Series) -> Shading:
    legend = {"None": PALE, "Under 1": SOME_LOSS, "1 to 3": LOSS, "Over 3": GREAT_LOSS}
    return _banded(title, legend, dinners.to_numpy(), (0, 0.9999, 3))


def by_outcome(
    households: pl.DataFrame, is_leaning: pl.Series | bool = True, *, is_fixed: bool = False
) -> Shading:
    """Across worlds, one that is not clear but ``is_leaning`` has the paler colour of its mean."""
    legend = {
        "Unchanged" if is_fixed else "Little change": PALE,
        "Too close to tell": UNSURE,
        "Gains on average": SOME_GAIN,
        "Loses on average": SOME_LOSS,
        "Gains": GAIN,
        "Loses": LOSS,
        "Loses dinners": GREAT_LOSS,
    }
    for label in list(legend)[2:4] if is_fixed else ["Too close to tell"]:
        del legend[label]
    outcome, missed, burden = (
        pl.col("outcome"),
        *(pl.col(f"{e}_difference") for e in (MISSED, BURDEN)),
    )
    labels = {
        "Gains": outcome == Outcome.GAINS,
        "Loses dinners": (outcome == Outcome.LOSES) & (missed > 0),
        "Loses": outcome == Outcome.LOSES,
        "Too close to tell": outcome == Outcome.UNDECIDED,
        "Gains on average": (burden < -NEGLIGIBLE_CENTS) & is_leaning,
        "Loses on average": (burden > NEGLIGIBLE_CENTS) & is_leaning,
    }
    first = pl.coalesce(
        *(pl.when(labels[e]).then(list(legend).index(e)) for e in labels if e in legend), 0
    )
    return Shading(
        "With the proposal",
        legend,
        households.select(first).to_series().to_numpy().astype(np.uint8),
    )


def _for_each_zone(place: TownData, households: pl.DataFrame, *columns: pl.Expr) -> pl.DataFrame:
    """A row for each, in which the ``households`` of an empty one are null."""
    assert place.zones
    found = households.group_by(row=pl.Series(place.zone_rows)).agg(*columns, households=pl.len())
    rows = pl.int_range(len(place.zones), eager=True).to_frame("row")
    return rows.join(found, "row", "left", maintain_order="left")


def with_zone_classes(homes: Shading, zones: Shading, households: pl.Series) -> Shading:
    classes = np.where(households.fill_null(0).to_numpy() > 0, zones.classes, UNSHADED)
    return homes._replace(zones=classes.astype(np.uint8))


def with_zones(
    place: TownData, shade: Callable[[str, pl.Series], Shading], title: str, values: pl.Series
) -> Shading:
    """A zone has the colour of its middle home, or for missed dinners of its mean."""
    if not place.zones:
        return shade(title, values)
    own = pl.col(values.name).fill_null(np.inf)
    zones = _for_each_zone(
        place,
        values.to_frame(),
        own.mean() if values.name == MISSED else own.quantile(0.5, "higher"),
    )
    return with_zone_classes(
        shade(title, values), shade(title, zones[values.name]), zones["households"]
    )


def homes_by_outcome(result: Comparison) -> Shading:
    return by_outcome(result.households, result.is_leaning, is_fixed=result.is_fixed)


def with_zone_outcomes(result: Comparison) -> Shading:
    """A zone has the paler colour of its mean, which needs no wait for its range."""
    if not result.town.zones:
        return homes_by_outcome(result)
    zones = _for_each_zone(result.town, result.households, pl.col("^.*_difference$").mean())
    means = by_outcome(zones.with_columns(outcome=pl.lit(Outcome.UNDECIDED.value)))
    return with_zone_classes(homes_by_outcome(result), means, zones["households"])
