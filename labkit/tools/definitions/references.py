"""Faults that no single entry shows: dangling names, circles, and money from nothing."""

import re
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from labkit.core.errors import quote, suggest
from labkit.tools.definitions.kinds import COINS, Deed, Gift, Modifier, Tables

# Where it stands, the names given there, and those that exist.
Reference = tuple[str, Iterable[str | None], Collection[str]]


def faults_of(content: Tables) -> Iterator[str]:
    dangling = [
        f"{where}: {quote(name)} is not known. {suggest(name, known)}"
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
        yield f"rules.{name}.when", _whens(rule if isinstance(rule, Modifier) else None), conditions
    yield "rules.upgrade_action", [content.rules.upgrade_action], content.actions
    for key, skill_name in content.actions.items():
        yield f"actions.{key}", [skill_name], content.skills
    for key, skill in content.skills.items():
        yield f"skills.{key}.related", skill.related, content.skills
        yield f"skills.{key}.techniques", _whens(*skill.techniques), conditions
    for key, good in content.goods.items():
        yield f"goods.{key}.socketed", _whens(good.socketed), conditions
    for table in ("materials", "enchantments", "traits", "guilds"):
        for key, modifier in getattr(content, table).items():
            yield f"{table}.{key}.when", _whens(modifier), conditions
    for key, material in content.materials.items():
        yield f"materials.{key}.good", [material.good], content.goods
    for key, enchantment in content.enchantments.items():
        yield f"enchantments.{key}.takes", enchantment.takes, goods
        yield f"enchantments.{key}.action", [enchantment.action], content.actions
    for key, tool in content.tools.items():
        yield f"tools.{key}.modes", tool.modes, content.actions
        yield f"tools.{key}.fuel", tool.fuel, goods
        yield f"tools.{key}.grows", [tool.grows.into if tool.grows else None], content.tools
        yield f"tools.{key}", _whens(*tool.modifiers, tool.protects, tool.grows), conditions


def _in_doings(content: Tables) -> Iterator[Reference]:
    goods = [COINS, *content.goods]
    yield "start.goods", content.start.goods, goods
    for where, gift in _gifts(content):
        yield where, [gift.tool], content.tools
        yield where, [gift.material], content.materials
    for key, task in content.tasks.items():
        yield f"tasks.{key}.action", [task.action], content.actions
        yield f"tasks.{key}.after", task.after, content.tasks
        yield f"tasks.{key}", [*task.takes, *task.yields], goods
        yield f"tasks.{key}.prepares", _whens(task.prepares), _conditions(content)
    for table in ("recipes", "repairs"):
        for key, exchange in getattr(content, table).items():
            yield f"{table}.{key}.takes", exchange.takes, goods
            yield f"{table}.{key}.action", [exchange.action], content.actions
    for key, recipe in content.recipes.items():
        yield f"recipes.{key}.gives", recipe.gives, goods
        yield f"recipes.{key}.tool", [recipe.tool], content.tools
        yield f"recipes.{key}.trader", [recipe.trader], content.neighbours
    for key, neighbour in content.neighbours.items():
        yield f"neighbours.{key}.borrows", neighbour.borrows, content.actions
        yield f"neighbours.{key}.teaches", neighbour.teaches, content.skills
    for key, guild in content.guilds.items():
        yield f"guilds.{key}.skill", [guild.skill], content.skills
        yield f"guilds.{key}.members", guild.members, content.neighbours
    for key, quest in content.quests.items():
        yield f"quests.{key}.goals", quest.goals, [*content.tasks, *map(str, Deed)]
        yield f"quests.{key}.reward", quest.reward, goods


def _gifts(content: Tables) -> Iterator[tuple[str, Gift]]:
    yield from (("start.tools", gift) for gift in content.start.tools)
    yield from (
        (f"guilds.{k}.heirloom", g.heirloom) for k, g in content.guilds.items() if g.heirloom
    )
    yield from ((f"quests.{k}.prize", q.prize) for k, q in content.quests.items() if q.prize)


def _circles(content: Tables) -> Iterator[str]:
    try:
        TopologicalSorter({key: task.after for key, task in content.tasks.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        for key in circle[1:]:
            yield f"tasks.{key}.after: is circular ({' needs '.join(circle)})."


def _misfits(content: Tables) -> Iterator[str]:
    if COINS in content.goods:
        yield f"goods.{COINS}: is the money. Give the good another name."
    for key in content.tasks.keys() & set(Deed):
        yield f"tasks.{key}: is the name of a deed in quests. Give the task another."
    for where, gift in _gifts(content):
        if bool(gift.material) != bool(content.tools[gift.tool].stuff):
            yield f"{where}: {gift.tool} needs {'no' if gift.material else 'a'} material."
    for key, tool in content.tools.items():
        if re.search(r"_\d+$", key):
            yield f"tools.{key}: ends like the ID of a second tool. Leave out the number."
        grown = content.tools[tool.grows.into] if tool.grows and tool.grows.into else tool
        if bool(grown.stuff) != bool(tool.stuff):
            yield f"tools.{key}.grows: both tools must take a material, or neither."


def _contradictions(content: Tables) -> Iterator[str]:
    for key, recipe in content.recipes.items():
        takes, gives = content.value_of(recipe.takes), content.value_of(recipe.gives)
        if not (recipe.gives or recipe.tool):
            yield f"recipes.{key}: gives nothing. Add gives, or tool."
        elif gives > takes:
            yield f"recipes.{key}: gives goods worth {gives} for {takes}: money from nothing."
    for key, quest in content.quests.items():
        for goal, count in quest.goals.items():
            if count > 1 and goal in content.tasks and content.tasks[goal].once:
                yield f"quests.{key}.goals: {goal} can be done only once."
            if goal == Deed.JOIN and count > len(content.guilds):
                yield f"quests.{key}.goals: there are not {count} guilds to join."
