"""A walk-in clinic. Its figures are invented."""

from typing import Annotated

import numpy as np
from pydantic import Field

from labkit.experiments import Measure, Observation, adapt


def clinic(
    rng: np.random.Generator,
    nurses: Annotated[int, Field(ge=1, le=8)] = 3,
    arrivals_per_hour: Annotated[float, Field(ge=1, le=20)] = 11.0,
    visit_minutes: Annotated[float, Field(ge=5, le=40)] = 15.0,
    urgent_first: bool = False,
) -> Observation:
    """Sixty patients come to a walk-in clinic, and one in five is urgent."""
    arrives = rng.exponential(60 / arrivals_per_hour, 60).cumsum().tolist()
    visit, urgent = rng.exponential(visit_minutes, 60), rng.random(60) < 0.2
    free_at, unseen, wait = np.zeros(nurses), list(range(60)), np.zeros(60)
    while unseen:
        now = max(float(free_at.min()), arrives[unseen[0]])
        ahead = [n for n in unseen if arrives[n] <= now and urgent[n] and urgent_first]
        unseen.remove(n := (ahead or unseen)[0])
        wait[n], free_at[free_at.argmin()] = now - arrives[n], now + visit[n]
    people = {"need": np.where(urgent, "urgent", "routine"), "wait": wait}
    measures = {"wait": wait.mean(), "longest_wait": wait.max()}
    return Observation(measures, series={"wait_by_patient": wait}, people=people)


minutes = Measure(unit="min", better="lower")
model = adapt(clinic, measures={"wait": minutes, "longest_wait": minutes})
