"""Tools and modifiers: each feature, by what it does to a use."""

from typing import get_args

import pytest
from pytest import approx  # noqa: PT013

from labkit.tools import Yard
from labkit.tools.definitions.kinds import ToolKind
from tests.tools.samples import CONTENT, finish, given, refused, rich, row, state, wear_out


def first_use(
    prepare=lambda yard, tool: None, kind="pickaxe", task="rock", material="wood", **levels
):
    yard = rich(**levels)
    tool = given(yard, kind, material)
    prepare(yard, tool)
    return yard.use(task, tool=tool)


def test_the_content_has_every_type_and_category_and_five_materials():
    for field in ("type", "category"):
        used = {getattr(each, field) for each in CONTENT.tools.values()}
        assert used == set(get_args(ToolKind.model_fields[field].annotation))
    assert (len(CONTENT.tools) >= 25, len(CONTENT.materials)) == (True, 5)


def test_a_use_works_wears_teaches_and_takes_time():
    yard = rich()
    use = yard.use("rock")
    assert (use.work, use.wear, use.experience, use.minutes) == (10, 1, 5, 4)
    assert (use.progress, row(yard, "pickaxe")["durability"]) == (approx(1 / 3), 39)
    assert finish(yard, "rock", "pickaxe")[-1].gained == {"stone": 2}


def test_a_tool_weakens_as_it_wears_and_broken_it_offers_repairs():
    yard = rich()
    state(yard).tools["pickaxe"].durability = 2000
    assert yard.use("rock").work == approx(8)
    assert len(wear_out(yard, "pickaxe")) == 19
    refused(yard, lambda: yard.use("rock"), "broken. You can patch it with fibre or hone it or")


@pytest.mark.parametrize(
    ("material", "work", "life"),
    [
        ("wood", 10, 40),
        ("stone", 12, 70),
        ("iron", 15, 150),
        ("steel", 19, 260),
        ("starmetal", 24, 400),
    ],
)
def test_materials(material, work, life):
    yard = rich()
    tool = given(yard, "pickaxe", material)
    assert (row(yard, tool)["maximum"], yard.use("rock", tool=tool).work) == (life, approx(work))


def test_a_combination_tool_must_be_switched_and_a_contextual_one_adapts():
    yard = rich()
    billhook, key = given(yard, "billhook", "wood"), given(yard, "changeling_key")
    refused(yard, lambda: yard.use("tree", tool=billhook), "needs the mode fell")
    yard.switch_mode(billhook)
    assert yard.use("tree", tool=billhook).work == 7
    assert [yard.use(task, tool=key).work > 8 for task in ("rock", "pond")] == [True, True]


def test_a_conditional_modifier_applies_only_in_its_setting():
    yard = rich(done=["cave"])
    torch = given(yard, "torch")
    yard.switch_mode(torch, "fight")
    assert [yard.explain(torch, "power", task=task).value for task in ("rats", "bats")] == [4, 16]


def test_a_power_tool_is_fast_and_burns_fuel():
    yard = rich(mining=4)
    drill = given(yard, "steam_drill")
    assert (yard.use("rock", tool=drill).minutes, yard.goods["coal"]) == (2, 99)
    yard.sell("coal", 99)
    refused(yard, lambda: yard.use("rock", tool=drill), "another 1 coal")


def test_an_improvised_tool_comes_from_nothing_and_falls_apart():
    yard = Yard.new()
    yard.craft("scavenge")
    pick = yard.craft("flint_pick")
    yard.use("rock", tool=pick)
    refused(yard, lambda: yard.repair(pick, "patch"), "improvised")
    assert len(wear_out(yard, pick)) < 15
    assert pick not in [*yard.storage()["id"], *yard.hotbar]


def test_a_living_tool_grows_with_use_and_then_evolves():
    yard = rich(done=["ledge"])
    staff, growth = given(yard, "sapling_staff"), []
    for _ in range(5):
        growth.append(dict(yard.explain(staff, "power").factors).get("Growth", 1))
        for _ in range(10):
            yard.use("fairy_ring", tool=staff)
    assert growth == approx([1.15**n for n in range(5)])
    assert (row(yard, staff)["kind"], yard.explain(staff, "power").base) == ("elder_staff", 22)


def test_a_legendary_tool_doubles_the_yield():
    assert first_use(kind="starfall", material=None).gained == {"stone": 4}


