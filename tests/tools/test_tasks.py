"""Tasks and exchanges: each feature, by what it changes."""

import pytest
from pytest import approx  # noqa: PT013

from labkit.tools import Yard
from tests.tools.samples import finish, given, refused, rich, row, state, wear_out


@pytest.mark.parametrize(
    ("task", "kind", "gained"),
    [
        ("tree", "axe", {"timber": 3}),
        ("flax", "sickle", {"fibre": 2}),
        ("pond", "fishing_rod", {"fish": 2}),
        ("rats", "billhook", {"coins": 9}),
        ("fence", "hammer", {"coins": 14}),
    ],
)
def test_a_finished_task_gives_its_yield(task, kind, gained):
    yard = rich()
    assert finish(yard, task, given(yard, kind))[-1].gained == gained


def test_a_task_needs_its_action_and_its_tier_and_some_are_done_once():
    yard = rich()
    refused(yard, lambda: yard.use("tree"), "takes a tool to fell")
    refused(yard, lambda: yard.use("iron_vein"), r"tier 2 \(this is tier 1\)")
    refused(yard, lambda: yard.use("rok"), "Did you mean 'rock'")
    finish(yard, "fence", "hammer")
    refused(yard, lambda: yard.use("fence", tool="hammer"), "done already")


def test_building_takes_its_materials_once_and_a_neighbours_hands_for_a_day():
    yard = rich()
    refused(yard, lambda: yard.use("bridge", tool="hammer"), "2 pairs of hands")
    yard.hire("suki")
    finish(yard, "bridge", "hammer")
    assert (yard.goods["timber"], yard.goods["coins"]) == (102 - 4, 10_020 - 6)
    saw = given(yard, "crosscut_saw")
    assert yard.use("old_oak", tool=saw).work > 40
    yard.rest()
    refused(yard, lambda: yard.use("old_oak", tool=saw), "2 pairs of hands")


@pytest.mark.parametrize(
    ("way_in", "kind", "beyond"),
    [
        ("cave", "torch", "bats"),
        ("ledge", "rope", "fairy_ring"),
        ("trail", "map", "green_stone"),
        ("gate", "lockpick", "star"),
    ],
)
def test_exploring_opens_a_hidden_area(way_in, kind, beyond):
    yard = rich(done=["bridge", "black_stone"], exploring=1)
    tool = given(
        yard,
        {"bats": "billhook", "fairy_ring": "wand", "green_stone": "sickle", "star": "pickaxe"}[
            beyond
        ],
    )
    refused(yard, lambda: yard.use(beyond, tool=tool), "first")
    finish(yard, way_in, given(yard, kind))
    assert yard.use(beyond, tool=tool).progress > 0


def test_the_puzzle_goes_in_order_and_a_wrong_tool_gets_the_riddle():
    yard = rich(done=["trail"])
    refused(yard, lambda: yard.use("grey_stone", tool="hammer"), "Green stone first")
    refused(yard, lambda: yard.use("green_stone", tool="axe"), "Cut my green coat")
    for stone, tool in (("green", "sickle"), ("grey", "hammer"), ("black", given(yard, "torch"))):
        finish(yard, f"{stone}_stone", tool)
    assert "A gate shows in the hill." in yard.news


def test_preparation_helps_for_a_while():
    yard = rich()
    finish(yard, "grindstone", given(yard, "whetstone"))
    assert yard.use("rock").work == 13
    yard.rest()
    assert "A keen edge" not in dict(yard.explain("pickaxe", "power").factors)


def test_creative_work_pays_by_quality():
    def pay(level):
        yard = rich(artistry=level)
        return finish(yard, "mural", given(yard, "paintbrush"))[-1].gained["coins"]

    assert (pay(0), pay(8)) == approx((10, 10 * 1.03**8 * 1.2), abs=1)


def test_hazards_cost_stamina_which_guards_save_and_a_kit_or_a_night_restores():
    yard = rich()
    billhook = given(yard, "billhook")
    harms = [yard.use("rats", tool=billhook).harm]
    for guard in ("shield", "quilted_armour"):
        given(yard, guard)
        harms.append(yard.use("rats", tool=billhook).harm)
    assert (harms, yard.stamina) == ([10, 6, 4], 80)
    assert row(yard, "shield")["durability"] == 148
    state(yard).stamina = 3
    refused(yard, lambda: yard.use("rats", tool=billhook), "4 stamina")
    finish(yard, "first_aid", given(yard, "medical_kit"))
    assert yard.stamina == 43
    yard.rest()
    assert (yard.stamina, yard.day) == (100, 2)


