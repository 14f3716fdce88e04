import pytest

from labkit import LabError
from labkit.tools import Content

TASK = 'tasks.new = { name = "New", action = "mine", work = 5, at = [5, 5], '


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "tasks.rock.yields = { ston = 1 }",
            "tasks.rock: 'ston' is not known. Did you mean 'stone'",
        ),
        ("tools.axe.modes = { fel = 1 }", "tools.axe.modes: 'fel' is not known"),
        ('materials.iron.good = "irn"', "materials.iron.good: 'irn'"),
        ('recipes.axe.tool = "ax"', "recipes.axe.tool: 'ax'"),
        ('enchantments.tide.when = "damp"', "enchantments.tide.when: 'damp'"),
        ('guilds.delvers.members = ["bran"]', "guilds.delvers.members: 'bran'"),
        ("quests.far_bank.goals = { brige = 1 }", "quests.far_bank.goals: 'brige'"),
        ('tasks.bridge.after = ["gate"]', "tasks.bridge.after: is circular"),
        (TASK + 'after = ["new"] }', "tasks.new.after: is circular (new needs new)"),
        (TASK + "tier = 6 }", "tasks.new: cannot be reached from the starting kit: no tool"),
        (TASK + "hands = 5 }", "tasks.new: cannot be reached"),
        (
            'goods.x = { name = "X", price = 1, for_sale = false }\n'
            + TASK
            + "takes = { x = 1 } }",
            "no way to get x",
        ),
        (
            "tools.lockpick.for_sale = false\ntools.changeling_key.for_sale = false",
            "tasks.gate: cannot be",
        ),
        ("tasks.rock.wear = -1", "tasks.rock.wear: -1 is too low"),
        ("materials.iron.times = { wear = -2 }", "materials.iron.times.wear: -2 is too low"),
        ("rules.spill = -0.1", "rules.spill: -0.1 is too low"),
        ("recipes.cloth.gives = { ruby = 1 }", "recipes.cloth: gives goods worth 40 for 6"),
        ("tools.axe.sokets = 1", "Did you mean 'sockets'"),
        ("tols.axe.price = 1", "Did you mean 'tools'"),
        ("tools.sapling_staff.stuff = 1", "both tools must take a material"),
        ("tools.hammer.stuff = 0", "hammer needs no material"),
        ("quests.far_bank.goals = { join = 5 }", "not 5 guilds"),
        (
            'tools.axe_2 = {name = "A", type = "hand", category = "combat", modes = {fell = 1}}',
            "Leave out the number",
        ),
        ("version = 2", "Only version 1"),
    ],
)
def test_a_fault_is_refused_on_load_by_file_and_entry(tmp_path, text, message):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/mine.toml").write_text(text)
    with pytest.raises(LabError) as caught:
        Content.load(tmp_path)
    assert message in str(caught.value)
    assert "mine.toml" in str(caught.value)
