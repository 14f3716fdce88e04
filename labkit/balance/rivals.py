"""Which tools no sensible player would pick. New tools in a beginner's hands, so without luck."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from labkit.core.units import counted
from labkit.tools import toolbox
from labkit.tools.content import Content
from labkit.tools.definitions import Stat, Task, ToolKind
from labkit.tools.figures import values_of
from labkit.tools.founding import found_yard
from labkit.tools.state import POINT, Tool, YardState


@dataclass(frozen=True, slots=True)
class Showing:
    """How one tool does at one task, or at the bench. ``cost`` is coins for each unit of work."""

    name: str
    kind: ToolKind
    price: int
    is_sold: bool
    pace: float
    cost: float
    quality: float
    harm: float

    def outdoes(self, other: "Showing") -> bool:
        """On sale, usable as early, no worse in any way, and better in one."""
        mine, theirs = ((e.pace, -e.cost, e.quality, -e.harm) for e in (self, other))
        gaps = [round(a - b, 9) for a, b in zip(mine, theirs, strict=True)]
        is_as_early = self.kind.level <= other.kind.level and self.kind.hands <= other.kind.hands
        return self.is_sold and is_as_early and min(gaps) >= 0 < max(gaps)


def _showing(yard: YardState, tool: Tool, action: str, task: Task | None) -> Showing:
    content, kind = yard.content, yard.kind_of(tool)
    figures = values_of(yard, tool, action, task)
    # At the bench only speed and quality count; at a task, quality counts if it is creative.
    work = figures[Stat.POWER] * figures[Stat.YIELD] if task else 1
    work *= figures[Stat.QUALITY] if task and task.creative else 1
    coins = tool.worth * POINT * figures[Stat.WEAR] / tool.maximum + content.value_of(kind.fuel)
    return Showing(
        yard.name_of(tool),
        kind,
        tool.worth,
        kind.for_sale and (not tool.material or content.materials[tool.material].for_sale),
        pace=work * figures[Stat.SPEED] / content.rules.use_minutes,
        cost=coins / work,
        quality=1 if task else figures[Stat.QUALITY],
        harm=figures[Stat.HARM] / work,
    )


def _every_tool(yard: YardState) -> Iterator[Tool]:
    for key, kind in yard.content.tools.items():
        for material in yard.content.materials if kind.stuff else [None]:
            yield toolbox.forge(yard, key, key, material, yard.content.price_of(key, material))


def showings_at(content: Content, task: Task) -> list[Showing]:
    return _contest(found_yard(content, 0), task.action, task)


def _contest(yard: YardState, action: str, task: Task | None) -> list[Showing]:
    return [
        _showing(yard, tool, action, task)
        for tool in _every_tool(yard)
        if action in yard.kind_of(tool).modes and (not task or yard.tier_of(tool) >= task.tier)
    ]


def _contests(content: Content) -> Iterator[list[Showing]]:
    yard = found_yard(content, 0)
    yield from (_contest(yard, task.action, task) for task in content.tasks.values())
    jobs = (*content.recipes.values(), *content.repairs.values())
    actions = [*(each.action for each in jobs), *(e.action for e in content.enchantments.values())]
    for action in dict.fromkeys(filter(None, [*actions, content.rules.upgrade_action])):
        yield _contest(yard, action, None)


def outdone(content: Content) -> pl.DataFrame:
    """Tools with a better rival at all that they do. Those that protect or grow are not judged.

    ``cheaper_to_buy`` is false if the rivals cost no more either: not even a poor player would.
    """
    beaten: dict[str, list[tuple[Showing, Showing | None]]] = {}
    for contest in _contests(content):
        for each in (e for e in contest if not (e.kind.protects or e.kind.grows)):
            rivals = (rival for rival in contest if rival.outdoes(each))
            best = min(rivals, key=lambda rival: rival.price, default=None)
            beaten.setdefault(each.name, []).append((each, best))
    rows = []
    for name, pairs in beaten.items():
        rivals_by_name = {rival.name: rival.price for _, rival in pairs if rival}
        if all(rival for _, rival in pairs):
            is_cheaper = pairs[0][0].price < sum(rivals_by_name.values())
            rows.append((name, ", ".join(rivals_by_name), is_cheaper))
    schema = {"tool": pl.String, "rivals": pl.String, "cheaper_to_buy": pl.Boolean}
    return pl.DataFrame(rows, schema=schema, orient="row").sort("cheaper_to_buy", "tool")


def sentence(today: pl.DataFrame, changed: pl.DataFrame) -> str:
    never = changed.filter(~pl.col("cheaper_to_buy"))["tool"].to_list()
    text = f"No sensible player picks: {', '.join(never)}." if never else "Every tool has a use."
    if cheap := changed.height - len(never):
        text += f" {counted(cheap, 'tool')} would be picked only for being cheaper to buy."
    if not today.equals(changed):
        text += f" Outdone in all: {changed.height}, against {today.height} today."
    return text
