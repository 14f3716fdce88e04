"""Check that every task can be reached from the starting kit, by collecting all that can be had."""

from collections.abc import Iterable, Iterator

from labkit.core.errors import Fault
from labkit.tools.definitions.kinds import COINS, Exchange, Gift, Tables, Task

ANY_LEVEL = 100


class _Reach:
    """What a player can obtain. Amounts are ignored, as anything obtainable can be got again."""

    def __init__(self, content: Tables) -> None:
        self.content = content
        self.goods, self.tasks = set(content.start.goods), set[str]()
        self.tools: dict[str, int] = {}  # the best tier of each kind
        self.levels = dict.fromkeys(content.skills, 0)
        self.receive(*content.start.tools)

    def receive(self, *gifts: Gift | None) -> None:
        for gift in filter(None, gifts):
            self.own(gift.tool, [gift.material] if gift.material else [])

    def own(self, kind: str, materials: Iterable[str]) -> None:
        tool = self.content.tools[kind]
        tiers = [self.content.materials[each].tier for each in materials]
        if tiers := tiers if tool.stuff else [tool.tier]:
            self.tools[kind] = max(self.tools.get(kind, 0), *tiers)

    def wields(self, action: str, tier: int = 0) -> bool:
        content, level = self.content, self.levels[self.content.actions[action]]
        return any(
            action in (tool := content.tools[kind]).modes
            and best >= tier
            and tool.level <= level
            and tool.hands <= 1 + len(content.neighbours)
            and self.goods >= tool.fuel.keys()
            for kind, best in self.tools.items()
        )

    def obstacle(self, task: Task) -> str | None:
        if missing := [each for each in task.after if each not in self.tasks]:
            return f"it comes after {missing[0]}, which cannot be done"
        if task.hands > 1 + len(self.content.neighbours):
            return f"it takes {task.hands} pairs of hands, and there are not that many people"
        if task.hazard > self.content.rules.stamina:
            return "its hazard is more than all the stamina there is"
        if missing := [each for each in task.takes if each not in self.goods]:
            return f"there is no way to get {missing[0]}"
        if not self.wields(task.action, task.tier):
            return f"no tool that can be had and used will {task.action} at tier {task.tier}"
        return None

    def practise(self, action: str) -> None:
        skill = self.content.actions[action]
        spills = self.content.skills[skill].related if self.content.rules.spill else ()
        self.levels |= dict.fromkeys([skill, *spills], ANY_LEVEL)

    def can_make(self, exchange: Exchange) -> bool:
        action = exchange.action
        is_skilled = not action or self.levels[self.content.actions[action]] >= exchange.level
        return (
            is_skilled
            and (not action or self.wields(action))
            and self.goods >= exchange.takes.keys()
        )

    def workable(self, action: str | None) -> list[str]:
        level = self.levels[self.content.actions[action]] if action else ANY_LEVEL
        materials = self.content.materials.items()
        return [key for key, each in materials if each.good in self.goods and each.level <= level]

    def work(self) -> None:
        content = self.content
        for key, task in content.tasks.items():
            if not self.obstacle(task):
                self.tasks.add(key)
                self.goods |= task.yields.keys()
                if task.experience and not task.once:
                    self.practise(task.action)
        for quest in content.quests.values():
            if not self.tasks >= quest.goals.keys() & content.tasks.keys():
                break
            self.goods |= quest.reward.keys()
            self.receive(quest.prize)

    def make(self) -> None:
        content, upgrading = self.content, self.content.rules.upgrade_action
        for recipe in filter(self.can_make, content.recipes.values()):
            self.goods |= recipe.gives.keys()
            if recipe.action:
                self.practise(recipe.action)
            if recipe.tool:
                self.own(recipe.tool, self.workable(recipe.action))
        materials = self.workable(upgrading) if self.wields(upgrading) else []
        for kind in list(self.tools):
            self.own(kind, materials)
            if (growth := content.tools[kind].grows) and growth.into:
                self.own(growth.into, materials)

    def spend(self) -> None:
        content = self.content
        if not any(key == COINS or content.goods[key].price for key in self.goods):
            return
        self.goods |= {COINS, *(key for key, good in content.goods.items() if good.for_sale)}
        sold = [key for key, each in content.materials.items() if each.for_sale]
        for key in (key for key, tool in content.tools.items() if tool.for_sale):
            self.own(key, sold)
        for neighbour in content.neighbours.values():
            for skill, level in neighbour.teaches.items():
                self.levels[skill] = max(self.levels[skill], level)
        self.receive(
            *(g.heirloom for g in content.guilds.values() if self.levels[g.skill] >= g.level)
        )


def unreachable(content: Tables) -> Iterator[Fault]:
    reach, before = _Reach(content), None
    while before != (
        now := (len(reach.goods), len(reach.tasks), {**reach.tools}, {**reach.levels})
    ):
        before = now
        reach.work()
        reach.make()
        reach.spend()
    for key, task in content.tasks.items():
        if key not in reach.tasks:
            yield Fault(
                ("tasks", key), f"cannot be reached from the starting kit: {reach.obstacle(task)}."
            )
