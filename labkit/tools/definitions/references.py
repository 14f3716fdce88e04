"""Checks across entries: unknown names, circular tasks, and recipes that create money."""

import re
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from labkit.core.errors import Fault, FaultPath, quote, suggest
from labkit.tools.definitions.kinds import COINS, Deed, Gift, Modifier, Tables

# A reference is (its path in the content, the names used there, the names that exist).
Reference = tuple[FaultPath, Iterable[str | None], Collection[str]]


def faults_of(content: Tables) -> Iterator[Fault]:
    dangling = [
        Fault(where, f"{quote(name)} is not known. {suggest(name, known)}")
        for where, names, known in (*_in_things(content), *_in_doings(content))
        for name in names
        if name is not None and name not in known
    ]
    yield from dangling or [*_circles(content), *_misfits(content), *_contradictions(content)]


def _conditions(content: Tables) -> set[str]:
    tags = (tag for task in content.tasks.values() for tag in task.tags)
    return {*content.actions, *content.skills, *tags}


def _whens(*modifiers: Modifier | None) -> list[str | None]:
    return [each.when for each in modifiers if each]


def _in_things(content: Tables) -> Iterator[Reference]:
    goods, conditions = [COINS, *content.goods], _conditions(content)
    for name, rule in content.rules:
        if isinstance(rule, Modifier):
            yield ("rules", name, "when"), [rule.when], conditions
    yield ("rules", "upgrade_action"), [content.rules.upgrade_action], content.actions
    for key, skill_name in content.actions.items():
        yield ("actions", key), [skill_name], content.skills
    for key, skill in content.skills.items():
        yield ("skills", key, "related"), skill.related, content.skills
        yield ("skills", key, "techniques"), _whens(*skill.techniques), conditions
    for key, good in content.goods.items():
        yield ("goods", key, "socketed"), _whens(good.socketed), conditions
    for table in ("materials", "enchantments", "traits", "guilds"):
        for key, modifier in getattr(content, table).items():
            yield (table, key, "when"), _whens(modifier), conditions
    for key, material in content.materials.items():
        yield ("materials", key, "good"), [material.good], content.goods
    for key, enchantment in content.enchantments.items():
        yield ("enchantments", key, "takes"), enchantment.takes, goods
        yield ("enchantments", key, "action"), [enchantment.action], content.actions
    for key, tool in content.tools.items():
        yield ("tools", key, "modes"), tool.modes, content.actions
        yield ("tools", key, "fuel"), tool.fuel, goods
        yield ("tools", key, "grows"), [tool.grows.into if tool.grows else None], content.tools
        yield ("tools", key), _whens(*tool.modifiers, tool.protects, tool.grows), conditions


def _in_doings(content: Tables) -> Iterator[Reference]:
    goods = [COINS, *content.goods]
    yield ("start", "goods"), content.start.goods, goods
    for where, gift in _gifts(content):
        yield where, [gift.tool], content.tools
        yield where, [gift.material], content.materials
    for key, task in content.tasks.items():
        yield ("tasks", key, "action"), [task.action], content.actions
        yield ("tasks", key, "after"), task.after, content.tasks
        yield ("tasks", key), [*task.takes, *task.yields], goods
        yield ("tasks", key, "prepares"), _whens(task.prepares), _conditions(content)
    for table in ("recipes", "repairs"):
        for key, exchange in getattr(content, table).items():
            yield (table, key, "takes"), exchange.takes, goods
            yield (table, key, "action"), [exchange.action], content.actions
    for key, recipe in content.recipes.items():
        yield ("recipes", key, "gives"), recipe.gives, goods
        yield ("recipes", key, "tool"), [recipe.tool], content.tools
        yield ("recipes", key, "trader"), [recipe.trader], content.neighbours
    for key, neighbour in content.neighbours.items():
        yield ("neighbours", key, "borrows"), neighbour.borrows, content.actions
        yield ("neighbours", key, "teaches"), neighbour.teaches, content.skills
    for key, guild in content.guilds.items():
        yield ("guilds", key, "skill"), [guild.skill], content.skills
        yield ("guilds", key, "members"), guild.members, content.neighbours
    for key, quest in content.quests.items():
        yield ("quests", key, "goals"), quest.goals, [*content.tasks, *map(str, Deed)]
        yield ("quests", key, "reward"), quest.reward, goods


def _gifts(content: Tables) -> Iterator[tuple[FaultPath, Gift]]:
    yield from ((("start", "tools"), gift) for gift in content.start.tools)
    for key, guild in content.guilds.items():
        if guild.heirloom:
            yield ("guilds", key, "heirloom"), guild.heirloom
    for key, quest in content.quests.items():
        if quest.prize:
            yield ("quests", key, "prize"), quest.prize


def _circles(content: Tables) -> Iterator[Fault]:
    try:
        TopologicalSorter({key: task.after for key, task in content.tasks.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        for key in circle[1:]:
            yield Fault(("tasks", key, "after"), f"is circular ({' needs '.join(circle)}).")


def _misfits(content: Tables) -> Iterator[Fault]:
    if COINS in content.goods:
        yield Fault(("goods", COINS), "is the money. Give the good another name.")
    for key in content.tasks.keys() & set(Deed):
        yield Fault(("tasks", key), "is the name of a deed in quests. Give the task another.")
    for where, gift in _gifts(content):
        if bool(gift.material) != bool(content.tools[gift.tool].stuff):
            yield Fault(where, f"{gift.tool} needs {'no' if gift.material else 'a'} material.")
    for key, tool in content.tools.items():
        if re.search(r"_\d+$", key):
            yield Fault(("tools", key), "ends like the ID of a second tool. Leave out the number.")
        grown = content.tools[tool.grows.into] if tool.grows and tool.grows.into else tool
        if bool(grown.stuff) != bool(tool.stuff):
            yield Fault(("tools", key, "grows"), "both tools must take a material, or neither.")


def _contradictions(content: Tables) -> Iterator[Fault]:
    for key, recipe in content.recipes.items():
        takes, gives = content.value_of(recipe.takes), content.value_of(recipe.gives)
        if not (recipe.gives or recipe.tool):
            yield Fault(("recipes", key), "gives nothing. Add gives, or tool.")
        elif gives > takes:
            yield Fault(
                ("recipes", key), f"gives goods worth {gives} for {takes}: money from nothing."
            )
    for key, quest in content.quests.items():
        for goal, count in quest.goals.items():
            if count > 1 and goal in content.tasks and content.tasks[goal].once:
                yield Fault(("quests", key, "goals"), f"{goal} can be done only once.")
            if goal == Deed.JOIN and count > len(content.guilds):
                yield Fault(("quests", key, "goals"), f"there are not {count} guilds to join.")
