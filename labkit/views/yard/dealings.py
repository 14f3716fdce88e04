"""The tabs that are lists of offers: crafting, the market, the neighbours and the keys."""

from typing import Any

from labkit.core.table import Table
from labkit.tools import hotbar, market, neighbours, smithy
from labkit.tools.definitions import COINS
from labkit.tools.state import YardState
from labkit.views.controls import tag
from labkit.views.yard.offer import Choices, Offer, effect_of, named, terms, wanting
from labkit.views.yard.play import Play

Options = list[tuple[str, Any]]
AMOUNTS = [(str(n), n) for n in (1, 2, 3, 5, 10, 20)]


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

    return Offer(play, {label: recipes, "Material": materials, "Trait": traits}, verb, craft, about)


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
        ),
        Offer(
            play,
            {"Buy": lambda: for_sale("goods"), "How many": lambda _good: AMOUNTS},
            "Buy the goods",
            play.yard.buy,
            lambda good, n: tag("p", f"{play.state.content.value_of({good: n})} coins."),
        ),
        Offer(
            play,
            {"Sell": owned, "How many": stock},
            "Sell the goods",
            play.yard.sell,
            lambda good, n: tag("p", f"For {market.offer_for_goods(play.state, good, n)} coins."),
        ),
    ]


def people(play: Play) -> list[Offer]:
    def everybody() -> Options:
        return named(play.state.content.neighbours)

    def wanted(who: str) -> Options:
        yard, borrows = play.state, set(play.state.content.neighbours[who].borrows)
        tools = [t for t in yard.tools.values() if borrows & yard.kind_of(t).modes.keys()]
        return [(yard.name_of(tool), tool.id) for tool in tools[:100]]

    def about_loan(who: str, _tool: str | None, days: int) -> str:
        yard, one = play.state, play.state.content.neighbours[who]
        if loan := yard.loans.get(who):
            return tag(
                "p", f"Has {yard.name_of(loan.tool)} until day {loan.due // yard.day_seconds + 1}."
            )
        wear = yard.content.rules.loan_wear * days
        wants = f"Wants a tool to {' or '.join(one.borrows)}."
        return tag("p", f"{wants} Pays {one.rent * days} coins, and wears it by {wear}.")

    def about_help(who: str) -> str:
        wage = play.state.content.neighbours[who].wage
        return tag(
            "p", "Is helping you." if who in play.state.helpers else f"{wage} coins for a day."
        )

    def subjects(who: str) -> Options:
        return named(play.state.content.skills, play.state.content.neighbours[who].teaches)

    def about_lesson(who: str, skill: str | None) -> str:
        one = play.state.content.neighbours[who]
        return tag(
            "p", f"{one.lesson} coins for the next level, up to {one.teaches.get(skill or '', 0)}."
        )

    def about_guild(key: str) -> str:
        yard, guild = play.state, play.state.content.guilds[key]
        gives = f"{yard.content.skills[guild.skill].name}: {effect_of(guild)}."
        if key in yard.guilds:
            return tag("p", f"You are a member. {gives}")
        return tag("p", f"{gives} {guild.fee} coins.") + wanting(neighbours.guild_lacks(yard, key))

    loan: dict[str, Choices] = {
        "Borrower": everybody,
        "Lend": wanted,
        "Days": lambda *_: AMOUNTS[:5],
    }
    guilds = {"Guild": lambda: named(play.state.content.guilds)}
    return [
        Offer(play, {"Helper": everybody}, "Ask for help", play.yard.hire, about_help),
        Offer(
            play,
            loan,
            "Lend it",
            lambda who, tool, n: play.yard.lend(tool, who, days=n),
            about_loan,
        ),
        Offer(
            play,
            {"Teacher": everybody, "Skill": subjects},
            "Take a lesson",
            play.yard.take_lesson,
            about_lesson,
        ),
        Offer(play, guilds, "Form it", play.yard.form_guild, about_guild),
    ]


def _key_name(key: str) -> str:
    return "Space" if key == " " else key.upper() if len(key) == 1 else key.removeprefix("Arrow")


def keys(play: Play) -> list[Offer]:
    def bound(*_values: str) -> str:
        def on(device: list[str], command: str) -> str:
            return next((_key_name(k) for k in device if play.state.keys.get(k) == command), "")

        rows = [
            (c.capitalize(), on(hotbar.KEYS, c), on(hotbar.BUTTONS, c)) for c in hotbar.COMMANDS
        ]
        return Table(("With the yard in focus", "Key", "Gamepad"), rows).as_html()

    choices: dict[str, Choices] = {
        "Command": lambda: [(each.capitalize(), each) for each in hotbar.COMMANDS],
        "Key": lambda _command: [(_key_name(key), key) for key in hotbar.KEYS + hotbar.BUTTONS],
    }
    return [Offer(play, choices, "Bind", play.yard.rebind, bound)]