def test_the_crafting_tool_and_the_crafters_skill_set_speed_and_quality():
    def crafted(smithing, helper=None):
        yard = rich(smithing=smithing)
        if helper:
            given(yard, helper)
        tool = yard.craft("pickaxe", material="stone")
        return row(yard, tool)["maximum"], state(yard).now / 60, yard.use("rock", tool=tool).work

    plain, skilled, equipped = crafted(0), crafted(2), crafted(2, "anvil")
    assert plain == approx((70 * 1.05, 20 / 0.95, 12 * 1.05**0.5), rel=0.002)
    assert plain[0] < skilled[0] < equipped[0]
    assert equipped[1] == approx(20 / 1.5, rel=0.002)


def test_a_custom_tool_has_a_trait_and_takes_skill():
    novice, smith = rich(), rich(smithing=2)
    refused(novice, lambda: novice.craft("axe", trait="heavy"), "Smithing 2")
    assert smith.use("tree", tool=smith.craft("axe", trait="heavy")).minutes == 5


def test_a_refusal_names_all_that_is_missing():
    yard = Yard.new()
    refused(yard, lambda: yard.craft("steel"), r"another 2 iron, 2 coal; Smithing 3 \(you have 0\)")
    refused(yard, lambda: yard.buy_tool("wand"), "another 10 coins")
    refused(yard, lambda: yard.buy_tool("starfall"), "not for sale")
    refused(yard, lambda: yard.sell("timber", 3), "another 1 timber")
    refused(yard, lambda: yard.buy("coal", -1), "amount must be")
    refused(yard, lambda: yard.socket("axe", "coal"), "no gem 'coal'")
    refused(yard, lambda: yard.repair("axe", "patch"), "needs no repair")
    refused(yard, lambda: yard.upgrade("axe", "wood"), "no better")


def test_an_upgrade_keeps_the_tool_and_raises_its_tier():
    yard = rich()
    yard.socket("pickaxe", "ruby")
    yard.upgrade("pickaxe", "stone")
    assert (yard.goods["stone"], yard.use("iron_vein").work) == (97, approx(15))


@pytest.mark.parametrize(
    ("method", "durability", "maximum", "coins"),
    [("patch", 17.6, 35.2, 0), ("hone", 13.58, 38.8, 0), ("reforge", 38, 38, 3)],
)
def test_repairs_differ_in_cost_in_what_they_restore_and_in_what_they_take(
    method, durability, maximum, coins
):
    yard = rich()
    given(yard, "whetstone")
    wear_out(yard, "pickaxe")
    yard.repair("pickaxe", method)
    assert (row(yard, "pickaxe")["durability"], row(yard, "pickaxe")["maximum"]) == (
        durability,
        maximum,
    )
    assert yard.goods["coins"] == 10_020 - coins


def test_a_repair_that_would_do_harm_is_refused():
    yard = rich()
    yard.use("rock")
    refused(yard, lambda: yard.repair("pickaxe", "patch"), "too little worn")


def test_the_market_pays_half_and_less_for_wear_and_a_neighbour_barters():
    yard = rich()
    new, used = (yard.buy_tool("pickaxe", material="iron") for _ in range(2))
    for _ in range(75):
        yard.use("rock", tool=used)
    assert (yard.goods["coins"], yard.sell_tool(new), yard.sell_tool(used)) == (
        10_020 - 108,
        27,
        13,
    )
    yard.craft("coal_for_fish")
    assert (yard.goods["fish"], yard.goods["coal"]) == (98, 103)


def test_a_loan_comes_back_on_its_day_worn_and_with_rent():
    yard = rich()
    refused(yard, lambda: yard.lend("axe", "bram"), "to mine or forge")
    yard.lend("pickaxe", "bram", days=2)
    yard.rest()
    refused(yard, lambda: yard.use("rock", tool="pickaxe"), "Bram has Wooden pickaxe until day 3")
    yard.rest()
    assert (row(yard, "pickaxe")["durability"], yard.goods["coins"]) == (32, 10_022)


def test_a_neighbour_teaches_up_to_their_own_level_and_a_guild_forms():
    yard = rich()
    for _ in range(4):
        yard.take_lesson("bram", "mining")
    refused(yard, lambda: yard.take_lesson("bram", "mining"), "nothing to teach")
    refused(yard, lambda: yard.form_guild("delvers"), "Suki to know you")
    yard.hire("suki")
    before = yard.explain("pickaxe", "power").value
    yard.form_guild("delvers")
    assert (yard.skills["mining"], yard.use("rock").work) == (4, approx(1.15 * before))
    [heirloom] = yard.storage("patience")["id"]
    assert dict(yard.explain(heirloom, "power").factors)["Handed down"] == approx(1.04**3)
