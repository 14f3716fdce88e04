"""What a proposal costs for each missed dinner that it avoids."""

import math

from labkit.experiments.statistics.intervals import Verdict, level_interval
from labkit.experiments.statistics.over_worlds import spread_of
from labkit.experiments.statistics.sums import Sums
from labkit.town.results.comparison_figures import ComparisonFigures
from labkit.town.results.wording import Estimate, amount
from labkit.town.rules.measures import MISSED, SUBSIDY

FURTHEST = 100  # times the mean, beyond which a range has no end


def cents_a_dinner(result: ComparisonFigures) -> Estimate | None:
    """None unless it costs something and clearly avoids some.

    The ends are Fieller's: the prices at which the cost, less the dinners at that price, has an end
    of its own range at zero. So a world whose few runs happen to gain nothing does no harm.
    """
    from scipy.optimize import brentq

    costs, gains = result.differences(SUBSIDY), -result.differences(MISSED)
    if costs.mean() <= 0 or result.matched.effects[MISSED].verdict is not Verdict.LOWER:
        return None
    mean = float(costs.mean() / gains.mean())

    def excess(price: float, end: int) -> float:
        left = costs - price * gains
        if result.is_fixed:
            return level_interval(Sums.of(left).samples()[0])[end]
        return spread_of(left).interval[end]

    def price_at(end: int, furthest: float, otherwise: float) -> float:
        if not excess(mean, end) or excess(mean, end) * excess(furthest, end) > 0:
            return otherwise if excess(mean, end) else mean
        return float(brentq(excess, mean, furthest, (end,), rtol=1e-3))

    return Estimate(mean, price_at(0, 0, 0), price_at(1, FURTHEST * mean, math.inf))


def in_words(cents: Estimate, currency: str) -> str:
    def show(each: float) -> str:
        return amount(float(f"{each:.2g}"), currency).removesuffix(".00")

    if math.isinf(cents.high):
        return f"{show(cents.mean)} ({show(cents.low)} or more)"
    mean, low, high = map(show, cents)
    return mean if low == high else f"{mean} ({low} to {high})"
