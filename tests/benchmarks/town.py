"""The town: against its twin in Mesa, as it grows, and what its two main answers take."""

import math
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from labkit.core.luck import Luck
from labkit.town import Proposal, Town, best_sites, compare
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import household_outcomes
from tests.benchmarks import mesa_town
from tests.benchmarks.measurement import Measurement
from tests.town.maps import OsmFile
from tests.town.samples import ESTATE, kitchen

BLOCK_METRES, HOMES_A_BLOCK = 150, 25


def seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def one_run(layout):
    return household_outcomes(layout, layout.play(Luck(0)))


def city(households):
    """A grid whose streets and shops grow with it, and a kitchen that has a queue.

    Every 1,000 households have a supermarket and two convenience stores.
    """
    side, osm = math.ceil(math.sqrt(households / HOMES_A_BLOCK)), OsmFile()
    lines = range(0, (side + 1) * BLOCK_METRES, BLOCK_METRES)
    for at in lines:
        osm.way([(at, y) for y in lines], highway="residential")
        osm.way([(x, at) for x in lines], highway="residential")
    for x, y in ((x, y) for x in lines[:-1] for y in lines[:-1]):
        osm.box(x + 75, y + 20, 40, 15, building="apartments", **{"building:flats": HOMES_A_BLOCK})
    rng = Luck(0).rng("shops")
    for kind in ["supermarket", "convenience", "convenience"] * (households // 1000):
        osm.node(*rng.uniform(0, lines[-1], 2), shop=kind)
    with tempfile.TemporaryDirectory() as folder:
        town = Town.from_osm(osm.write(Path(folder, "city.osm")), count=households)
    return town, kitchen(**osm.position(lines[side // 2], lines[side // 2]), price_cents=200)


def largest_town():
    """In a process of its own: import 100,000 households, and answer a question about them."""
    result = compare(*city(100_000), runs=10)
    assert result.answer
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


def measure():
    example, proposal = Town.load("example"), kitchen(**ESTATE, price_cents=200)
    for name, each in (("shops", Proposal()), ("shops and a kitchen", proposal)):
        layout = Layout.of(example, example.settings.assumptions, each)
        inputs = mesa_town.inputs_of(layout)
        ours = seconds(lambda: one_run(layout), 51)  # noqa: B023
        theirs = seconds(lambda: mesa_town.run(inputs, Luck(0)), 7)  # noqa: B023
        yield Measurement(f"The example town, {name}: one run", ours * 1000, "ms")
        yield Measurement("  its twin in Mesa", theirs * 1000, "ms")
        yield Measurement("  times as fast", theirs / ours, "×", at_least=50)

    with ThreadPoolExecutor(2) as threads:
        answer = seconds(lambda: compare(example, proposal, executor=threads).answer, 3)
        yield Measurement(
            "100 matched runs of the example town, and the answer", answer, "s", at_most=3
        )
        search = seconds(
            lambda: best_sites(example, "community_kitchen", executor=threads).answer, 1
        )
        yield Measurement("Its site search", search, "s", at_most=30)

    before = None
    for households in (1_000, 10_000, 100_000):
        start = time.perf_counter()
        town, proposal = city(households)
        layout = Layout.of(town, town.settings.assumptions, proposal)
        ready, run = time.perf_counter() - start, seconds(lambda: one_run(layout))  # noqa: B023
        yield Measurement(f"{households:,} households: import and routing", ready, "s")
        yield Measurement("  one run", run * 1000, "ms")
        if before:
            yield Measurement(
                "  import and routing, against a tenth as many", ready / before[0], "×", at_most=15
            )
            yield Measurement(
                "  one run, against a tenth as many", run / before[1], "×", at_most=15
            )
        before = ready, run
    code = "from tests.benchmarks.town import largest_town; largest_town()"
    gigabytes = float(subprocess.check_output([sys.executable, "-c", code]))
    yield Measurement(
        "100,000 households: peak memory of a comparison", gigabytes, "GB", at_most=1.5
    )
