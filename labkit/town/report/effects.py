"""What each of several designs changes, against today on the same luck."""

import numpy as np

from labkit.experiments.effects import Effect
from labkit.experiments.observation import Array
from labkit.experiments.sums import ArmSums
from labkit.town.rules.measures import MEASURES


def effects_against(today: Array, designs: Array, measure: str) -> list[Effect]:
    """Both have a row for each run, and ``designs`` has a column for each design."""
    arms = np.stack(np.broadcast_arrays(today[:, None], designs), axis=1)
    return [
        Effect(original, changed, difference, MEASURES[measure])
        for original, changed, difference in ArmSums().plus(arms).samples()
    ]
