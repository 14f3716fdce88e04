"""95% intervals, and what they allow one to say. SciPy is loaded only when one is needed."""

import math
from enum import StrEnum
from typing import NamedTuple

TAIL = 0.025


class Verdict(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    NEGLIGIBLE = "negligible"
    UNDECIDED = "undecided"


class Interval(NamedTuple):
    low: float
    high: float


def mean_interval(mean: float, deviation: float, count: int) -> Interval:
    """Student's t interval. One run bounds nothing."""
    from scipy.special import stdtrit

    if count < 2:
        return Interval(-math.inf, math.inf)
    half = float(stdtrit(count - 1, 1 - TAIL)) * deviation / math.sqrt(count)
    return Interval(mean - half, mean + half)


def share_interval(hits: int, count: int) -> Interval:
    """Clopper and Pearson's interval: within 0 to 1, and not a point when every run agrees."""
    from scipy.special import betaincinv

    return Interval(
        float(betaincinv(hits, count - hits + 1, TAIL)) if hits else 0,
        float(betaincinv(hits + 1, count - hits, 1 - TAIL)) if hits < count else 1,
    )


def verdict_of(interval: Interval, margin: float) -> Verdict:
    if -margin <= interval.low and interval.high <= margin:
        return Verdict.NEGLIGIBLE
    if interval.low > 0:
        return Verdict.HIGHER
    return Verdict.LOWER if interval.high < 0 else Verdict.UNDECIDED
