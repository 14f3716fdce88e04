"""What labkit adds to a model: its cost for each run, and against the runner that Mesa has."""

import gc
import statistics
import time
import tracemalloc

import mesa
from mesa.examples import Schelling

from labkit.experiments import Observation, adapt, matched, sweep
from labkit.experiments.workers.pool import Pool
from tests.benchmarks.measurement import Measurement

HOMOPHILY, RUNS, STEPS, REPEATS = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8], 64, 20, 3


def trivial(params, luck):
    return {"y": params["x"] * luck.uniform("y")}


def crowd(drift: float = 0, rng=None):
    people = {"id": range(500), "kind": ["a", "b"] * 250, "wait": drift + rng.random(500)}
    return Observation({"y": rng.random()}, series={"queue": rng.random(1000)}, people=people)


def seconds(work):
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def with_labkit():
    with Pool(2) as pool:
        model = adapt(Schelling, steps=STEPS)
        return sweep(model, {"homophily": HOMOPHILY}, runs=RUNS, executor=pool).summary


def with_mesa():
    """Its ``max_steps`` is one less than the steps that it makes."""
    options = {"max_steps": STEPS - 1, "number_processes": 2, "display_progress": False}
    return mesa.batch_run(Schelling, {"homophily": HOMOPHILY, "seed": range(RUNS)}, **options)


def peak_megabytes(runs):
    tracemalloc.start()
    matched(crowd, {}, {"drift": 1}, runs=runs).by("kind")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def measure():
    best = min(
        seconds(lambda: matched(trivial, {"x": 1}, {"x": 2}, runs=20_000).summary) for _ in range(5)
    )
    yield Measurement("A trivial model, one run of one arm", best / 40_000 * 1e6, "µs", at_most=20)
    few, many = peak_megabytes(1_000), peak_megabytes(10_000)
    yield Measurement("Series and people, 1,000 runs", few, "MB")
    yield Measurement("Series and people, 10,000 runs", many, "MB", at_most=1.5 * few)
    pairs = [(seconds(with_labkit), seconds(with_mesa)) for _ in range(REPEATS)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    yield Measurement("Schelling on two workers, labkit's sweep", ours, "s")
    yield Measurement("Schelling on two processes, Mesa's batch_run", theirs, "s")
    yield Measurement("labkit against Mesa", ours / theirs, "times", at_most=1.1)
