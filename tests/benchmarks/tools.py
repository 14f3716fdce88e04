"""What one use costs, with few tools in storage and with very many."""

import tempfile
import timeit
from functools import partial
from pathlib import Path
from statistics import median

from labkit import Home
from labkit.tools.rules import toolbox
from tests.benchmarks.measurement import Measurement
from tests.benchmarks.speed import milliseconds
from tests.tools.samples import CONTENT, rich, state
from tests.views.test_yard_view import YardScreen


def stock(yard, tools):
    while len(yard.tools) < tools:
        toolbox.put_in(yard, toolbox.make(yard, "pickaxe", "iron", 0), "for a test.")
    yard.tools["pickaxe"].durability = yard.tools["pickaxe"].maximum = 10**9


def user_with(tools):
    yard = rich(of=CONTENT, mining=10)
    stock(state(yard), tools)
    return lambda: yard.use("rock")


def measure():
    few, many = milliseconds(user_with(10), user_with(10_000))
    yield Measurement("One use, 10 tools", 1000 * few, "µs")
    yield Measurement("One use, 10,000 tools", 1000 * many, "µs")
    yield Measurement("10,000 tools against 10", many / few, "times", at_most=1.15)
    with tempfile.TemporaryDirectory() as folder:
        for tools in (10, 10_000):
            screen = YardScreen(Home(Path(folder, str(tools))))
            stock(screen.view._play.state, tools)
            seconds = median(timeit.repeat(partial(screen.click, "Use"), number=1, repeat=9))
            yield Measurement(
                f"A click on Use, saved and drawn, {tools:,} tools", 1000 * seconds, "ms"
            )
