import multiprocessing
import time

import pytest

from labkit import Home
from labkit.balance.draft import Draft
from labkit.workshop.realtime import RealtimeWorkshop
from tests.workshop.samples import write

HOUR = 3600


def buy_twenty(folder, start):
    shop = RealtimeWorkshop(Home(folder), None, time.monotonic)
    start.wait()
    for _ in range(20):
        shop.buy("practice_ball")


def test_two_processes_that_each_buy_twenty_items_end_with_forty(home):
    write(home.folder / "content", "items", "friendship_at_start = 1_000_000")
    shop, spawn = RealtimeWorkshop(home, None, time.monotonic), multiprocessing.get_context("spawn")
    shop.unlock()
    before, start = len(shop.item_levels), spawn.Barrier(2)
    buyers = [spawn.Process(target=buy_twenty, args=(home.folder, start)) for _ in range(2)]
    for each in buyers:
        each.start()
    for each in buyers:
        each.join()
    assert (len(shop.item_levels) - before, len(shop.autosaves.slots())) == (40, 1)


def test_two_benches_add_to_each_others_changes(home):
    one, other = Draft(home, None), Draft(home, None)
    one.change({"refund": 0.25})
    other.change({"mischief": 0.5})
    assert Draft(home, None).saved.changes == {"refund": 0.25, "mischief": 0.5}


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize(
    ("jumps", "counted"), [([-8, 8], 0), ([-8, 2, 8], 2), ([-3, -5, 9], 1), ([-8, 8, 5], 5)]
)
def test_a_clock_set_back_and_forward_again_gains_nothing(home, is_open, jumps, counted):
    wall = [1_700_000_000]
    shop = RealtimeWorkshop(home, None, lambda: 0, lambda: wall[0])
    for hours in jumps:
        wall[0] += hours * HOUR
        shop = shop if is_open else RealtimeWorkshop(home, None, lambda: 0, lambda: wall[0])
        shop.unlock()
    assert shop.elapsed_seconds == counted * HOUR