def test_an_inherited_tool_is_better_for_each_owner():
    assert dict(rich().explain("hammer", "power").factors)["Handed down"] == 1.04


def test_age_gives_a_patina_up_to_a_limit():
    def days(count):
        return lambda yard, _tool: [yard.rest() for _ in range(count)]

    assert [first_use(days(n)).work for n in (4, 5, 99)] == approx([10, 10.2, 10 * 1.02**5])


def test_gems_fill_sockets_and_come_out_again():
    yard = rich()
    for gem in ("ruby", "sapphire"):
        yard.socket("pickaxe", gem)
    refused(yard, lambda: yard.socket("pickaxe", "amber"), "a free socket .* 2, all taken")
    use = yard.use("rock")
    assert (use.work, use.wear) == (12.5, 0.7)
    yard.unsocket("pickaxe")
    assert (yard.goods["ruby"], yard.use("rock").wear) == (100, 1)


def test_an_enchantment_needs_a_wand_and_replaces_the_last():
    yard = rich(arcana=1)
    refused(yard, lambda: yard.enchant("pickaxe", "plenty"), "a working tool to enchant")
    given(yard, "wand")
    yard.enchant("pickaxe", "plenty")
    assert finish(yard, "rock", "pickaxe")[-1].gained == {"stone": 3}
    yard.enchant("pickaxe", "endurance")
    assert (yard.use("rock").wear, yard.explain("pickaxe", "yield").value) == (0.5, 1)


def test_proficiency_a_technique_and_mastery():
    assert first_use(mining=2).work == approx(10 * 1.04**2)
    assert [first_use(kind="axe", task="tree", woodcraft=n).wear for n in (2, 3)] == [1, 0.8]
    assert [(u.wear, u.minutes) for u in (first_use(mining=9), first_use(mining=10))] == [
        (1, 4),
        (0.75, 3.2),
    ]


def test_skills_level_with_use_and_spill_into_related_ones():
    yard = rich()
    for _ in range(16):
        yard.use("rock")
    assert (yard.skills["mining"], yard.skills["smithing"], yard.skills["arcana"]) == (2, 1, 0)
    assert "Mining is now 2." in yard.news


def test_too_little_skill_names_what_is_needed():
    yard = rich(foraging=1)
    net = given(yard, "net")
    refused(yard, lambda: yard.use("pond", tool=net), r"Foraging 2 \(you have 1\)")


def test_a_figure_is_its_base_times_each_named_modifier_and_is_what_a_use_does():
    yard = rich(mining=1)
    tool = given(yard, "pickaxe")
    yard.socket(tool, "ruby")
    figure = yard.explain(tool, "power", task="rock")
    assert (figure.base, figure.factors) == (
        10,
        [("Iron", 1.5), ("Ruby", 1.25), ("Mining 1", 1.04)],
    )
    assert figure.value == yard.use("rock", tool=tool).work == approx(19.5)


def test_a_name_and_a_colour_are_ones_own():
    yard = rich()
    yard.personalise("axe", name="Biter", colour="#112233")
    refused(yard, lambda: yard.personalise("axe", colour="red"), "colour")
    assert repr(yard.use("tree", tool="axe")).startswith("Biter")
    assert state(yard).colour_of(state(yard).tools["axe"]) == "#112233"


@pytest.mark.parametrize(
    ("words", "found"),
    [("STONE gather", ["axe"]), ("forge", ["hammer"]), ("gran", ["hammer"]), ("[", [])],
)
def test_storage_is_searched_by_every_word(words, found):
    assert list(rich().storage(words)["id"]) == found


def test_the_hotbar_swaps_and_overflows_into_storage():
    yard = rich()
    yard.hold("sickle", slot=1)
    assert yard.hotbar[:4] == ["sickle", "axe", "hammer", "pickaxe"]
    *_, last = (given(yard, "torch") for _ in range(5))
    assert last not in yard.hotbar
    yard.hold(last)
    assert (yard.hotbar[0], yard.storage().height) == (last, 9)


def test_the_suggestion_is_the_quickest_tool_that_can_do_it_and_says_why():
    yard = rich()
    iron = given(yard, "pickaxe")
    given(yard, "steam_drill")  # quicker, but beyond a beginner
    assert (
        repr(yard.suggest("rock"))
        == "Iron pickaxe: 3.8 work a minute, against 2.5 for Wooden pickaxe."
    )
    assert yard.suggest("rock").tool == iron
    assert "The Market sells Torch for 6" in yard.suggest("cave").reason
