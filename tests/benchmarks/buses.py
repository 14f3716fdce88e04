"""Buses: the router beside ferrobus, and what a timetable adds to an import.

With a map and a feed of your own: ``python -m tests.benchmarks.buses MAP.osm.pbf FEED.zip DATE``.
"""

import datetime as dt
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZipFile

import ferrobus
import numpy as np

from labkit.town import Town
from labkit.town.results.travel_matrix import TO_A_STOP_METRES, minutes_by_bus
from tests.benchmarks.measurement import Measurement
from tests.benchmarks.town import BLOCK_METRES, NEWPORT_HOUSEHOLDS, city_map, grid_lines, in_turns
from tests.town.bus_city import FERROBUS_KMH, at_ferrobus_pace, ferrobus_model, random_lines

POINTS, HOURS = 200, range(8, 20)
RIDES = 3  # as with two changes. ferrobus calls them transfers.
IMPORT = """
import sys
from labkit.town import Town
from tests.benchmarks.measurement import peak_gigabytes
town = Town.from_osm(sys.argv[1], gtfs=sys.argv[3:])
town.save(sys.argv[2])
assert town.notes
print(peak_gigabytes())
"""


def imported(*arguments):
    """The seconds and the gigabytes, in a process of its own."""
    start = time.perf_counter()
    gigabytes = float(subprocess.check_output([sys.executable, "-c", IMPORT, *arguments]))
    return time.perf_counter() - start, gigabytes


def beside_ferrobus(path, feed, day, folder):
    """From the points to the table of minutes. Both have read the map and the feed before."""
    ZipFile(feed).extractall(folder / "feed")
    town, model = (
        Town.from_osm(path, gtfs=feed, week_of=day),
        ferrobus_model(path, folder / "feed", day),
    )
    router, homes = at_ferrobus_pace(town), np.unique(town.residents.points, axis=0)
    rng, walk = np.random.default_rng(0), round(TO_A_STOP_METRES * 3.6 / FERROBUS_KMH)
    draws = [
        rng.choice(homes, POINTS, replace=False) for _ in range(16)
    ]  # more than are remembered
    for hours in (HOURS, HOURS[6:7]):
        times, turns = [3600 * hour for hour in hours], (iter(draws), iter(draws))

        def ours(times=times, turn=turns[0]):
            points = next(turn)
            return minutes_by_bus(
                router, points, points, [e + day.weekday() * 86_400 for e in times]
            )

        def theirs(times=times, turn=turns[1]):
            points = [ferrobus.create_transit_point(*each, model, walk) for each in next(turn)]
            return [ferrobus.travel_time_matrix(model, points, each, RIDES) for each in times]

        own, other = ours(), np.array(theirs(), dtype=float) / 60
        one, two = in_turns((ours, theirs), 5)
        yield Measurement(f"{POINTS} by {POINTS} points by bus, at {len(hours)} times", one, "s")
        yield Measurement("  ferrobus", two, "s")
        yield Measurement("  times as fast", two / one, "×", at_least=1)
        yield Measurement(
            "  pairs that ours reaches 2 minutes sooner", 100 * np.mean(own < other - 2), "%"
        )
        yield Measurement("  and 2 minutes later", 100 * np.mean(own > other + 2), "%")


def measure(path=None, feed=None, day=dt.date(2026, 1, 5)):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if path is None:
            osm, side = city_map(NEWPORT_HOUSEHOLDS), grid_lines(NEWPORT_HOUSEHOLDS)[-1]
            lines = random_lines(osm, side, 2 * BLOCK_METRES, np.random.default_rng(0), 40, 32)
            path, feed = osm.write(folder / "city.osm"), lines.write(folder / "feed.zip")
        (plain, _), (whole, gigabytes) = (
            imported(path, folder / "a"),
            imported(path, folder / "b", feed),
        )
        yield Measurement("An import with its buses", whole, "s")
        yield Measurement("  times as long as without", whole / plain, "×", at_most=3)
        yield Measurement("  peak memory", gigabytes, "GB", at_most=2)
        yield from beside_ferrobus(path, feed, day, folder)


if __name__ == "__main__":
    print(*measure(*map(Path, sys.argv[1:3]), dt.date.fromisoformat(sys.argv[3])), sep="\n")
