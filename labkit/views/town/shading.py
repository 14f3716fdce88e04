"""The colour of each home, as one byte, and the legend that explains the colours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.town.map.geometry import Floats
from labkit.town.report.access import A_MILE_METRES, HALF_A_MILE_METRES
from labkit.town.report.wording import Outcome
from labkit.town.rules.measures import MISSED
from labkit.views.kit.chart import GAIN, LOSS

PALE, SOME_GAIN, SOME_LOSS, GREAT_LOSS = "#fbf3e2", "#8ec1dd", "#f2ae62", "#7d2608"
HOME, UNSURE = "#a9744a", "#a3958a"


class Shading(NamedTuple):
    """``classes`` are positions in ``legend``. Homes of a later class are drawn on top."""

    title: str
    legend: Mapping[str, str]  # a colour for each label
    classes: NDArray[np.uint8]

    def only(self, members: NDArray[np.bool_]) -> "Shading":
        if members.all():
            return self
        classes = np.where(members, self.classes + 1, 0).astype(np.uint8)
        return Shading(self.title, {"Not in the group": PALE, **self.legend}, classes)

    @property
    def counts(self) -> list[int]:
        return list(map(int, np.bincount(self.classes, minlength=len(self.legend))))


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


def by_outcome(households: pl.DataFrame) -> Shading:
    legend = {
        "Unchanged": PALE,
        "Too close to tell": UNSURE,
        "Gains": GAIN,
        "Loses": LOSS,
        "Loses dinners": GREAT_LOSS,
    }
    order = (Outcome.UNCHANGED, Outcome.UNDECIDED, Outcome.GAINS, Outcome.LOSES)
    classes = households["outcome"].replace_strict({str(each): at for at, each in enumerate(order)})
    is_hungrier = (households["outcome"] == Outcome.LOSES) & (
        households[f"{MISSED}_difference"] > 0
    )
    return Shading("With the proposal", legend, (classes + is_hungrier).to_numpy().astype(np.uint8))
