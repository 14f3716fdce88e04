"""Random numbers for compiled code, keyed by the run, the household, the day and a purpose."""

from enum import IntEnum
from hashlib import blake2b
from typing import Any

import numpy as np

from labkit.town.rules.compiling import rule
from labkit.town.rules.state import Household, Week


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


def key_of(household_id: str) -> int:
    return int.from_bytes(blake2b(household_id.encode(), digest_size=7).digest())


@rule
def _mixed(bits: Any) -> Any:  # noqa: ANN401
    """The output function of the SplitMix64 generator."""
    bits += np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@rule
def uniform(seed: int, key: int, day: int, purpose: int) -> float:
    own = _mixed(_mixed(np.uint64(seed)) ^ np.uint64(key))
    return float(_mixed(own ^ np.uint64(16 * day + purpose)) >> np.uint64(11)) / 2.0**53


@rule
def draw(week: Week, household: Household, purpose: Purpose) -> float:
    """From 0 up to 1."""
    return uniform(week.rules.seed, household.key, week.today.day, purpose.value)
