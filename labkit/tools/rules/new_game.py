"""Create a new yard, and check that a yard's state is consistent with its content."""

from collections.abc import Iterable, Iterator

from labkit.core.errors import quote
from labkit.tools.definitions.content import Content
from labkit.tools.definitions.kinds import COINS
from labkit.tools.rules import toolbox
from labkit.tools.rules.exchange import exchange
from labkit.tools.rules.hotbar import COMMANDS, USUAL_KEYS
from labkit.tools.rules.state import HOTBAR_SLOTS, YOU, Tool, YardState


def new_yard(content: Content, seed: int) -> YardState:
    yard = YardState(seed, stamina=content.rules.stamina, keys=dict(USUAL_KEYS), content=content)
    exchange(yard, "start", get=content.start.goods)
    for gift in content.start.tools:
        toolbox.receive(yard, gift, "came with the yard.")
    return yard


def all_tools(yard: YardState, elsewhere: Iterable[Tool]) -> list[Tool]:
    return [*yard.tools.values(), *(loan.tool for loan in yard.loans.values()), *elsewhere]


def unknown_names(yard: YardState, content: Content, elsewhere: Iterable[Tool]) -> Iterator[str]:
    """Yield a fault for each name that the yard uses but this content does not define."""
    tools = all_tools(yard, elsewhere)
    used: dict[str, Iterable[str | None]] = {
        "tools": (each.kind for each in tools),
        "materials": (each.material for each in tools),
        "traits": (each.trait for each in tools),
        "enchantments": (each.enchantment for each in tools),
        "goods": [
            *(k for k, n in yard.bag.items() if n and k != COINS),
            *(g for t in tools for g in t.gems),
        ],
        "tasks": yard.prepared,
        "neighbours": [*yard.loans, *yard.helpers],
        "guilds": yard.guilds,
    }
    for table, names in used.items():
        for name in sorted(set(filter(None, names)) - getattr(content, table).keys()):
            yield f"{table}: {quote(name)} is in use in the yard, so it cannot be taken away."


def adopt(yard: YardState, content: Content, elsewhere: Iterable[Tool]) -> None:
    """Switch the yard to new content, which must define every name that the yard uses."""
    yard.content, yard.stamina = content, min(yard.stamina, content.rules.stamina)
    for tool in all_tools(yard, elsewhere):
        modes = content.tools[tool.kind].modes
        tool.mode = tool.mode if tool.mode in modes else next(iter(modes))


def expectations(yard: YardState, elsewhere: list[Tool]) -> Iterator[tuple[str, bool]]:
    """The invariants of a yard, each with whether it holds. They are used to check a save."""
    tools = all_tools(yard, elsewhere)
    yield "the books", YOU in yard.books
    yield "the yard's names", not any(unknown_names(yard, yard.content, elsewhere))
    yield (
        "where a tool is",
        len({each.id for each in tools}) == len(tools)
        and all(key == each.id for key, each in yard.tools.items()),
    )
    yield (
        "a tool",
        all(
            0 <= each.durability <= each.maximum > 0
            and min(each.worth, each.uses, each.level - 1, yard.now - each.made_at) >= 0
            and 0 < each.craftsmanship <= 10
            and each.mode in yard.kind_of(each).modes
            for each in tools
        ),
    )
    carried = [each for each in yard.hotbar if each is not None]
    yield (
        "the hotbar",
        0 <= yard.slot < len(yard.hotbar) == HOTBAR_SLOTS
        and len(carried) == len(yard.tools.keys() & carried)
        and set(yard.keys.values()) <= set(COMMANDS),
    )
    goods = {good for book in yard.books.values() for good in book}
    yield "the books", not any(sum(b.get(good, 0) for b in yard.books.values()) for good in goods)
    amounts = [yard.now, yard.stamina, *yard.bag.values(), *yard.experience.values()]
    yield "an amount in the yard", min(amounts) >= 0
