"""Whole games: a scripted one, and random ones."""

import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from labkit import LabError
from labkit.tools import Yard
from tests.tools.samples import CONTENT, rich, snapshot, state

TASKS = {task.name: key for key, task in CONTENT.tasks.items()}


class Newcomer:
    """Does what the yellow bar says, and breaks rocks when short of coins."""

    def __init__(self, seed):
        self.yard = Yard.new(seed=seed)

    def work(self, task, may_switch=True):
        tool = self.yard.suggest(task).tool
        if may_switch:
            self.yard.switch_mode(tool, CONTENT.tasks[task].action)
        self.yard.use(task, tool=tool)

    def afford(self, coins):
        yard = self.yard
        while yard.goods.get("coins", 0) < coins:
            if not yard.suggest("rock").tool:
                yard.craft("scavenge")
                yard.craft("flint_pick")
            self.work("rock")
            if "stone" in yard.goods:
                yard.sell("stone", yard.goods["stone"])

    def step(self):
        yard, hint = self.yard, self.yard.next_step
        if match := re.match(r"Use .* on ([^.(]*\w)|(.*) says", hint):
            self.work(TASKS[match[1] or match[2]], may_switch="switch" in hint or match[2])
        elif match := re.search(r"sells (.*) for (\d+)", hint):
            self.afford(int(match[2]))
            for kind, tool in CONTENT.tools.items():
                for material in CONTENT.materials if tool.stuff else [None]:
                    if state(yard).plain_name(kind, material) == match[1]:
                        yard.buy_tool(kind, material=material)
        elif "Repair a worn" in hint or "is broken" in hint:
            self.afford(2)
            yard.buy("fibre")
            worn = yard.storage().sort(yard.storage()["durability"] / yard.storage()["maximum"])
            named = [tool for tool, name in worn.select("id", "name").rows() if name in hint]
            yard.repair((named or worn["id"])[0], "patch")
        elif "hands" in hint:
            self.afford(6)
            yard.hire("suki")
        elif match := re.search(r"another (\d+) (\w+)", hint):
            self.afford(20)
            yard.buy(match[2], int(match[1]))
        elif "Exploring" in hint:
            self.afford(10)
            yard.take_lesson("suki", "exploring")
        else:
            assert "rest" in hint, hint
            yard.rest()


@pytest.mark.parametrize("seed", range(5))
def test_following_the_hints_leads_from_the_starting_kit_to_the_legendary_tool(seed):
    player = Newcomer(seed)
    for _ in range(300):
        if "starfall" in player.yard.storage()["id"]:
            break
        player.step()
    assert player.yard.quests_done == list(CONTENT.quests)
    assert player.yard.use("rock", tool="starfall").progress == 1


def test_the_hint_knows_of_a_loan_and_of_a_way_up_from_nothing():
    yard = Yard.new()
    yard.lend("pickaxe", "bram")
    yard.buy("iron")
    assert "Bram has Wooden pickaxe; rest" in yard.next_step
    assert "Scavenge, then Flint pick" in yard.next_step


def one_of(table):
    return st.sampled_from(list(table))


TOOL, MATERIAL = st.integers(0, 30), st.none() | one_of(CONTENT.materials)
DEALS = st.one_of(
    st.tuples(st.just("buy"), one_of(CONTENT.goods), st.integers(1, 9)),
    st.tuples(st.just("sell"), one_of(CONTENT.goods), st.integers(1, 9)),
    st.tuples(st.just("buy_tool"), one_of(CONTENT.tools), MATERIAL),
    st.tuples(st.just("craft"), one_of(CONTENT.recipes), MATERIAL),
    st.tuples(st.just("sell_tool"), TOOL),
    st.tuples(st.just("repair"), TOOL, one_of(CONTENT.repairs)),
    st.tuples(st.just("upgrade"), TOOL, one_of(CONTENT.materials)),
    st.tuples(st.just("socket"), TOOL, st.sampled_from(["ruby", "amber"])),
    st.tuples(st.just("unsocket"), TOOL),
    st.tuples(st.just("enchant"), TOOL, one_of(CONTENT.enchantments)),
)


