"""One evening on one core: labkit without its event log, against Mesa and SimPy, and by size."""

import time
from functools import partial
from itertools import count
from statistics import median

from labkit.core.luck import Luck
from labkit.evening import Design
from labkit.evening.definitions.setup import Setup
from labkit.evening.model import observe
from tests.benchmarks import mesa_evening, simpy_evening
from tests.benchmarks.measurement import Measurement
from tests.benchmarks.test_peers import town_of
from tests.evening.samples import CONTENT, KITCHEN, LOCKERS

ROUNDS, SECONDS_EACH = 15, 0.1


def setup_with(service, copies=1):
    """The shipped neighbourhood, or that many of it around one courtyard."""
    people = CONTENT.roster.residents
    households = len(CONTENT.roster.households)
    more = [
        each.replace(id=f"{each.id}{n}", household=each.household + n * households)
        for n in range(1, copies)
        for each in people
    ]
    return Setup(
        design=Design(services={1: service}),
        scenario=CONTENT.scenario("courtyard"),
        roster=CONTENT.roster.replace(residents=[*people, *more]),
    )


def milliseconds(*functions):
    """The functions take turns, so that a slow spell of the machine falls on them all."""
    times = [[] for _ in functions]
    for _ in range(ROUNDS):
        for function, own in zip(functions, times, strict=True):
            function()
            calls, start = 0, time.process_time()
            while (spent := time.process_time() - start) < SECONDS_EACH:
                function()
                calls += 1
            own.append(1000 * spent / calls)
    return [median(own) for own in times]


def under_luck(setup):
    runs = count()
    return lambda: observe(setup, Luck(0, next(runs)))


def measure():
    for name, service in (("Kitchen", KITCHEN), ("Lockers", LOCKERS)):
        setup = setup_with(service)
        town = town_of(setup)
        ours, mesa, simpy, lucky = milliseconds(
            partial(observe, setup, None),
            partial(mesa_evening.run, town),
            partial(simpy_evening.run, town),
            under_luck(setup),
        )
        yield Measurement(f"{name}: labkit", ours, "ms")
        yield Measurement(f"{name}: Mesa", mesa, "ms")
        yield Measurement(f"{name}: SimPy", simpy, "ms")
        yield Measurement(f"{name}: labkit, drawing fresh luck", lucky, "ms")
        yield Measurement(f"{name}: Mesa's time over labkit's", mesa / ours, "times", at_least=10)
        yield Measurement(f"{name}: SimPy's time over labkit's", simpy / ours, "times", at_least=2)
    small, middle, large = milliseconds(*(under_luck(setup_with(KITCHEN, n)) for n in (1, 10, 100)))
    yield Measurement("240 residents over 24", middle / small, "times", at_most=15)
    yield Measurement("2,400 residents over 240", large / middle, "times", at_most=15)
