"""Buying and selling. Nothing sells for more than it cost, so reselling never makes a profit."""

from labkit.core.arguments import look_up
from labkit.core.errors import LabError
from labkit.tools.definitions.kinds import COINS, Deed
from labkit.tools.rules import progress, smithy, toolbox
from labkit.tools.rules.exchange import MARKET, exchange, lack_of_goods, require
from labkit.tools.rules.state import Tool, YardState


def buy_tool(yard: YardState, kind: str, material: str | None) -> Tool:
    content = yard.content
    look_up(content.tools, kind, "kind of tool")
    material = smithy.material_for(yard, kind, material)
    name, price = yard.plain_name(kind, material), content.price_of(kind, material)
    if not content.tools[kind].for_sale or (material and not content.materials[material].for_sale):
        raise LabError(f"{name} is not for sale.")
    _buy(yard, name, price, {})
    tool = toolbox.make(yard, kind, material, price)
    toolbox.put_in(yard, tool, "bought.")
    return tool


def buy_goods(yard: YardState, good: str, amount: int) -> None:
    content = yard.content
    if not look_up(content.goods, good, "good").for_sale:
        raise LabError(f"{content.goods[good].name} is not for sale.")
    _buy(yard, content.listed({good: amount}), content.value_of({good: amount}), {good: amount})


def _buy(yard: YardState, what: str, price: int, goods: dict[str, int]) -> None:
    require(f"Buying {what}", lack_of_goods(yard, {COINS: price}))
    exchange(yard, MARKET, pay={COINS: price}, get=goods)
    yard.news.append(f"You buy {what} for {price:,} coins.")
    progress.count(yard, Deed.BUY)


def offer_for(yard: YardState, tool: Tool) -> int:
    """The market's price for a tool. Craftsmanship raises it, and wear and repairs lower it."""
    full = toolbox.full_durability(yard, tool.kind, tool.material, tool.craftsmanship)
    share = min(1, yard.content.rules.sell_share * tool.craftsmanship)
    return int(tool.worth * share * min(1, tool.durability / full))


def offer_for_goods(yard: YardState, good: str, amount: int) -> int:
    return int(yard.content.value_of({good: amount}) * yard.content.rules.sell_share)


def sell_tool(yard: YardState, tool: Tool) -> int:
    """Sell a tool, after taking its gems out."""
    smithy.unsocket(yard, tool)
    toolbox.take_out(yard, tool)
    return _sell(yard, yard.name_of(tool), offer_for(yard, tool), {})


def sell_goods(yard: YardState, good: str, amount: int) -> int:
    look_up(yard.content.goods, good, "good")
    what = yard.content.listed({good: amount})
    require(f"Selling {what}", lack_of_goods(yard, {good: amount}))
    return _sell(yard, what, offer_for_goods(yard, good, amount), {good: amount})


def _sell(yard: YardState, what: str, coins: int, goods: dict[str, int]) -> int:
    exchange(yard, MARKET, pay=goods, get={COINS: coins})
    yard.news.append(f"You sell {what} for {coins:,} coins.")
    progress.count(yard, Deed.SELL)
    return coins
