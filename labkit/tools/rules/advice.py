"""Which tool suits a task, and what a newcomer should do next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from labkit.core.arguments import look_up
from labkit.core.errors import LabError
from labkit.tools.definitions.kinds import COINS, Deed, Stat, Task
from labkit.tools.rules import progress, smithy, toolbox, using
from labkit.tools.rules.state import YardState

_DEEDS = {
    Deed.REPAIR: "Repair a worn tool, under Tools.",
    Deed.CRAFT: "Make something, under Craft.",
    Deed.UPGRADE: "Upgrade a tool, under Tools.",
    Deed.SOCKET: "Set a gem in a tool, under Tools.",
    Deed.ENCHANT: "Enchant a tool, under Tools.",
    Deed.BUY: "Buy something at the Market.",
    Deed.SELL: "Sell something at the Market.",
    Deed.LEND: "Lend a tool, under People.",
    Deed.HIRE: "Ask for help, under People.",
    Deed.LEARN: "Take a lesson, under People.",
    Deed.JOIN: "Form a guild, under People.",
}


@dataclass(frozen=True, slots=True, repr=False)
class Suggestion:
    """The best tool for a task. If none can do it, ``tool`` is None and ``reason`` explains."""

    tool: str | None
    reason: str

    def __repr__(self) -> str:
        return self.reason


def suggest_tool(yard: YardState, key: str) -> Suggestion:
    """Suggest the tool that does most work in a minute. On a tie, the one that lasts longest."""
    task = look_up(yard.content.tasks, key, "task")
    able: list[tuple[float, float, str]] = []
    refusals: list[tuple[bool, bool, str]] = []
    for tool in toolbox.candidates(yard, task.action):
        try:
            figures = using.check(yard, replace(tool, mode=task.action), key)
        except LabError as error:
            refusals.append((yard.tier_of(tool) >= task.tier, bool(tool.durability), str(error)))
        else:
            pace = figures[Stat.POWER].value * figures[Stat.SPEED].value
            able.append((pace, tool.durability / figures[Stat.WEAR].value, tool.id))
    if able:
        (pace, _, best), *others = sorted(able, reverse=True)
        name, minutes = yard.name_of(yard.tools[best]), yard.content.rules.use_minutes
        if not others:
            return Suggestion(best, f"{name}: no other kind of yours can do it now.")
        rival = f"{others[0][0] / minutes:.1f} for {yard.name_of(yard.tools[others[0][2]])}"
        return Suggestion(best, f"{name}: {pace / minutes:.1f} work a minute, against {rival}.")
    if refusals and (max(refusals)[0] or using.is_over(yard, key)):
        return Suggestion(None, max(refusals)[2])
    return Suggestion(None, _how_to_get(yard, task))


def _how_to_get(yard: YardState, task: Task) -> str:
    content = yard.content
    materials = sorted(content.materials, key=lambda key: content.materials[key].tier)
    material = next((key for key in materials if content.materials[key].tier >= task.tier), None)
    ways = list(_whereabouts(yard, task.action))
    mine = (t for t in toolbox.candidates(yard, task.action) if yard.kind_of(t).stuff)
    if material and (tool := max(mine, key=yard.tier_of, default=None)):
        takes = content.listed(smithy.upgrade_job(yard, tool, material).takes)
        ways.append(f"Upgrade {yard.name_of(tool)} with {takes}, under Tools.")
    is_sold = bool(material and content.materials[material].for_sale)
    offers = [
        (kind.level, content.price_of(key, made_of), yard.plain_name(key, made_of))
        for key, kind in content.tools.items()
        if task.action in kind.modes and kind.for_sale
        for made_of in [material if kind.stuff else None]
        if (is_sold if kind.stuff else kind.tier >= task.tier)
    ]
    if offers:
        _, price, name = min(offers, key=lambda offer: offer[1] * (1 + offer[0]))
        ways.append(f"The Market sells {name} for {price} coins.")
        if price > yard.bag.get(COINS, 0):
            ways.append(_how_to_earn(yard))
    tier = f" of tier {task.tier}" * (task.tier > 1)
    return " ".join([f"You have no tool{tier} to {task.action} with.", *ways])


def _whereabouts(yard: YardState, action: str) -> Iterator[str]:
    for who, loan in yard.loans.items():
        if action in yard.kind_of(loan.tool).modes:
            name = yard.content.neighbours[who].name
            yield f"{name} has {yard.name_of(loan.tool)}; rest until it is back."
    for each in yard.away.values():
        if action in each.actions:
            yield f"{each.keeper} has {each.name}; fetch it when it is ready."


def _how_to_earn(yard: YardState) -> str:
    content = yard.content
    free = [r.name for r in content.recipes.values() if not (r.action or content.value_of(r.takes))]
    start = f" With no tool for that, start under Craft: {', then '.join(free)}." * bool(free)
    return f"Sell what you gather to afford it.{start}"


def next_task(yard: YardState) -> str | None:
    """Return the current quest's next task, or the first unfinished task that it depends on."""
    current = progress.current_quest(yard)
    goals = progress.open_goals(yard, current[1]) if current else []
    if not goals or goals[0] not in yard.content.tasks:
        return None
    key = goals[0]
    while earlier := [each for each in yard.content.tasks[key].after if each not in yard.tally]:
        key = earlier[0]
    return key


def next_step(yard: YardState) -> str:
    current = progress.current_quest(yard)
    if current is None:
        return "Every quest is done. Master a skill, form a guild, or forge something in starmetal."
    key = next_task(yard)
    if key is None:
        goals = progress.open_goals(yard, current[1])
        return _DEEDS[Deed(goals[0])] if goals else "Do anything to finish the quest."
    task, suggestion = yard.content.tasks[key], suggest_tool(yard, key)
    if suggestion.tool is None:
        return f"{task.name}: {suggestion.reason}".replace(f"{task.name}: {task.name}", task.name)
    if task.riddle:
        return f"{task.name} says: “{task.riddle}”"
    wanted = current[1].goals.get(key, 1)
    tally = f" ({yard.tally.get(key, 0)} of {wanted})" * (wanted > 1)
    tool = yard.tools[suggestion.tool]
    is_set = tool.mode == task.action or yard.kind_of(tool).adapts
    switch = "" if is_set else f" First switch its mode to {task.action}."
    return f"Use {yard.name_of(tool)} on {task.name}{tally}.{switch}"
