"""A tool's life cycle: making, storing, wearing and repairing it."""

from labkit.core.errors import LabError
from labkit.core.luck import Luck
from labkit.tools.definitions.kinds import Gift
from labkit.tools.rules.state import POINT, Tool, YardState

MAX_HISTORY = 12


def full_durability(yard: YardState, kind: str, material: str | None, craftsmanship: float) -> int:
    content = yard.content
    toughness = content.materials[material].durability if material else 1
    return max(POINT, round(POINT * content.tools[kind].durability * toughness * craftsmanship))


def make(
    yard: YardState, kind: str, material: str | None, worth: int, craftsmanship: float = 1
) -> Tool:
    """Make a tool without storing it yet. The first of a kind has the kind's name as its ID."""
    yard.made[kind] = number = yard.made.get(kind, 0) + 1
    return forge(
        yard, kind if number == 1 else f"{kind}_{number}", kind, material, worth, craftsmanship
    )


def forge(
    yard: YardState,
    tool_id: str,
    kind: str,
    material: str | None,
    worth: int,
    craftsmanship: float = 1,
) -> Tool:
    mode, full = (
        next(iter(yard.content.tools[kind].modes)),
        full_durability(yard, kind, material, craftsmanship),
    )
    return Tool(tool_id, kind, material, mode, full, full, worth, yard.now, craftsmanship)


def receive(yard: YardState, gift: Gift, story: str) -> Tool:
    tool = make(yard, gift.tool, gift.material, yard.content.price_of(gift.tool, gift.material))
    tool.name, tool.former_owners = gift.name, list(gift.owners)
    put_in(yard, tool, story)
    return tool


def put_in(yard: YardState, tool: Tool, story: str) -> None:
    yard.tools[tool.id] = tool
    if None in yard.hotbar:
        yard.hotbar[yard.hotbar.index(None)] = tool.id
    note(yard, tool, story)


def take_out(yard: YardState, tool: Tool) -> None:
    del yard.tools[tool.id]
    yard.hotbar = [None if each == tool.id else each for each in yard.hotbar]


def candidates(yard: YardState, action: str, besides: Tool | None = None) -> list[Tool]:
    """The tools that have an action. Of tools that differ only in wear, keep the least worn."""
    best: dict[object, Tool] = {}
    kinds = {key: kind for key, kind in yard.content.tools.items() if action in kind.modes}
    for tool in yard.tools.values():
        if (kind := kinds.get(tool.kind)) and tool is not besides:
            build = (tool.kind, tool.material, tool.craftsmanship, tool.level, tool.trait)
            past = (
                tool.made_at // yard.day_seconds,
                len(tool.former_owners),
                kind.grows and tool.uses,
            )
            like = (build, past, tool.enchantment, *tool.gems)
            if like not in best or (tool.condition, tool.maximum) > (
                best[like].condition,
                best[like].maximum,
            ):
                best[like] = tool
    return list(best.values())


def note(yard: YardState, tool: Tool, story: str) -> None:
    """Add a line to a tool's history, which keeps its first line and its latest ones."""
    tool.history.append(f"Day {yard.day}: {story}")
    del tool.history[1 : max(1, len(tool.history) - MAX_HISTORY + 1)]


def wear(yard: YardState, tool: Tool, points: float) -> float:
    """Apply one use, which costs ``points`` of durability on average. Return the actual cost."""
    draw = Luck(yard.seed).uniform("wear", tool.id, tool.uses)
    spread = 1 + yard.content.rules.wear_spread * (2 * draw - 1)
    taken = min(tool.durability, max(1, round(POINT * points * spread)))
    tool.durability, tool.uses = tool.durability - taken, tool.uses + 1
    return taken / POINT


def after_repair(tool: Tool, restores: float, costs: float) -> tuple[int, int]:
    """A tool's durability and its maximum durability after a repair."""
    maximum = max(POINT, round(tool.maximum * (1 - costs)))
    return min(maximum, tool.durability + max(1, round(restores * maximum))), maximum


def require_repairable(yard: YardState, tool: Tool) -> None:
    if yard.kind_of(tool).improvised:
        raise LabError(f"{yard.name_of(tool)} is improvised, and cannot be repaired.")
    if tool.durability == tool.maximum:
        raise LabError(f"{yard.name_of(tool)} needs no repair.")
