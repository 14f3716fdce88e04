"""Random numbers, keyed by the run, the household, a purpose, and a day or an outlet."""

import math
from enum import IntEnum

import numpy as np

from labkit.town.compiling import rule
from labkit.town.definitions.keyed_draws import mixed
from labkit.town.rules.state import Household, Outlet, Week

_mixed = rule(mixed)


class Purpose(IntEnum):
    VALUE_OF_TIME = 0
    PAYDAY = 1
    FIRST_PANTRY = 2
    END_OF_WORK = 3
    SETTING_OUT = 4
    PLACE_IN_LINE = 5
    COOKING = 6
    MEMORY = 7
    SMALL_CHANGE = 8
    MORE_CHANGE = 9
    TASTE = 10
    TOP_UP = 11
    TAKE_UP = 12
    LIFT = 13
    DAY_OF_LIFT = 14
    LAST_IN = 15
    BUS_PASS = 16


@rule
def luck_of(seed: int, key: int) -> int:
    return np.int64(_mixed(_mixed(np.uint64(seed)) ^ np.uint64(key)))  # type: ignore[return-value]


@rule
def uniform(luck: int, occasion: int, purpose: int) -> float:
    """Strictly between 0 and 1. The occasion is a day, or an outlet's key."""
    bits = _mixed(np.uint64(luck) ^ np.uint64(occasion << 7 | purpose))
    return (float(bits >> np.uint64(12)) + 0.5) / 2.0**52


@rule
def draw(week: Week, household: Household, purpose: Purpose) -> float:
    return uniform(household.luck, week.today.day, purpose.value)


@rule
def lasting(household: Household, purpose: Purpose) -> float:
    """The same on every day."""
    return uniform(household.luck, 0, purpose.value)


@rule
def taste_for(household: Household, outlet: Outlet) -> float:
    """From Gumbel's distribution with a mean of 0, which makes choice a logit model."""
    share = uniform(household.luck, outlet.key, Purpose.TASTE.value)
    return -math.log(-math.log(share)) - np.euler_gamma
