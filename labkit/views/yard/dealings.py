"""The Craft and Market tabs."""

from typing import Any

from labkit.tools.definitions.kinds import COINS
from labkit.tools.rules import market, smithy
from labkit.tools.rules.hints import Move
from labkit.tools.rules.state import YardState
from labkit.views.kit.controls import tag
from labkit.views.yard.offer import Choices, Offer, effect_of, named, terms
from labkit.views.yard.play import Play

Options = list[tuple[str, Any]]
AMOUNTS = [(str(n), n) for n in (1, 2, 3, 4, 5, 10, 20)]


def _about_kind(yard: YardState, key: str) -> str:
    kind = yard.content.tools[key]
    skill = yard.content.skills[yard.content.actions[next(iter(kind.modes))]].name
    facts = [f"To {' and '.join(kind.modes)}", *map(effect_of, (*kind.modifiers, kind.protects))]
    facts += [f"{skill} {kind.level}"] * bool(kind.level) + [f"{kind.hands} people"] * (
        kind.hands > 1
    )
    facts += [f"burns {yard.content.listed(kind.fuel)}"] * bool(kind.fuel)
    return f"{'; '.join(filter(None, facts))}."


def _recipes(play: Play, label: str, verb: str, *, traded: bool) -> Offer:
    def recipes() -> Options:
        content = play.state.content
        return [
            (
                each.name
                + (f", from {content.neighbours[each.trader].name}" if each.trader else ""),
                key,
            )
            for key, each in content.recipes.items()
            if bool(each.trader) == traded
        ]

    def materials(key: str) -> Options:
        content = play.state.content
        tool = content.recipes[key].tool
        return named(content.materials) if tool and content.tools[tool].stuff else []

    def traits(key: str, _material: str | None) -> Options:
        content = play.state.content
        custom = [(f"{each.name}: {effect_of(each)}", key) for key, each in content.traits.items()]
        return (
            [("None", None), *custom]
            if content.recipes[key].tool and content.recipes[key].action
            else []
        )

    def about(key: str, material: str | None, trait: str | None) -> str:
        yard, recipe = play.state, play.state.content.recipes[key]
        gives = (
            _about_kind(yard, recipe.tool)
            if recipe.tool
            else f"Gives {yard.content.listed(recipe.gives)}."
        )
        return terms(yard, smithy.crafting_job(yard, key, material, trait), gives)

    def craft(key: str, material: str | None, trait: str | None) -> None:
        play.inspect(play.yard.craft(key, material=material, trait=trait))

    choices: dict[str, Choices] = {label: recipes, "Material": materials, "Trait": traits}
    return Offer(play, choices, verb, craft, about, None if traded else Move.CRAFT)


def crafting(play: Play) -> list[Offer]:
    return [
        _recipes(play, "Recipe", "Make it", traded=False),
        _recipes(play, "Trade", "Swap", traded=True),
    ]


def trading(play: Play) -> list[Offer]:
    def for_sale(table: str) -> Options:
        entries = getattr(play.state.content, table)
        return sorted(named(entries, (key for key, each in entries.items() if each.for_sale)))

    def materials(kind: str) -> Options:
        content = play.state.content
        sold = (key for key, each in content.materials.items() if each.for_sale)
        return named(content.materials, sold) if content.tools[kind].stuff else []

    def about_tool(kind: str, material: str | None) -> str:
        price = play.state.content.price_of(kind, material)
        return tag("p", f"{price} coins. {_about_kind(play.state, kind)}")

    def owned() -> Options:
        return named(
            play.state.content.goods, (k for k, n in play.state.bag.items() if n and k != COINS)
        )

    def stock(good: str) -> Options:
        have = play.state.bag[good]
        return [(f"All {have}", have), *((label, n) for label, n in AMOUNTS if n < have)]

    return [
        Offer(
            play,
            {"Tool": lambda: for_sale("tools"), "Material": materials},
            "Buy the tool",
            lambda kind, material: play.inspect(play.yard.buy_tool(kind, material=material)),
            about_tool,
            Move.BUY_TOOL,
        ),
        Offer(
            play,
            {"Buy": lambda: for_sale("goods"), "How many": lambda _good: AMOUNTS},
            "Buy the goods",
            play.yard.buy,
            lambda good, n: tag("p", f"{play.state.content.value_of({good: n})} coins."),
            Move.BUY,
        ),
        Offer(
            play,
            {"Sell": owned, "How many": stock},
            "Sell the goods",
            play.yard.sell,
            lambda good, n: tag("p", f"For {market.offer_for_goods(play.state, good, n)} coins."),
            Move.SELL,
        ),
    ]
