"""Fit a town's worlds to a planner's own counts."""

import math
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl

from labkit.core.errors import LabError
from labkit.core.luck import Luck
from labkit.core.printable import printable
from labkit.core.units import counted, listed
from labkit.experiments.analyses.calibrate.calibrate import calibration
from labkit.experiments.analyses.calibrate.result import Calibrated
from labkit.experiments.model import Function
from labkit.town.data import TownData
from labkit.town.definitions.calibration import WORLDS_KEPT, Calibration
from labkit.town.definitions.evidence import Count
from labkit.town.definitions.ranges import (
    fitted_ranges,
    moved_ranges,
    parameter_name,
    prior_ranges,
    usual_ranges,
    usual_values,
)
from labkit.town.parameters import Setup
from labkit.town.results.checks import Checks, checking, evidence_model, title_of
from labkit.town.results.outlet_fitting import matched_appeals
from labkit.town.worlds import SEEDS, as_they_are, spreads_of

EVALUATIONS = 600
FIRST_APPEAL = (-6.0, 6.0)
_CHECKING = 0.05  # the share of the work, before the fit and again after it
_MATCHING = 0.45  # and for counted outlets, if there are any
_MONEY = ("least_money_cents", "income_share", "median_income", "income_spread")
_TOP_UPS = ("top_ups_a_week", "top_up_cents")
# A count takes the place of the published evidence about these. The others keep that evidence.
REOPENS = {
    "households_short": _MONEY,
    "trips_a_week": _TOP_UPS,
    "supermarket_share": ("small_shop_price_cents", *_TOP_UPS),
    "distance_ratio": ("taste_cents",),
    "carless_by_lift": ("lift_share",),
    "food_bank_users": _MONEY,
}

Place = TypeVar("Place", bound=TownData)


def priors_of(place: TownData, opened: Collection[str]) -> dict[str, object]:
    """Those ``opened`` are as wide as before any evidence, unless the user has set their ranges."""
    settings, scale = place.settings, place.settings.money_scale
    usual, before = usual_ranges(scale), usual_values(scale)
    moved, wide = (
        moved_ranges(each, before, settings.values) for each in (usual, prior_ranges(scale))
    )
    widened = {
        n: wide[n]
        for n, ends in settings.ranges.items()
        if n in opened and ends == moved[n] != wide[n]
    }
    ranges = fitted_ranges(settings.assumptions, settings.shares, settings.ranges | widened)
    priors = spreads_of(place) | {name: ranges[name] for name in widened if name in ranges}
    return {parameter_name(name): each for name, each in priors.items()} | {"seed": SEEDS}


@dataclass(frozen=True, repr=False, eq=False)
class TownFit(Generic[Place]):
    """``town`` has the fitted worlds. ``before`` and ``after`` put it beside the counts."""

    town: Place
    calibrated: Calibrated
    before: Checks
    after: Checks

    @property
    def summary(self) -> pl.DataFrame:
        return self.calibrated.summary

    @property
    def checks(self) -> pl.DataFrame:
        return self.after.checks

    @property
    def answer(self) -> str:
        fitted = self.town.calibration
        assert fitted
        counts = counted(len(fitted.counts), "count")
        if fitted.unmet:
            return (
                f"{self.town.name} is fitted to {counts}, but the model cannot meet "
                f"{listed([f'“{each}”' for each in fitted.unmet], 6)}. Check the count and its "
                "unit, and the outlets' hours and limits. More evaluations may help too."
            )
        which = "it" if len(fitted.counts) == 1 else "them all"
        return f"{self.town.name} is fitted to {counts}, and meets {which}."

    @property
    def notes(self) -> list[str]:
        fit = self.calibrated
        narrowed = [
            f"{fit.model.label(name)}: {'{} ({})'.format(*fit.estimate(name))}"
            for name in fit.narrowed
            if not name.startswith("appeal.")
        ]
        lines = [f"What the counts decide most. {'; '.join(narrowed[:5])}."] if narrowed else []
        worlds = self.town.calibration.worlds if self.town.calibration else {}
        for outlet in (each for each in self.town.shops if f"appeal.{each.id}" in worlds):
            low, middle, high = np.quantile(worlds[f"appeal.{outlet.id}"], (0.05, 0.5, 0.95))
            lines.append(
                f"The appeal of {outlet.title} is {middle:.1f} ({low:.1f} to {high:.1f} in nine "
                "worlds of ten), where 0 is what its size and prices suggest."
            )
        # The fit's own runs came before the outlets were brought to their counts.
        has_outlets = any(name.startswith("appeal.") for name in worlds)
        kinds = ("The draws",) if has_outlets else ("The draws", "Only ")
        lines += [each for each in fit.doubts if each.startswith(kinds)]
        return [*lines, *self.after.notes]

    def to_dict(self) -> dict[str, object]:
        return self.after.to_dict() | {"answer": self.answer, "notes": self.notes}

    def __repr__(self) -> str:
        return printable(
            f"{self.answer}\n\n{replace(self.after.table, notes=self.notes).as_text()}"
        )

    def _repr_html_(self) -> str:
        return replace(self.after.table, notes=self.notes).as_html(caption=self.answer)


