"""What one use costs, with few tools in storage and with very many."""

from tests.benchmarks.figure import Figure
from tests.benchmarks.speed import milliseconds
from tests.tools.samples import CONTENT, given, rich, state


def user_with(tools):
    yard = rich(of=CONTENT, mining=10)
    for _ in range(tools - len(state(yard).tools)):
        given(yard, "pickaxe")
    state(yard).tools["pickaxe"].durability = state(yard).tools["pickaxe"].maximum = 10**9
    return lambda: yard.use("rock")


def measure():
    few, many = milliseconds(user_with(10), user_with(10_000))
    yield Figure("One use, 10 tools", 1000 * few, "µs")
    yield Figure("One use, 10,000 tools", 1000 * many, "µs")
    yield Figure("10,000 tools against 10", many / few, "times", at_most=1.15)