def deal(yard, name, first, *rest):
    tools = list(state(yard).tools) or ["none"]
    first = tools[first % len(tools)] if isinstance(first, int) else first
    if name in ("craft", "buy_tool"):
        return getattr(yard, name)(first, material=rest[0])
    return getattr(yard, name)(first, *rest)


def wealth(yard):
    """Coins, goods at their price, and each tool at all that went into it."""
    tools = [*state(yard).tools.values(), *(loan.tool for loan in state(yard).loans.values())]
    gems = Counter(gem for tool in tools for gem in tool.gems)
    return CONTENT.value_of(yard.goods) + CONTENT.value_of(gems) + sum(tool.worth for tool in tools)


class Trader(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.yard = rich(of=CONTENT, smithing=9, arcana=2)
        self.yard.buy_tool("wand")

    def attempt(self, deed):
        before = snapshot(self.yard)
        try:
            return deed()
        except LabError:
            assert state(self.yard) == before
            return None

    @rule(what=DEALS)
    def deal(self, what):
        before = wealth(self.yard)
        self.attempt(lambda: deal(self.yard, *what))
        assert wealth(self.yard) <= before

    @rule(
        task=st.sampled_from(["rock", "tree", "flax", "rats", "iron_vein"]), uses=st.integers(1, 25)
    )
    def work(self, task, uses):
        yard, tool = self.yard, self.yard.suggest(task).tool
        self.attempt(lambda: yard.switch_mode(tool, CONTENT.tasks[task].action))
        for _ in range(uses):
            before, fuel = Counter(yard.goods), state(yard).tools.get(tool)
            if use := self.attempt(lambda: yard.use(task, tool=tool)):
                burnt = Counter(CONTENT.tools[fuel.kind].fuel)
                assert Counter(yard.goods) + burnt == before + Counter(use.gained)

    @rule(n=TOOL, who=one_of(CONTENT.neighbours), days=st.integers(1, 3))
    def lend_and_rest(self, n, who, days):
        tools = list(state(self.yard).tools) or ["none"]
        self.attempt(lambda: self.yard.lend(tools[n % len(tools)], who, days=days))
        self.yard.rest()

    @invariant()
    def durability_is_in_bounds_and_the_books_balance(self):
        yard = state(self.yard)
        assert all(0 <= tool.durability <= tool.maximum > 0 for tool in yard.tools.values())
        assert min(yard.bag.values()) >= 0 <= yard.stamina <= 100
        assert set(yard.hotbar) <= {None, *yard.tools}
        for good in ("coins", *CONTENT.goods):
            assert sum(book.get(good, 0) for book in yard.books.values()) == 0


TestTrader = Trader.TestCase
TestTrader.settings = settings(max_examples=30, stateful_step_count=40)


def sell_up(yard):
    for tool in list(state(yard).tools):
        yard.sell_tool(tool)
    for good, amount in yard.goods.items():
        if good != "coins":
            yard.sell(good, amount)
    return yard.goods["coins"]


def test_a_master_who_buys_crafts_repairs_and_sells_everything_ends_no_richer():
    """Counted in coins alone, and with the goods to begin with bought and sold like any other."""
    done = Counter()

    @settings(max_examples=150)
    @given(st.lists(DEALS, max_size=12), one_of(CONTENT.recipes), MATERIAL)
    def check(deals, recipe, material):
        yard = rich(of=CONTENT, smithing=10, woodcraft=10)
        start = sell_up(yard)
        yard.buy_tool("anvil", material="iron")
        for good in (key for key, each in CONTENT.goods.items() if each.for_sale):
            yard.buy(good, 10)
        worn = yard.buy_tool("pickaxe", material="iron")
        state(yard).tools[worn].durability //= 2
        for what in [("craft", recipe, material), *deals] * 3:
            with suppress(LabError):
                deal(yard, *what)
                done[what[0]] += 1
        assert sell_up(yard) <= start

    check()
    assert (
        min(done[each] for each in ("craft", "repair", "socket", "buy_tool", "sell_tool")) >= 5
    ), done