def _checked(
    place: TownData, counts: Sequence[Count], seed: int, executor: Executor | None, start: float
) -> Generator[float, None, Checks]:
    with closing(checking(place, counts, seed, executor)) as steps:
        for step in steps:
            if not isinstance(step, Checks):
                yield start + _CHECKING * step
    assert isinstance(step, Checks)
    return step


def _require_comparable(before: Checks, counts: Sequence[Count]) -> None:
    inside = dict(zip(before.counts, before.checks["inside"], strict=True))
    if idle := [title_of(before.town, each) for each in counts if inside[each] is None]:
        raise LabError(f"This town has nothing to compare with {listed(idle)}. Remove that count.")


def _logarithm(count: Count, value: float) -> float:
    """Shares and customers grow by factors, so they are fitted far more easily on this scale."""
    return math.log(value + (1 if count.outlet else 0.002))


def _logarithms(
    figures: Function, counts: Sequence[Count], setup: Setup, luck: Luck
) -> dict[str, float]:
    found: Any = figures(setup, luck)
    return {each.key: _logarithm(each, found[each.key]) for each in counts}


def fitting(
    place: Place, counts: Sequence[Count], evaluations: int, seed: int, executor: Executor | None
) -> Generator[float | TownFit[Place], None, None]:
    """Yields the share that is done, and last the result."""
    place = place.with_calibration(None)
    before = yield from _checked(place, counts, seed, executor, 0)
    _require_comparable(before, counts)
    opened = {name for each in counts for name in REOPENS.get(each.name, ())}
    priors = priors_of(place, opened) | {
        f"appeal.{each.outlet}": FIRST_APPEAL for each in counts if each.outlet
    }
    observed = {e.key: (_logarithm(e, e.low), _logarithm(e, e.high)) for e in counts}
    model = evidence_model(place, counts)
    model = replace(model, function=partial(_logarithms, model.function, counts))
    matching = _MATCHING * any(each.outlet for each in counts)
    with closing(
        calibration(model, observed, priors, evaluations=evaluations, seed=seed, executor=executor)
    ) as steps:
        for step in steps:
            if not isinstance(step, Calibrated):
                yield _CHECKING + (1 - 2 * _CHECKING - matching) * step[0] / step[1]
    assert isinstance(step, Calibrated)
    worlds = step.draws.drop("seed").head(WORLDS_KEPT).to_dict(as_series=False)
    fields = {"counts": counts, "fitted_from": as_they_are(place), "worlds": worlds}
    fitted = Calibration.from_data(fields, source="The fit")
    with closing(matched_appeals(place, fitted, seed, executor)) as rounds:
        for each in rounds:
            if isinstance(each, Calibration):
                fitted = each
            else:
                yield 1 - _CHECKING - matching * (1 - each)
    after = yield from _checked(
        place.with_calibration(fitted), counts, seed, executor, 1 - _CHECKING
    )
    outside = zip(after.counts, after.checks["inside"], strict=True)
    unmet = [title_of(place, each) for each, inside in outside if each in counts and not inside]
    town = place.with_calibration(fitted.replace(unmet=unmet))
    yield TownFit(town, step, before, replace(after, town=town))
