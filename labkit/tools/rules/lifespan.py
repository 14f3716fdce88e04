"""Checks a forecast by simulation: new tools are used under the game's rules until they break."""

from dataclasses import dataclass, replace
from statistics import fmean, quantiles

from labkit.core.arguments import look_up
from labkit.core.errors import LabError
from labkit.tools.definitions.content import Content
from labkit.tools.definitions.kinds import Stat
from labkit.tools.rules import smithy, toolbox, using
from labkit.tools.rules.forecast import forecast, scratch_copy
from labkit.tools.rules.new_game import new_yard
from labkit.tools.rules.stats import values_of

MAX_USES = 20_000_000


@dataclass(frozen=True, slots=True)
class Lifespan:
    """``low`` and ``high`` bound the middle 95% of the simulated lives."""

    predicted_uses: float
    simulated_mean: float
    low: float
    high: float


def lifespan_of(
    content: Content, kind: str, material: str | None, task_key: str, runs: int, seed: int
) -> Lifespan:
    """Simulate a new tool's life, ignoring whether a beginner has the skill, tier and help."""
    yard, task = new_yard(content, seed), look_up(content.tasks, task_key, "task")
    look_up(content.tools, kind, "kind of tool")
    tool = toolbox.make(yard, kind, smithy.material_for(yard, kind, material), worth=0)
    predicted = forecast(yard, tool, task).uses
    if predicted * runs > MAX_USES:
        raise LabError(f"That is more than {MAX_USES:,} uses. Ask for fewer runs.")
    # Only the wear of each use is random, so the nth use has the same stats in every life.
    lives, figures = [], list[dict[Stat, float]]()
    for run in range(runs):
        trial, copy = scratch_copy(yard, replace(tool, id=f"life {run}"))
        while copy.durability and task.action in trial.kind_of(copy).modes:
            if copy.uses == len(figures):
                figures.append(values_of(trial, copy, task.action, task))
            using.swing(trial, copy, task, figures[copy.uses])
        lives.append(copy.uses)
    cuts = quantiles(lives * 2, n=40, method="inclusive")
    return Lifespan(predicted, fmean(lives), cuts[0], cuts[-1])
