"""How often labkit's intervals hold the true difference, in experiments where that is known."""

import math
from functools import partial

from labkit.experiments import matched
from tests.benchmarks.measurement import Measurement

EXPERIMENTS = 1000


def normal(params, luck):
    return {"y": luck.normal("shared") + params["on"] * (1 + luck.normal("own"))}


def log_normal(sigma, params, luck):
    return {"y": params["on"] * math.exp(sigma * luck.normal("own"))}


def event(before, after, params, luck):
    return {"y": luck.uniform("it") < (after if params["on"] else before)}


# A model, its true difference, the runs, and the least coverage that will do.
CASES = {
    "Normal differences, 20 runs": (normal, 1, 20, 93),
    "Normal differences, 200 runs": (normal, 1, 200, 93),
    "Log-normal with sigma 1, 200 runs": (partial(log_normal, 1), math.exp(0.5), 200, 93),
    "Log-normal with sigma 2, 200 runs": (partial(log_normal, 2), math.exp(2), 200, 85),
    "A risk from 20% to 30%, 200 runs": (partial(event, 0.2, 0.3), 0.1, 200, 93),
    "A risk from 0.1% to 0.5%, 200 runs": (partial(event, 0.001, 0.005), 0.004, 200, 93),
}


def measure():
    for name, (model, truth, runs, least) in CASES.items():
        results = (
            matched(model, {"on": 0}, {"on": 1}, runs=runs, seed=seed)
            for seed in range(EXPERIMENTS)
        )
        intervals = (each.summary.select("low", "high").row(0) for each in results)
        covered = sum(low <= truth <= high for low, high in intervals)
        yield Measurement(name, 100 * covered / EXPERIMENTS, "%", at_least=least)
